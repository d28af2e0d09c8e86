package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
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
	// Object is its index in the report of its file.
	Object int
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
	for _, o := range index.List(c, kinds...) {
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
		starts := objectStarts{file: document.Open(c, report.Path)}
		for i, o := range report.Objects {
			if from := (source{o.Template, o.GroupKind()}); slices.Contains(kinds, from.kind) {
				instances[from] = append(instances[from], Instance{document.LineLocation(report.Path, starts.line(o)), o.Name, failing[i], i})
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

// objectStarts finds the first lines of a file's objects.
type objectStarts struct {
	file *document.File
	// list is the List that was last parsed. No other document needs to be.
	list *document.Document
}

var leadingComments = regexp.MustCompile(`^(?:(?:---)?[ \t]*(?:#.*)?\r?\n)*`)

func (s *objectStarts) line(o diagnose.Object) int {
	if len(o.Position.Item) > 0 {
		if s.list == nil || s.list.Start != o.Position.Start {
			s.list, _ = s.file.At(o.Position.Start) // the object was read from there
		}
		if item := s.list.Find(o.Position.Item).Value; item != nil {
			return s.file.Mapper().Position(s.list.Start + item.Span.Start).Line
		}
	}
	return o.Line + strings.Count(leadingComments.FindString(s.file.Text[o.Position.Start:]), "\n")
}

// withInstances is a resolver for a system whose offers depend on the instances of a template.
type withInstances struct {
	*schema.View
	c *query.Ctx
}

// Instances returns the objects of a kind, as they are written.
func (r withInstances) Instances(kind schema.GroupKind) (objects []schema.Object) {
	kinds := []schema.GroupKind{kind}
	for _, path := range classify.Mentioning(r.c, classify.Files(r.c), kinds) {
		for d := range document.Open(r.c, path).Documents(func(text string) bool { return kind.Kind != "" && classify.Mentions(text, kinds) }) {
			if schema.GVKOf(d.Value).GroupKind() == kind {
				objects = append(objects, schema.Get[schema.Object](d.Value))
			}
		}
	}
	return objects
}
