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
	rules         *ignore.Rules
	// above are the folders that it is in, without links.
	above   []string
	visited int
}

func newWalker(c *query.Ctx, dir string) *walker {
	resolved := files.Stat.Get(c, dir).Resolved
	return &walker{c: c, dir: dir, resolved: resolved, rules: ignoreRules(c, dir), above: []string{resolved}}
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
	return w.rules.Ignore(name, folderOrNot{isDir: isDir})
}

// isIgnored reports whether the rules of the chart in a folder leave out a file, or a folder above it.
func isIgnored(rules *ignore.Rules, dir, file string) bool {
	names, _ := files.Names(dir, file) // one that is elsewhere has none
	for i := range names {
		if rules.Ignore(path.Join(names[:i+1]...), folderOrNot{isDir: i < len(names)-1}) {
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
