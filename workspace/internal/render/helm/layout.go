package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

const (
	templatesFolder = "templates"
	chartsFolder    = "charts"
	crdsFolder      = "crds"
	// requirementsName has the dependencies of a chart of apiVersion v1.
	requirementsName = "requirements.yaml"
	// maxFiles is how many files a chart may have.
	maxFiles = 10_000
)

// fixedNames are the files at the top of a chart that Helm reads.
var fixedNames = []string{ChartName, engine.ValuesName, engine.SchemaName, requirementsName, ignore.HelmIgnore}

// A layout is the names in one chart's folder, and what it depends on.
type layout struct {
	Dir string
	// Name and Version are empty if its Chart.yaml cannot be read.
	Name, Version, KubeVersion string
	IsLibrary                  bool
	// ListedIn is the file that lists the Dependencies: Chart.yaml or requirements.yaml.
	Dependencies []chart.Dependency
	ListedIn     string
	listing
	// Inside are the folders and archives in its charts folder.
	Inside []string
}

// A listing is some of a chart's files, by their slash-separated names.
type listing struct {
	Files []string
	// Outside are the links that lead out of the chart, which are not followed, and the name at which maxFiles was reached.
	Outside []string
}

// layouts stays the same while templates and values are edited.
var layouts = query.Define("helm.layouts", func(c *query.Ctx, dir string) (l layout) {
	l.Dir, l.ListedIn = dir, ChartName
	w := newWalker(c, dir)
	for _, entry := range files.Entries.Get(c, dir) {
		if slices.Contains(fixedNames, entry) || entry == templatesFolder {
			w.visit(entry)
		}
	}
	l.listing = w.listing
	var metadata chart.Metadata
	for _, file := range []string{ChartName, requirementsName} {
		if content, err := files.Text(c, filepath.Join(dir, file)); err == nil && slices.Contains(l.Files, file) {
			_ = yaml.Unmarshal([]byte(content), &metadata) // the rendering says what is wrong
			l.ListedIn = file
		}
	}
	l.Name, l.Version, l.KubeVersion, l.IsLibrary = metadata.Name, metadata.Version, metadata.KubeVersion, metadata.Type == "library"
	for _, dependency := range metadata.Dependencies {
		l.Dependencies = append(l.Dependencies, *cmp.Or(dependency, new(chart.Dependency)))
	}
	for _, entry := range files.Entries.Get(c, filepath.Join(dir, chartsFolder)) {
		inside := filepath.Join(dir, chartsFolder, entry)
		info := files.Stat.Get(c, inside)
		isChart := info.IsDir && IsChart(c, inside) || !info.IsDir && filepath.Ext(entry) == ".tgz"
		isLeftOut := strings.IndexAny(entry, "_.") == 0 || w.ignores(chartsFolder, true) || w.ignores(chartsFolder+"/"+entry, info.IsDir)
		if isChart && !isLeftOut && (files.Within(files.Root(c), info.Resolved) || files.Within(w.resolved, info.Resolved)) {
			l.Inside = append(l.Inside, info.Resolved)
		}
	}
	return l
}).Stamped(query.StampOf)

func (l layout) templatePaths() (paths []string) {
	for _, file := range l.Files {
		if strings.HasPrefix(file, templatesFolder+"/") {
			paths = append(paths, l.pathOf(file))
		}
	}
	return paths
}

func (l layout) pathOf(file string) string { return filepath.Join(l.Dir, filepath.FromSlash(file)) }

type extrasKey struct {
	Dir      string
	OnlyCRDs bool
}

// extras gives the files that only .Files reaches. A chart may lie at the top of a large repository, so they are listed only on demand.
var extras = query.Define("helm.extras", func(c *query.Ctx, key extrasKey) listing {
	w := newWalker(c, key.Dir)
	for _, entry := range files.Entries.Get(c, key.Dir) {
		isOther := !slices.Contains(fixedNames, entry) && !slices.Contains([]string{templatesFolder, chartsFolder, ".git"}, entry)
		if entry == crdsFolder || isOther && !key.OnlyCRDs {
			w.visit(entry)
		}
	}
	return w.listing
})
