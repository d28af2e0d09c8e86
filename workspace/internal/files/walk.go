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
	// Root is the folder that Exclude and ignore files are relative to.
	Root    string
	Exclude Patterns
	// Markers are the names that make a folder the root of a workspace.
	Markers []string
	// Enter, if set, is called for each folder before it is read.
	Enter func(folder string)

	Files []string
	// Nested are the folders below Root that hold a marker.
	Nested []string
	// Unreadable are the folders that could not be listed.
	Unreadable map[string]error
}

// IsCandidate reports whether a file's name makes it worth reading.
func IsCandidate(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return filepath.Base(name) == "Kustomization"
}

// Walk adds the files in a folder, and if deep those below it. It skips dot
// folders and what git ignores, but not the folder itself: that was asked for.
func (w *Walker) Walk(ctx context.Context, folder string, deep bool) {
	names, inside := Names(w.Root, folder)
	var ignored Patterns
	if inside {
		ignored = ignored.withFile(filepath.Join(w.Root, ".git", "info", "exclude"), nil)
		for i := range names {
			ignored = ignored.withFile(filepath.Join(w.Root, filepath.Join(names[:i]...), ".gitignore"), names[:i])
		}
		// Rules that hide the folder's content as a whole were overruled by naming it.
		if len(names) > 0 && (ignored.Match(names, true) || ignored.hideAllIn(names)) {
			ignored = nil
		}
	}
	if len(names) == 0 || !ignoresItself(folder) {
		ignored = ignored.withFile(filepath.Join(folder, ".gitignore"), names)
	}
	w.walk(ctx, folder, names, ignored, deep, true)
}

// ignoresItself reports whether a folder's own .gitignore hides its content as a whole.
func ignoresItself(folder string) bool {
	return Patterns{}.withFile(filepath.Join(folder, ".gitignore"), nil).hideAllIn(nil)
}

// hideAllIn asks about a name that no rule can spell.
func (p Patterns) hideAllIn(folder []string) bool {
	return p.Match(append(slices.Clip(folder), "\x00"), false)
}

func (w *Walker) walk(ctx context.Context, folder string, names []string, ignored Patterns, deep, first bool) {
	if ctx.Err() != nil {
		return
	}
	if w.Enter != nil {
		w.Enter(folder)
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		if w.Unreadable == nil {
			w.Unreadable = map[string]error{}
		}
		w.Unreadable[folder] = cause(err)
	}
	if !first && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" }) {
		ignored = ignored.withFile(filepath.Join(folder, ".gitignore"), names)
	}
	if folder != w.Root && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(w.Markers, e.Name()) }) {
		w.Nested = append(w.Nested, folder)
	}
	for _, entry := range entries {
		name, isFolder := entry.Name(), entry.IsDir()
		if isFolder && (!deep || name[0] == '.') || !isFolder && !IsCandidate(name) {
			continue
		}
		below := append(names, name)
		switch {
		case ignored.Match(below, isFolder) || w.Exclude.Match(below, isFolder):
		case isFolder:
			w.walk(ctx, filepath.Join(folder, name), below, ignored, true, false)
		default:
			w.Files = append(w.Files, filepath.Join(folder, name))
		}
	}
}
