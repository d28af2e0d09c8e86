package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A Snapshot is an immutable state of a workspace.
type Snapshot struct {
	workspace *Workspace
	disk      *diskState
	buffers   map[string]*File
	registry  *lazyRegistry
	graph     *lazyGraph
}

// diskState is the result of one scan.
type diskState struct {
	scanned bool
	byPath  map[string]*File
	// sorted has every file by path, and defining those that may hold templates.
	sorted, defining []*File
	kustomizations   []*File
	nested           []string
	// exists remembers answers about paths that the scan may have passed over.
	exists   sync.Map
	fixtures fixtureIndex
}

// Root returns where the workspace is.
func (s *Snapshot) Root() Root { return s.workspace.root }

// Settings returns the workspace's settings.
func (s *Snapshot) Settings() config.Settings { return s.workspace.settings }

// Scanned reports whether the disk has been read. Until then only buffers are known.
func (s *Snapshot) Scanned() bool { return s.disk.scanned }

// NestedRoots returns the folders inside this workspace that are workspaces themselves.
func (s *Snapshot) NestedRoots() []string { return s.disk.nested }

// File returns a file's buffer, or else its state on disk, or nil.
func (s *Snapshot) File(path string) *File {
	if file, open := s.buffers[path]; open {
		return file
	}
	return s.disk.byPath[path]
}

// Files returns every file, by path. The caller must not change the slice.
func (s *Snapshot) Files() []*File { return s.overlaid(s.disk.sorted) }

// OpenFiles returns the files that have a buffer, by path.
func (s *Snapshot) OpenFiles() []*File { return slices.SortedFunc(maps.Values(s.buffers), byPath) }

// overlaid returns sorted files from the disk with all buffers among them.
func (s *Snapshot) overlaid(files []*File) []*File {
	if len(s.buffers) == 0 {
		return files
	}
	files = slices.Clone(files)
	for _, buffer := range s.buffers {
		if i, found := slices.BinarySearchFunc(files, buffer, byPath); found {
			files[i] = buffer
		} else {
			files = slices.Insert(files, i, buffer)
		}
	}
	return files
}

func byPath(a, b *File) int { return strings.Compare(a.Path, b.Path) }

// Exists reports whether there is a file at path, be it of the workspace or not.
func (s *Snapshot) Exists(path string) bool {
	if s.File(path) != nil {
		return true
	}
	known, ok := s.disk.exists.Load(path)
	if !ok {
		_, err := os.Stat(path)
		known, _ = s.disk.exists.LoadOrStore(path, err == nil)
	}
	return known == true
}

// Steady reports whether [File.Text] has given only the texts that were hashed:
// a large file is read again, and may have been written since the scan.
func (s *Snapshot) Steady() bool {
	return !slices.ContainsFunc(s.disk.sorted, func(f *File) bool {
		if f.Err != nil || f.size <= keptSize {
			return false
		}
		info, err := os.Stat(f.Path)
		return err != nil || !f.unchanged(info)
	})
}

// IsChartTemplate reports whether Helm renders a file before anything applies it.
func (s *Snapshot) IsChartTemplate(path string) bool { return role.InChartTemplates(path, s.Exists) }

// Read parses a document in spite of its placeholders. It returns nil for a template that must be rendered first.
func (s *Snapshot) Read(source syntax.Source) *syntax.Document {
	return role.Read(source, s.workspace.cluster)
}

// Relative returns a path as people know it: from the root, with slashes.
func (s *Snapshot) Relative(path string) string {
	if relative, err := filepath.Rel(s.workspace.root.Folder, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
