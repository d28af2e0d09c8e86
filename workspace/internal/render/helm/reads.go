package helm

import (
	"cmp"
	"slices"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

var scans = query.Define("helm.scans", func(c *query.Ctx, path string) *gotemplate.Template {
	content, _ := files.Text(c, path) // an unreadable template has no actions
	return gotemplate.Scan(content, gotemplate.Delims{})
})

// A reading is what the templates of a chart read. They have the defines of the library charts below it, but not of other sub-charts.
type reading struct {
	*gotemplate.Analysis
	paths []string
}

var readings = query.Define("helm.readings", func(c *query.Ctx, dir string) (r reading) {
	var templates []*gotemplate.Template
	for i, t := range slices.Backward(treeOf(c, dir).all()) { // the outermost define of a name counts
		for _, path := range t.templatePaths() {
			if i == 0 || isPartial(path) && t.IsLibrary {
				r.paths, templates = append(r.paths, path), append(templates, scans.Get(c, path))
			}
		}
	}
	r.Analysis = gotemplate.Follow(templates, nil)
	return r
})

// valuesRead is [readValues] for a chart, which its renderings share.
var valuesRead = query.Define("helm.valuesRead", func(c *query.Ctx, dir string) *schema.Field { return readValues(readings.Get(c, dir)) })

// readValues describes what a chart's templates read. What they take whole is Open.
func readValues(r reading) *schema.Field {
	root := new(schema.Field)
	for _, reference := range r.References {
		// Below a with that is not closed yet, the rest of the file seems to read from its value.
		if len(reference.Path) > 0 && !slices.ContainsFunc(reference.Path[1:], isTopName) {
			grow(root, reference.Path)
		}
	}
	for _, use := range r.Uses {
		if len(use.Path) > 0 && !slices.ContainsFunc(use.Path[1:], isTopName) {
			grow(root, use.Path).Open = true
		}
	}
	return cmp.Or(root.Properties["Values"], new(schema.Field))
}

func isTopName(step any) bool { return builtIn().Child(step) != nil }

// grow returns the field at a path, which it adds if need be.
func grow(f *schema.Field, at schema.Path) *schema.Field {
	for _, step := range at {
		key, isKey := step.(string)
		switch {
		case !isKey && f.Items == nil:
			f.Items = new(schema.Field)
			f.Values = f.Items // a range takes either
		case isKey && f.Properties == nil:
			f.Properties = map[string]*schema.Field{}
		}
		if !isKey {
			f = f.Items
			continue
		}
		f.Properties[key] = cmp.Or(f.Properties[key], new(schema.Field))
		f = f.Properties[key]
	}
	return f
}
