package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
)

// Include makes later scans take in files and folders that they would skip by
// default, such as git-ignored ones. Excluded paths stay excluded.
func (w *Workspace) Include(paths ...string) {
	w.scanning.Lock()
	defer w.scanning.Unlock()
	w.named = append(w.named, paths...)
}

// Watch scans the disk, calls changed, and does both again whenever the disk
// changes, until ctx ends. It needs no file events from an editor.
func (w *Workspace) Watch(ctx context.Context, changed func()) {
	watcher := files.NewWatcher()
	w.scanning.Lock()
	w.watcher = watcher
	w.scanning.Unlock()
	rescan := func(touched []string) {
		// The settings count even if git ignores their file, and so no scan sees it.
		if w.Scan(ctx, touched...) || slices.Contains(touched, filepath.Join(w.root.Folder, config.FileName)) {
			changed()
		}
	}
	rescan(nil)
	watcher.Run(ctx, rescan)
}

// Scan brings the snapshot up to date with the disk, and reports whether that
// changed it. It reads the touched files, and those whose size or time differ.
func (w *Workspace) Scan(ctx context.Context, touched ...string) (changed bool) {
	w.scanning.Lock()
	defer w.scanning.Unlock()
	old := w.Snapshot().disk
	walker := w.list(ctx)
	suspect := make(map[string]bool, len(touched))
	for _, path := range touched {
		suspect[path] = true
	}
	files := make([]*File, len(walker.Files))
	parallel.For(ctx, len(files), func(i int) {
		path := walker.Files[i]
		files[i] = w.readFile(path, w.standing(path, walker.Nested), old.byPath[path], suspect[path])
	})
	for folder, err := range walker.Unreadable {
		files = append(files, &File{Path: folder, Err: err, Standing: w.standing(folder, walker.Nested)})
	}
	files = slices.DeleteFunc(files, func(f *File) bool { return f == nil })
	slices.SortFunc(files, byPath)
	if ctx.Err() != nil || old.scanned && slices.EqualFunc(files, old.sorted, sameState) && slices.Equal(walker.Nested, old.nested) {
		return false
	}
	w.setDisk(files, walker.Nested)
	return true
}

func sameState(a, b *File) bool {
	return a == b || a.Path == b.Path && a.Err != nil && errors.Is(a.Err, b.Err)
}

func (w *Workspace) setDisk(files []*File, nested []string) {
	state := &diskState{scanned: true, sorted: files, nested: nested, byPath: make(map[string]*File, len(files))}
	for _, f := range files {
		if state.byPath[f.Path] = f; f.mayDefine {
			state.defining = append(state.defining, f)
		}
		if kustomize.IsFile(f.Path) {
			state.kustomizations = append(state.kustomizations, f)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.current = &Snapshot{workspace: w, disk: state, buffers: w.current.buffers, registry: new(lazyRegistry), graph: new(lazyGraph)}
}

// list finds the paths of the members and of the libraries.
func (w *Workspace) list(ctx context.Context) *files.Walker {
	walker := &files.Walker{Root: w.root.Folder, Exclude: w.exclude, Markers: rootMarkers}
	walker.Enter = func(folder string) {
		if w.watcher != nil {
			w.watcher.Add(folder)
		}
	}
	walker.Walk(ctx, w.root.Folder, !w.root.Shallow)
	for _, path := range w.named {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			walker.Files = append(walker.Files, path)
		} else if path != w.root.Folder { // the walk above may have passed over it, or over all that it holds
			walker.Walk(ctx, path, true)
		}
	}
	walker.Enter(filepath.Dir(w.libraries[0])) // to see the schema folder appear
	for _, path := range w.libraries {
		library := files.Walker{Root: path, Enter: walker.Enter}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			library.Walk(ctx, path, true)
		} else if err == nil {
			library.Files = []string{path}
			walker.Enter(filepath.Dir(path))
		}
		walker.Files = append(walker.Files, library.Files...)
	}
	slices.Sort(walker.Files)
	slices.Sort(walker.Nested)
	walker.Files, walker.Nested = slices.Compact(walker.Files), slices.Compact(walker.Nested)
	return walker
}

// libraryPaths returns the paths that only give schemas, the schema folder first.
func libraryPaths(root Root, settings config.Settings) []string {
	paths := append([]string{config.SchemaFolder}, settings.Schemas...)
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(root.Folder, path)
		}
	}
	return paths
}

func (w *Workspace) standing(path string, nested []string) Standing {
	holds := func(folder string) bool { return Within(folder, path) }
	switch {
	case slices.ContainsFunc(w.libraries, holds):
		return Library
	case len(w.exclude) > 0 && w.excludes(path):
		return Excluded
	case slices.ContainsFunc(nested, holds):
		return Nested
	}
	return Member
}

func (w *Workspace) excludes(path string) bool {
	names, inside := files.Names(w.root.Folder, path)
	return inside && w.exclude.Match(names, false)
}

// readFile returns a file's state, which is old if nothing changed and nil if it is gone.
func (w *Workspace) readFile(path string, standing Standing, old *File, suspect bool) *File {
	info, err := os.Stat(path)
	if standing == Excluded || errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil
	}
	f := &File{Path: path, Standing: standing}
	if err != nil {
		_, f.Err = files.Read(path)
		return f
	}
	same := old != nil && old.Standing == standing && old.unchanged(info)
	if same && !suspect {
		return old
	}
	f.size, f.modified = info.Size(), info.ModTime()
	var content string
	if content, f.Err = files.ReadKnown(path, info); errors.Is(f.Err, fs.ErrNotExist) {
		return nil
	}
	if f.setContent(content, w.templateKinds); same && f.Err == nil && f.Hash == old.Hash {
		return old
	}
	return f
}
