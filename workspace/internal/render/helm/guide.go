package helm

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// Describe implements [guide.Describer] for files of values.
func (Renderer) Describe(c *query.Ctx, spot guide.Spot) *guide.Description {
	dir := chartOfValues(c, spot.File)
	for _, d := range render.Latest(c).Of(spot.File) {
		if dir == "" && d.Reads[spot.File] == classify.Input && d.Folder != "" && IsChart(c, d.Folder) && !classify.InChart(c, spot.File) {
			dir = d.Folder
		}
	}
	return Describe(c, dir, nil)
}

// Describe tells about the values of a chart, which lie at a path in a document. It returns nil if the folder is no chart.
func Describe(c *query.Ctx, dir string, at schema.Path) *guide.Description {
	if dir == "" || !IsChart(c, dir) {
		return nil
	}
	t := treeOf(c, dir)
	return &guide.Description{
		Root:     at,
		Fields:   knownValues(c, t, func(dir string, known *schema.Field) *schema.Field { return withLandings(c, dir, known) }),
		Declared: func(path schema.Path) document.Place { return t.whereFirstDeclared(c, withFirstItems(path)) },
		Uses:     func(path schema.Path) []document.Place { return t.uses(c, path) },
	}
}

// whereFirstDeclared prefers the default of a sub-chart to what its parent gives it.
func (t *tree) whereFirstDeclared(c *query.Ctx, at schema.Path) document.Place {
	if child := t.childAt(at); child != nil && !child.isArchive {
		if place := child.whereFirstDeclared(c, at[1:]); place.File != "" {
			return place
		}
	}
	return t.whereDeclared(c, at)
}

// withFirstItems lets the first item of each list stand for all.
func withFirstItems(at schema.Path) (path schema.Path) {
	for _, step := range at {
		if _, isKey := step.(string); !isKey {
			step = 0
		}
		path = append(path, step)
	}
	return path
}

// uses returns where the templates of the chart, and of those below it, read a value.
func (t *tree) uses(c *query.Ctx, at schema.Path) (places []document.Place) {
	if t.isArchive {
		return nil
	}
	r := readings.Get(c, t.Dir)
	for _, reference := range r.References {
		if reference.Text != "" && len(reference.Path) == len(at)+1 && schema.Path(append([]any{"Values"}, at...)).HasPrefix(reference.Path...) {
			places = append(places, document.Place{File: r.paths[reference.Source], Span: new(text.Span(reference.Range))})
		}
	}
	for _, child := range t.children {
		if child == t.childAt(at) {
			places = append(places, child.uses(c, at[1:])...)
		} else if at.HasPrefix("global") {
			places = append(places, child.uses(c, at)...)
		}
	}
	return places
}

// Template implements [guide.Templater].
func (Renderer) Template(c *query.Ctx, path string) *guide.Template {
	dir := classify.ChartOf(c, path)
	if dir == "" {
		return nil
	}
	r := readings.Get(c, dir)
	source := slices.Index(r.paths, path)
	if source < 0 { // .helmignore leaves it out
		r, source = reading{gotemplate.Follow([]*gotemplate.Template{scans.Get(c, path)}, nil), []string{path}}, 0
	}
	return &guide.Template{
		Analysis: r.Analysis, Source: source, Files: r.paths, Functions: engine.Functions(),
		Dot:     func() *guide.Description { return describeDot(c, dir) },
		Landing: func(offset int) (scope.Scope, schema.Path) { return newLander(c, dir, r).placeOf(source, offset, 0) },
		Printed: func(action int) []guide.Value { return printedBy(c, path, action) },
	}
}

// describeDot tells about what the templates of a chart get.
func describeDot(c *query.Ctx, dir string) *guide.Description {
	values, dot := Describe(c, dir, nil), *builtIn()
	dot.Properties = maps.Clone(dot.Properties)
	dot.Properties["Values"] = united(values.Fields, dot.Properties["Values"])
	return &guide.Description{
		Fields: &dot,
		Declared: func(at schema.Path) (place document.Place) {
			switch {
			case at.Equal(schema.Path{"Values"}):
				place.File = filepath.Join(dir, engine.ValuesName)
			case at.HasPrefix("Values"):
				for ; len(at) > 1 && place.File == ""; at = at.Parent() {
					place = values.Declared(at[1:])
				}
			case at.HasPrefix("Chart", "APIVersion"):
				place = document.Place{File: filepath.Join(dir, ChartName), Path: schema.Path{"apiVersion"}}
			case at.HasPrefix("Chart", schema.Any) && at[:2].Key() != "":
				place = document.Place{File: filepath.Join(dir, ChartName), Path: schema.Path{strings.ToLower(at[:2].Key()[:1]) + at[:2].Key()[1:]}}
			}
			return place
		},
		Uses: func(at schema.Path) []document.Place {
			if !at.HasPrefix("Values", schema.Any) {
				return nil
			}
			return values.Uses(at[1:])
		},
	}
}
