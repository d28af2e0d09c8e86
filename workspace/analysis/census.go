package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
)

// A Population is a template and the objects of its kinds.
type Population struct {
	Derived
	// Instances has an element for each of the template's claims.
	Instances [][]Instance
}

// An Instance is an object of a derived kind.
type Instance struct {
	Location
	Name    string
	Failing bool
}

// Census finds the instances of the templates in some files.
func (a *Analyzer) Census(ctx context.Context, s *workspace.Snapshot, files ...*workspace.File) []Population {
	derived := Derive(ctx, s, files...)
	if len(derived) == 0 {
		return nil
	}
	type source struct {
		file string
		kind schema.GroupKind
	}
	instances := map[source][]Instance{}
	for _, report := range a.DiagnoseAll(ctx, s, s.Files()) {
		for i, object := range report.Objects {
			if from := (source{object.Template, object.GroupKind()}); from.file != "" {
				instances[from] = append(instances[from], Instance{lineLocation(report.Path, object.Line), object.Name, report.Failing(i)})
			}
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
