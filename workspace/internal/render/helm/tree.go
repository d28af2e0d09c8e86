package helm

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// maxCharts ends dependencies that multiply.
const maxCharts = 500

// A tree is a chart, and the charts that are rendered with it.
type tree struct {
	// layout has only Dir for an archive.
	layout
	isArchive bool
	// keys are where its values lie in those of its parent: its name, or its aliases.
	keys []string
	// entry is where its parent lists it.
	entry    document.Place
	children []*tree
	// missing are the indexes of the dependencies that are not there, or for which a chart of another version stands in.
	missing []int
	// pins are those of its dependencies, and unfetched is about the first that is not at hand.
	pins      []pin.Pin
	unfetched pinned.Found
}

// treeOf finds each dependency in the charts folder, by its file:// address, among what is fetched, or else among the workspace's charts.
func treeOf(c *query.Ctx, dir string) *tree {
	left := maxCharts
	var grow func(dir string, above []string) *tree
	grow = func(dir string, above []string) *tree {
		t := &tree{layout: layouts.Get(c, dir)}
		above = append(slices.Clip(above), dir)
		add := func(path string) *tree {
			child := &tree{layout: layout{Dir: path}, isArchive: !files.Stat.Get(c, path).IsDir}
			if left--; left < 0 || slices.Contains(above, path) {
				return nil
			} else if !child.isArchive {
				child = grow(path, above)
			}
			child.entry, t.children = document.Place{File: t.pathOf(ChartName)}, append(t.children, child)
			return child
		}
		for _, path := range t.Inside {
			add(path)
		}
		for i, dependency := range t.Dependencies {
			child, isExact := t.childFor(dependency), true
			var fetched pinned.Found
			if p, isRemote := t.pinOf(c, dependency); isRemote && (child == nil || pinned.Holds(c, child.Dir) && !pinned.Holds(c, dir)) {
				t.pins, fetched = append(t.pins, p), pinned.Find(c, p)
			} else if p.HasCopy = true; isRemote && !pinned.Holds(c, dir) {
				t.pins = append(t.pins, p)
			}
			if child == nil && fetched.Path != "" {
				child = add(fetched.Path)
			} else if child == nil {
				var path string
				if path, isExact = findElsewhere(c, dir, dependency); path != "" {
					child = add(path)
				}
			}
			if child == nil || !isExact {
				if t.missing = append(t.missing, i); t.unfetched.Code == "" {
					t.unfetched = fetched
				}
			}
			if child != nil {
				child.keys, child.entry = append(child.keys, cmp.Or(dependency.Alias, dependency.Name)), t.dependencyAt(i)
			}
		}
		for _, child := range t.children {
			if child.keys == nil && child.Name != "" {
				child.keys = []string{child.Name}
			}
		}
		return t
	}
	top := grow(dir, nil)
	top.dropIgnored(c)
	return top
}

// dropIgnored applies the top chart's .helmignore to the files in its charts folder.
func (t *tree) dropIgnored(c *query.Ctx) {
	rules := sync.OnceValue(func() *ignore.Rules { return ignoreRules(c, t.Dir) })
	for _, below := range t.all() {
		if files.Within(t.pathOf(chartsFolder), below.Dir) {
			below.Files = slices.DeleteFunc(slices.Clone(below.Files), func(file string) bool {
				return file != ChartName && isIgnored(rules(), t.Dir, below.pathOf(file))
			})
		}
	}
}

func (t *tree) dependencyAt(index int) document.Place {
	return document.Place{File: t.pathOf(t.ListedIn), Path: schema.Path{"dependencies", index, "name"}}
}

// childFor goes by an archive's name, which `helm dependency build` makes of the chart's name and version.
func (t *tree) childFor(dependency chart.Dependency) *tree {
	for _, child := range t.children {
		version, isNamed := strings.CutPrefix(filepath.Base(child.Dir), dependency.Name)
		isItsArchive := isNamed && archiveSuffix.MatchString(version)
		if child.Name == dependency.Name || child.isArchive && isItsArchive {
			return child
		}
	}
	return nil
}

// findElsewhere returns the folder of a dependency that is not in the charts folder, or "". A library of another version is better than none.
func findElsewhere(c *query.Ctx, dir string, dependency chart.Dependency) (found string, isExact bool) {
	if relative, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		found = files.Stat.Get(c, filepath.Join(dir, filepath.FromSlash(relative))).Resolved
		if found == "" || !files.Within(files.Root(c), found) || !IsChart(c, found) {
			return "", false
		}
		return found, true
	}
	for _, other := range chartsNamed.Get(c, query.Whole)[dependency.Name] {
		switch l := layouts.Get(c, other); {
		case other == dir:
		case chartutil.IsCompatibleRange(dependency.Version, l.Version):
			return other, true
		case l.IsLibrary && found == "":
			found = other
		}
	}
	return found, false
}

var chartsNamed = query.Define("helm.chartsNamed", func(c *query.Ctx, _ query.All) map[string][]string {
	named := map[string][]string{}
	for _, dir := range chartFolders.Get(c, query.Whole) {
		name := layouts.Get(c, dir).Name
		named[name] = append(named[name], dir)
	}
	return named
}).Stamped(query.StampOf)

// all returns the chart and those below it.
func (t *tree) all() []*tree {
	all := []*tree{t}
	for _, child := range t.children {
		all = append(all, child.all()...)
	}
	return all
}

func (t *tree) paths() (paths []string) {
	for _, one := range t.all() {
		paths = append(paths, one.Dir)
	}
	return paths
}

func (t *tree) find(path string) *tree {
	all := t.all()
	return all[max(slices.IndexFunc(all, func(one *tree) bool { return one.Dir == path }), 0)]
}

// isIncomplete reports whether Helm would have more files than are at hand.
func (t *tree) isIncomplete() bool {
	return slices.ContainsFunc(t.all(), func(one *tree) bool { return one.missing != nil || one.Outside != nil })
}

// Folders returns those of a chart and of the charts that are rendered with it.
func Folders(c *query.Ctx, dir string) []string { return treeOf(c, dir).paths() }

// Reads returns the files that every rendering of a chart is made from.
func Reads(c *query.Ctx, dir string) map[string]classify.Role {
	reads := map[string]classify.Role{}
	for _, one := range treeOf(c, dir).all() {
		for _, file := range one.Files {
			reads[one.pathOf(file)] = classify.Plain
		}
	}
	return reads
}

// read returns the files that Helm always reads, and the first that cannot be read.
func (t *tree) read(c *query.Ctx) (loaded *engine.Chart, refusal *engine.Refusal) {
	loaded = &engine.Chart{Path: t.Dir}
	note := func(path string, err error) {
		if err != nil && refusal == nil {
			refusal = &engine.Refusal{Path: path, Message: files.Relative(c, path) + " cannot be read: " + err.Error()}
		}
	}
	if t.isArchive {
		var err error
		loaded.Archive, err = files.Bytes(c, t.Dir)
		note(t.Dir, err)
	}
	for _, file := range t.Files {
		content, err := files.Text(c, t.pathOf(file))
		note(t.pathOf(file), err)
		loaded.Files = append(loaded.Files, engine.File{Name: file, Data: []byte(content)})
	}
	for _, child := range t.children {
		below, failure := child.read(c)
		loaded.Children, refusal = append(loaded.Children, below), cmp.Or(refusal, failure)
	}
	return loaded, refusal
}

// addExtras adds the files of .Files to a chart and those below it, and notes by chart those that it cannot add.
func addExtras(c *query.Ctx, loaded *engine.Chart, onlyCRDs bool, lacking map[string][]string) {
	if loaded.Archive != nil {
		return
	}
	more := extras.Get(c, extrasKey{loaded.Path, onlyCRDs})
	left := slices.Clip(more.Outside)
	for _, file := range more.Files {
		if data, err := files.Bytes(c, filepath.Join(loaded.Path, filepath.FromSlash(file))); err == nil {
			loaded.Files = append(loaded.Files, engine.File{Name: file, Data: data})
		} else {
			left = append(left, file)
		}
	}
	if left != nil {
		lacking[loaded.Path] = left
	}
	for _, child := range loaded.Children {
		addExtras(c, child, onlyCRDs, lacking)
	}
}

// mayMention reports whether a chart or one below it may have a word in it.
func mayMention(loaded *engine.Chart, word string) bool {
	return loaded.Archive != nil ||
		slices.ContainsFunc(loaded.Files, func(f engine.File) bool { return bytes.Contains(f.Data, []byte(word)) }) ||
		slices.ContainsFunc(loaded.Children, func(child *engine.Chart) bool { return mayMention(child, word) })
}

// archiveSuffix matches what follows a chart's name in that of its archive.
var archiveSuffix = regexp.MustCompile(`^(?:-v?\d+\..*|\.)tgz$`)
