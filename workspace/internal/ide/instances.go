package ide

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Population is a template and the objects of its kinds.
type Population struct {
	Derived
	// Instances has an element for each of the template's claims.
	Instances [][]Instance
}

// An Instance is an object of a derived kind.
type Instance struct {
	document.Location
	Name    string
	Failing bool
}

// Instances finds those of the templates in some files. Only the files that hold any are validated, to tell which fail.
func Instances(c *query.Ctx, paths []string) []Population {
	derived := Derive(c, paths)
	if len(derived) == 0 {
		return nil
	}
	var kinds []schema.GroupKind
	for _, d := range derived {
		for _, claim := range d.Claims {
			kinds = append(kinds, claim.GroupKind)
		}
	}
	var holders []string
	for _, o := range (index.Index{}).List(c, kinds...) {
		holders = append(holders, o.Origin.File)
	}
	slices.Sort(holders)
	type source struct {
		file string
		kind schema.GroupKind
	}
	instances := map[source][]Instance{}
	for _, report := range (diagnose.Diagnoser{}).WithoutBuilds(c, slices.Compact(holders)) {
		failing := map[int]bool{}
		for _, f := range report.Findings {
			failing[f.Object] = failing[f.Object] || f.Severity == schema.Error
		}
		for i, o := range report.Objects {
			from := source{o.Template, o.GroupKind()}
			instances[from] = append(instances[from], Instance{document.LineLocation(report.Path, o.Line), o.Name, failing[i]})
		}
	}
	populations := make([]Population, len(derived))
	for i, d := range derived {
		populations[i].Derived = d
		for _, claim := range d.Claims {
			populations[i].Instances = append(populations[i].Instances, instances[source{d.Path, claim.GroupKind}])
		}
	}
	return populations
}
