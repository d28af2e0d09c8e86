package workspace

import (
	"context"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
)

// A Snapshot is an immutable state of a workspace.
type Snapshot struct {
	workspace *Workspace
	state     *files.State
	handle
}

type handle = query.Handle

func (s *Snapshot) ask() *query.Ctx { return query.RevisionOf(s).Ask(context.Background()) }

// Root returns where the workspace is.
func (s *Snapshot) Root() Root { return s.workspace.root }

// Settings returns the workspace's settings.
func (s *Snapshot) Settings() config.Settings { return s.workspace.settings }

// Scanned reports whether the disk has been read. Until then only buffers are known.
func (s *Snapshot) Scanned() bool { return s.state.Scanned() }

// NestedRoots returns the folders inside this workspace that are workspaces themselves.
func (s *Snapshot) NestedRoots() []string { return s.state.NestedRoots() }

// File returns a file's buffer, or else its state on disk, or nil. Beyond
// [Snapshot.Files] it knows those that a build reads and the scan passes over.
func (s *Snapshot) File(path string) *File {
	if f := s.state.Listed(path); f != nil {
		return publicFile(f)
	}
	if _, isAdopted := slices.BinarySearch(classify.Adopted.Get(s.ask(), query.Whole), path); isAdopted {
		return publicFile(s.state.File(path))
	}
	return nil
}

// Text returns the text of any file, which is watched from then on.
func (s *Snapshot) Text(path string) (string, error) { return files.Text(s.ask(), path) }

// Files returns every file that is open or that the scan found, by path.
func (s *Snapshot) Files() []*File { return publicFiles(s.state.All()) }

// OpenFiles returns the files that have a buffer, by path.
func (s *Snapshot) OpenFiles() []*File { return publicFiles(s.state.Open()) }

// Relative returns a path as people know it: from the root, with slashes.
func (s *Snapshot) Relative(path string) string { return s.state.Relative(path) }

// Registry returns the templates of the snapshot.
func (s *Snapshot) Registry() *schema.Registry { return registry.Whole(s.ask()) }

// View returns the registry as a file sees it.
func (s *Snapshot) View(path string) *schema.View { return registry.View(s.ask(), path) }

// Templates returns the templates that a file holds now, broken or not.
func (s *Snapshot) Templates(f *File) []*schema.Entry { return registry.In(s.ask(), f.Path).Entries }
