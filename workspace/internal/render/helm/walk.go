package helm

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A walker lists files as Helm's loader does.
type walker struct {
	listing
	c             *query.Ctx
	dir, resolved string
	// rules are those of the chart, and of each chart above, by the path from there to here.
	rules map[string]*ignore.Rules
	// above are the folders that it is in, without links.
	above   []string
	visited int
}

func newWalker(c *query.Ctx, dir string) *walker {
	rules, way := map[string]*ignore.Rules{"": ignoreRules(c, dir)}, ""
	for below := dir; parentChart(c, below) != ""; below = parentChart(c, below) {
		way = path.Join(chartsFolder, filepath.Base(below), way)
		rules[way] = ignoreRules(c, parentChart(c, below))
	}
	resolved := files.Stat.Get(c, dir).Resolved
	return &walker{c: c, dir: dir, resolved: resolved, rules: rules, above: []string{resolved}}
}

// parentChart returns the chart in whose charts folder a folder is, or "".
func parentChart(c *query.Ctx, dir string) string {
	parent := filepath.Dir(filepath.Dir(dir))
	if filepath.Base(filepath.Dir(dir)) != chartsFolder || !files.Within(files.Root(c), parent) || !IsChart(c, parent) {
		return ""
	}
	return parent
}

func ignoreRules(c *query.Ctx, dir string) *ignore.Rules {
	content, _ := files.Text(c, filepath.Join(dir, ignore.HelmIgnore)) // most charts have none
	rules, err := ignore.Parse(strings.NewReader(content))
	if err != nil {
		rules = ignore.Empty()
	}
	rules.AddDefaults()
	return rules
}

// folderOrNot is all that the rules ask of a file.
type folderOrNot struct {
	fs.FileInfo
	isDir bool
}

func (f folderOrNot) IsDir() bool { return f.isDir }

func (w *walker) ignores(name string, isDir bool) bool {
	for way, rules := range w.rules {
		if rules.Ignore(path.Join(way, name), folderOrNot{isDir: isDir}) {
			return true
		}
	}
	return false
}

func (w *walker) visit(name string) {
	onDisk := filepath.Join(w.dir, filepath.FromSlash(name))
	info := files.Stat.Get(w.c, onDisk)
	switch w.visited++; {
	case !info.Exists(), w.ignores(name, info.IsDir) && name != ChartName, slices.Contains(w.above, info.Resolved):
	case !files.Within(w.resolved, info.Resolved) && info.Resolved != onDisk, w.visited == maxFiles:
		w.Outside = append(w.Outside, name)
	case w.visited > maxFiles:
	case info.IsDir:
		w.above = append(w.above, info.Resolved)
		for _, entry := range files.Entries.Get(w.c, onDisk) {
			w.visit(path.Join(name, entry))
		}
		w.above = w.above[:len(w.above)-1]
	default:
		w.Files = append(w.Files, name)
	}
}
