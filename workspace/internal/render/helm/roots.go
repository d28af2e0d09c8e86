package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// chartFolders gives those of all listed charts, in order.
var chartFolders = query.Define("helm.chartFolders", func(c *query.Ctx, _ query.All) (dirs []string) {
	for _, path := range files.Matching.Get(c, name) {
		if files.StandingOf.Get(c, path) != files.Library && !classify.InChart(c, path) {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return dirs
}).Stamped(query.StampOf)

// valuesSettings gives the setting helmValues with absolute paths.
var valuesSettings = query.DefineProbe("helm.valuesSettings", func(c *query.Ctx, _ query.All) (all []config.HelmValues) {
	absolute := func(path string) string {
		if path = filepath.FromSlash(path); filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(files.Root(c), path)
	}
	for _, setting := range given.Settings.Get(c).HelmValues {
		one := config.HelmValues{Chart: absolute(setting.Chart)}
		for _, file := range setting.Files {
			one.Files = append(one.Files, absolute(file))
		}
		all = append(all, one)
	}
	return all
}, query.StampOf)

// chartOfValues returns the chart that a file has values for, by its name or by the settings, or else "".
func chartOfValues(c *query.Ctx, path string) string {
	for _, setting := range valuesSettings.Get(c, query.Whole) {
		if slices.Contains(setting.Files, path) {
			return setting.Chart
		}
	}
	dir, file := filepath.Dir(path), filepath.Base(path)
	if !strings.Contains(file, "values") || filepath.Ext(file) != ".yaml" && filepath.Ext(file) != ".yml" {
		return ""
	}
	if filepath.Base(dir) == "ci" && !IsChart(c, dir) {
		dir = filepath.Dir(dir)
	}
	if !IsChart(c, dir) {
		return ""
	}
	return dir
}

// A census is all the roots, and what they read.
type census struct {
	roots []render.Root
	// byFile and byChart have the indexes of the roots that read a file of values, or a chart.
	byFile, byChart map[string][]int
}

const paramSeparator = "\x00"

var censuses = query.Define("helm.census", func(c *query.Ctx, _ query.All) *census {
	all := &census{byFile: map[string][]int{}, byChart: map[string][]int{}}
	add := func(dir string, values ...string) {
		root := render.Root{Renderer: name, File: filepath.Join(dir, ChartName), Name: files.Relative(c, dir), Quick: true}
		if root.Name == "." {
			root.Name = cmp.Or(layouts.Get(c, dir).Name, filepath.Base(dir))
		}
		if root.Params = strings.Join(append([]string{dir}, values...), paramSeparator); len(values) > 0 {
			last := values[len(values)-1]
			if root.Name += " with " + strings.TrimPrefix(files.Relative(c, last), root.Name+"/"); files.Stat.Get(c, last).Exists() {
				root.File = last
			}
		}
		for _, path := range values {
			all.byFile[path] = append(all.byFile[path], len(all.roots))
		}
		for _, folder := range treeOf(c, dir).paths() {
			all.byChart[folder] = append(all.byChart[folder], len(all.roots))
		}
		all.roots = append(all.roots, root)
	}
	for _, dir := range chartFolders.Get(c, query.Whole) {
		if isSubchart(c, dir) {
			continue
		}
		add(dir)
		for _, entry := range files.Entries.Get(c, filepath.Join(dir, "ci")) {
			if strings.HasSuffix(entry, "-values.yaml") {
				add(dir, filepath.Join(dir, "ci", entry))
			}
		}
	}
	for _, setting := range valuesSettings.Get(c, query.Whole) {
		add(setting.Chart, setting.Files...)
	}
	return all
})

func isSubchart(c *query.Ctx, dir string) bool {
	parent := filepath.Dir(filepath.Dir(dir))
	return filepath.Base(filepath.Dir(dir)) == chartsFolder && files.Within(files.Root(c), parent) && IsChart(c, parent) && slices.Contains(layouts.Get(c, parent).Inside, dir)
}

// Roots implements [render.Finder].
func (Renderer) Roots(c *query.Ctx, using []string) (roots []render.Root) {
	all := censuses.Get(c, query.Whole)
	if len(all.roots) == 0 {
		return nil
	}
	var chosen []int
	seen := map[string]bool{}
	for _, path := range using {
		chosen = append(chosen, all.byFile[path]...)
		for dir := range files.FoldersAbove(path) {
			if all.byChart[dir] != nil && !seen[dir] && IsPartOf(dir, path) {
				seen[dir], chosen = true, append(chosen, all.byChart[dir]...)
			}
		}
	}
	slices.Sort(chosen)
	for _, i := range slices.Compact(chosen) {
		roots = append(roots, all.roots[i])
	}
	return roots
}

// IsPartOf reports whether every rendering of a chart reads a path below it.
func IsPartOf(dir, path string) bool {
	names, _ := files.Names(dir, path)
	isArchive := len(names) == 2 && names[0] == chartsFolder // a sub-chart's folder is a chart itself
	return slices.Contains(fixedNames, names[0]) || names[0] == templatesFolder || isArchive
}

// releaseOf returns how a root is rendered.
func releaseOf(c *query.Ctx, root render.Root) Release {
	params := strings.Split(root.Params, paramSeparator)
	r := Release{Chart: params[0], At: document.Place{File: root.File}, Open: true}
	named := r.At
	if settings := filepath.Join(files.Root(c), config.FileName); schema.Get[any](valuesIn.Get(c, settings), "helmValues") != nil {
		named = document.Place{File: settings, Path: schema.Path{"helmValues"}}
	}
	if !IsChart(c, r.Chart) {
		r.Fail(named, schema.CodeMissingFile, "the setting helmValues names %s, which has no %s", schema.Quote(files.Relative(c, r.Chart)), ChartName)
	}
	for _, path := range params[1:] {
		r.AddFile(c, path, named)
	}
	return r
}

// isForCI reports whether a root has the values of one of the chart's tests.
func isForCI(root render.Root) bool {
	return filepath.Base(root.File) != ChartName && filepath.Base(filepath.Dir(root.File)) == "ci"
}
