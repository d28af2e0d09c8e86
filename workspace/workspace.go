// Package workspace keeps the files of one workspace, unsaved buffers over the
// disk, and the registry of the templates in them.
//
// Invariants:
//   - Changes apply in order, and each gives a new immutable [Snapshot].
//     Questions go to a snapshot, so no reader ever waits for a writer.
//   - A change does no parsing. Snapshots index lazily, and share what they can:
//     an edit to a plain manifest never rebuilds the registry.
//   - The same files give the same snapshot, with one exception: a template that
//     breaks in an unsaved buffer keeps its last good schema.
package workspace

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// A Workspace is the changing state of the files below one root.
type Workspace struct {
	root      Root
	settings  config.Settings
	exclude   files.Patterns
	libraries []string
	cluster   *schema.Cluster
	templates *templatePool
	outlines  atomic.Pointer[Outlines]
	// templateKinds are the words that a file with a template must contain.
	templateKinds []string

	// scanning is held for a whole scan, and guards named and watcher.
	scanning sync.Mutex
	named    []string
	watcher  *files.Watcher

	mu      sync.Mutex
	current *Snapshot
}

// New returns a workspace that has not looked at the disk yet; see [Workspace.Scan].
func New(root Root, settings config.Settings, cluster *schema.Cluster) *Workspace {
	w := &Workspace{
		root: root, settings: settings, cluster: cluster, libraries: libraryPaths(root, settings),
		exclude: files.ParsePatterns(settings.Exclude), templates: new(templatePool), templateKinds: cluster.TemplateKinds(),
	}
	w.current = &Snapshot{workspace: w, disk: &diskState{}, registry: new(lazyRegistry), graph: new(lazyGraph)}
	return w
}

// Snapshot returns the present state.
func (w *Workspace) Snapshot() *Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current
}

// Edit lays a buffer's text over a file, opening it if need be.
func (w *Workspace) Edit(path, content string, version int32) {
	w.setBuffer(path, func(previous *File) *File {
		next := w.openFile(path, content, version, previous)
		next.unsaved = true
		return next
	})
}

// Save notes that a buffer was written, which ends the grace of its broken templates.
func (w *Workspace) Save(path string) {
	w.setBuffer(path, func(previous *File) *File {
		if previous == nil {
			return nil
		}
		previous.buffer.forgetGood()
		return w.openFile(path, previous.content, previous.Version, previous)
	})
}

// Close drops a buffer, so that the disk counts again.
func (w *Workspace) Close(path string) {
	w.setBuffer(path, func(*File) *File { return nil })
}

func (w *Workspace) openFile(path, content string, version int32, previous *File) *File {
	f := &File{Path: path, Standing: w.standing(path, nil), Open: true, Version: version, buffer: new(buffer)}
	if previous != nil {
		f.buffer = previous.buffer
	}
	if len(content) > files.MaxFileSize {
		f.Err = files.ErrTooLarge
	}
	f.setContent(content, w.templateKinds)
	// A template whose own kind is half-typed is still one.
	f.mayDefine = f.mayDefine || previous != nil && previous.mayDefine
	return f
}

func (w *Workspace) setBuffer(path string, change func(previous *File) *File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := w.current
	next := &Snapshot{workspace: w, disk: old.disk, buffers: map[string]*File{}, registry: old.registry, graph: old.graph}
	maps.Copy(next.buffers, old.buffers)
	if file := change(old.buffers[path]); file != nil {
		next.buffers[path] = file
	} else {
		delete(next.buffers, path)
	}
	for _, file := range []*File{old.File(path), next.File(path)} {
		if file != nil && file.mayDefine {
			next.registry = new(lazyRegistry)
		}
		if file.mayNameFiles() {
			next.registry, next.graph = new(lazyRegistry), new(lazyGraph)
		}
	}
	w.current = next
}
