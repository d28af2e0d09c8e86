// Package workspace keeps the files of one workspace, unsaved buffers over the
// disk, and all that has been worked out from them.
//
// Invariants:
//   - Changes apply in order, and each gives a new immutable [Snapshot].
//     Questions go to a snapshot, so no reader ever waits for a writer.
//   - A change does no parsing. Answers are worked out on demand, and shared by
//     all snapshots in which what they read is the same.
//   - The same files give the same snapshot, with one exception: a template that
//     breaks in an unsaved buffer keeps its last good schema.
package workspace

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A Workspace is the changing state of the files below one root.
type Workspace struct {
	root     Root
	settings config.Settings
	cluster  *schema.Cluster
	source   *files.Source
	store    *query.Store
	// givens are the same in every revision.
	givens []query.Binding

	mu      sync.Mutex
	current *Snapshot
	// base goes with the disk of current.
	base *base.Revision
}

// New returns a workspace that has not looked at the disk yet; see [Workspace.Scan].
func New(root Root, settings config.Settings, cluster *schema.Cluster) *Workspace {
	w := &Workspace{root: root, settings: settings, cluster: cluster, store: query.NewStore()}
	w.source = files.NewSource(files.Options{
		Root: root.Folder, Shallow: root.Shallow, Markers: rootMarkers, Settings: filepath.Join(root.Folder, config.FileName),
		Exclude: files.ParsePatterns(settings.Exclude), Libraries: libraryPaths(root, settings), Stores: pin.Stores(root.Folder), Base: settings.Base,
		Filters: append(append(renderers.Filters(), check.Filters(checks)...), registry.Filter(cluster), diagnose.DirectiveFilter, pinned.ModelineFilter),
	})
	inside, _ := policyPaths(root, settings)
	w.source.Include(inside...)
	w.givens = []query.Binding{
		given.Cluster.Is(cluster), given.Settings.Is(&w.settings),
		classify.Installed.Is(renderers), render.Finders.Is(finders), check.Installed.Is(checks),
	}
	return w
}

// Snapshot returns the present state.
func (w *Workspace) Snapshot() *Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	if state := w.source.State(); w.current == nil || w.current.state != state {
		w.current = &Snapshot{workspace: w, state: state, handle: w.revise(state).Handle()}
	}
	return w.current
}

// revise returns the revision that follows that of the current snapshot.
func (w *Workspace) revise(state *files.State) *query.Revision {
	if w.settings.Base != "" && state.Scanned() && (w.base == nil || !state.SameDisk(w.current.state)) {
		w.base = base.New(w.store, state, w.givens)
	}
	givens := append([]query.Binding{files.Current.Is(state), base.Current.Is(w.base)}, w.givens...)
	if w.current != nil {
		if edited, only := state.EditedSince(w.current.state); only {
			return query.RevisionOf(w.current).ReviseBuffers(edited, givens...)
		}
	}
	return w.store.Revise(givens...)
}

// Edit lays a buffer's text over a file, opening it if need be.
func (w *Workspace) Edit(path, content string, version int32) { w.source.Edit(path, content, version) }

// Save notes that a buffer was written. From then on a broken template in it counts as broken.
func (w *Workspace) Save(path string) { w.source.Save(path) }

// Close drops a buffer, so that the disk counts again.
func (w *Workspace) Close(path string) { w.source.Close(path) }

// Include makes later scans take in files and folders that they would skip by
// default, such as git-ignored ones. Excluded paths stay excluded.
func (w *Workspace) Include(paths ...string) { w.source.Include(paths...) }

// Scan brings the snapshot up to date with the disk, and reports whether that
// changed it. It reads the touched files, and those whose size or time differ.
func (w *Workspace) Scan(ctx context.Context, touched ...string) (changed bool) {
	return w.source.Scan(ctx, touched...)
}

// Watch scans the disk, calls changed, and does both again whenever anything
// that an answer has read changes, until ctx ends.
func (w *Workspace) Watch(ctx context.Context, changed func()) { w.source.Watch(ctx, changed) }

// Notice tells [Workspace.Watch] of changes that an editor has seen, since the system tells of none on a network folder.
func (w *Workspace) Notice(paths ...string) { w.source.Notice(paths...) }
