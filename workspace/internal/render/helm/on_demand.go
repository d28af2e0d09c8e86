package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// MayRead implements [render.OnDemandReader]. A manifest is left out: it is checked by itself, and a chart at the top would take in all.
func (Renderer) MayRead(c *query.Ctx, path string) (charts []string) {
	byChart := censuses.Get(c, query.Whole).byChart
	for dir := range files.FoldersAbove(path) {
		if byChart[dir] == nil || IsPartOf(dir, path) || !readsFiles.Get(c, dir) || isIgnored(ignoreRules(c, dir), dir, path) {
			continue
		}
		if !files.Stat.Get(c, path).IsDir && chartOfValues(c, path) == "" && index.InFile.Get(c, path) == nil {
			charts = append(charts, filepath.Join(dir, ChartName))
		}
	}
	return charts
}

// readsFiles gives whether a chart, or one that is rendered with it, may use .Files.
var readsFiles = query.Define("helm.readsFiles", func(c *query.Ctx, dir string) bool {
	return slices.ContainsFunc(treeOf(c, dir).all(), func(t *tree) bool {
		return t.isArchive || slices.ContainsFunc(append(t.templatePaths(), t.pathOf(engine.ValuesName)), func(path string) bool {
			content, _ := files.Text(c, path) // what cannot be read names nothing
			return strings.Contains(content, ".Files")
		})
	})
}).Stamped(query.BoolStamp)
