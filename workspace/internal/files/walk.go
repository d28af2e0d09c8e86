package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Walker lists the files that could hold manifests.
type Walker struct {
	// Root is the folder that Exclude is relative to.
	Root    string
	Exclude Patterns
	// Markers are the names that make a folder the root of a workspace.
	// Without any, Root is a folder of schemas, and ignore files above it do not count.
	Markers []string
	// Filters may name more files than those of YAML and JSON.
	Filters []Filter
	// Enter, if set, is called for each folder before it is read.
	Enter func(folder string)

	Files []string
	// Excluded are the files and folders at which Exclude stopped it.
	Excluded []string
	// Nested are the folders below Root that hold a marker.
	Nested []string
	// Unreadable are the folders that could not be listed, and git's index if it could not be read.
	Unreadable map[string]error
	// Consulted are the files that decided the listing, or would if they
	// existed, apart from the .gitignore files in the folders that a walk entered. Each has its stamp.
	Consulted map[string]uint64

	// only limits the walk to an area.
	only         *area
	repositories map[string]*repository // by their top folder
}

// isCandidate reports whether a file's name makes it worth reading.
func isCandidate(path string, filters []Filter) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return slices.ContainsFunc(filters, func(f Filter) bool { return slices.Contains(f.Names, filepath.Base(path)) })
}

// Walk adds the files in a folder, and if deep those below it. It skips dot
// folders and what git ignores, but not the folder itself: that was asked for.
func (w *Walker) Walk(ctx context.Context, folder string, deep bool) {
	if !w.only.meets(folder) {
		return
	}
	names, _ := Names(w.Root, folder)
	entries := w.enter(ctx, folder)
	w.walk(ctx, folder, entries, names, w.startScope(folder), deep)
}

// enter lists a folder, and notes whether it is the root of another workspace.
func (w *Walker) enter(ctx context.Context, folder string) []fs.DirEntry {
	if ctx.Err() != nil {
		return nil
	}
	if w.Enter != nil {
		w.Enter(folder)
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.addUnreadable(folder, cause(err))
	}
	if folder != w.Root && hasEntry(entries, w.Markers...) {
		w.Nested = append(w.Nested, folder)
	}
	return entries
}

func (w *Walker) walk(ctx context.Context, folder string, entries []fs.DirEntry, names []string, scope gitScope, deep bool) {
	// With room for one more name, the entries need no memory of their own.
	names, scope.names = slices.Grow(names, 1), slices.Grow(scope.names, 1)
	isWhole := w.only.holds(folder)
	for _, entry := range entries {
		name, isFolder := entry.Name(), entry.IsDir()
		if isFolder && (!deep || name[0] == '.') || !isFolder && !isCandidate(name, w.Filters) {
			continue
		} else if !isWhole && !w.only.meets(filepath.Join(folder, name)) {
			continue
		}
		below, child := append(names, name), scope.child(name, isFolder)
		switch {
		case w.Exclude.Match(below, isFolder):
			w.Excluded = append(w.Excluded, filepath.Join(folder, name))
		case !w.gitLists(child, isFolder):
		case isFolder:
			w.descend(ctx, filepath.Join(folder, name), below, child)
		default:
			w.Files = append(w.Files, filepath.Join(folder, name))
		}
	}
}

func (w *Walker) descend(ctx context.Context, folder string, names []string, scope gitScope) {
	entries := w.enter(ctx, folder)
	if hasEntry(entries, gitName) {
		scope = w.topScope(realPath(folder))
	}
	if !scope.ignored && hasEntry(entries, ignoreFileName) {
		scope = scope.withRules(readIgnoreFile(folder))
	}
	w.walk(ctx, folder, entries, names, scope, true)
}

func hasEntry(entries []fs.DirEntry, names ...string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(names, e.Name()) })
}

func (w *Walker) addUnreadable(path string, err error) {
	if w.Unreadable == nil {
		w.Unreadable = map[string]error{}
	}
	w.Unreadable[path] = err
}
