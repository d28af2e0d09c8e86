// Package helm renders charts: by themselves, and for the tools that release them.
//
// Invariants:
//   - A chart reads only its own files and those of its dependencies.
//   - Nothing that comes from a value left empty, an invented release name or a missing dependency is an error.
package helm

import (
	"path/filepath"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

const (
	name = "helm"
	// ChartName is the file that makes a folder a chart.
	ChartName = "Chart.yaml"
	// These are what `helm template` calls a release and its namespace.
	inventedName, inventedNamespace = "release-name", "default"
)

// Renderer is both the [render.Renderer] and the [render.Finder] of charts with the values that lie with them.
type Renderer struct{}

// Name implements [classify.Tool].
func (Renderer) Name() string { return name }

// Noun implements [render.Renderer].
func (Renderer) Noun() string { return "chart" }

// Filter implements [classify.Tool].
func (Renderer) Filter() files.Filter {
	return files.Filter{Name: name, Match: func(f *files.File, _ string) bool { return filepath.Base(f.Path) == ChartName }}
}

// IsChart reports whether a folder is a chart.
func IsChart(c *query.Ctx, dir string) bool {
	return files.IsFileAsSpelt.Get(c, filepath.Join(dir, ChartName))
}

// Use implements [classify.Tool].
func (Renderer) Use(c *query.Ctx, path string) classify.Use {
	switch {
	case chartOfValues(c, path) != "":
		return classify.Use{Role: classify.BuildFile}
	case isPartial(path) && classify.InChart(c, path):
		return classify.Use{Role: classify.Input}
	}
	return classify.Use{}
}

// isPartial reports whether a template prints no manifests of its own.
func isPartial(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "_") || strings.HasSuffix(path, "NOTES.txt")
}

// Sources implements [classify.Tool]. The scan passes over .tpl files.
func (Renderer) Sources(c *query.Ctx) (paths []string) {
	for _, dir := range chartFolders.Get(c, query.Whole) {
		paths = append(paths, layouts.Get(c, dir).templatePaths()...)
	}
	return paths
}

// Format implements [classify.Tool]. The fields of values depend on their chart: see [Renderer.Describe].
func (Renderer) Format() *classify.Format {
	return &classify.Format{Fields: func() *schema.Field { return &schema.Field{Open: true} }, Secrets: secretPaths}
}

// Reads implements [classify.Tool].
func (Renderer) Reads(schema.GVK) bool { return false }

// MayMend implements [render.Renderer]. No file of a chart is judged as it is written.
func (Renderer) MayMend(classify.Role, schema.Object, schema.Problem) bool { return false }

// Render implements [render.Renderer].
func (Renderer) Render(c *query.Ctx, root render.Root) *render.Output {
	r := releaseOf(c, root)
	r.isTest = isForCI(root)
	return r.Render(c)
}
