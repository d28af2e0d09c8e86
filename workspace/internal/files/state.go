package files

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"
)

// A State is the files at one moment.
type State struct {
	*disk
	buffers map[string]*File
}

// A disk is the result of one scan, and what has been looked at since.
type disk struct {
	source  *Source
	scanned bool
	sorted  []*File
	byPath  map[string]*File
	// matching has the files of each filter, sorted.
	matching [][]*File
	nested   []string
	excluded []string
	// realRoot is the root without links.
	realRoot string
	others   sync.Map // path → *other
	// past is set for a [Base].
	past *past
}

func (s *Source) newDisk(sorted []*File, nested []string) *disk {
	d := &disk{source: s, sorted: sorted, nested: nested, byPath: make(map[string]*File, len(sorted)), matching: make([][]*File, len(s.Filters))}
	d.realRoot, _ = filepath.EvalSymlinks(s.Root) // nothing is within a root that is gone
	for _, f := range sorted {
		d.byPath[f.Path] = f
		for i := range d.matching {
			if f.matches&(1<<i) != 0 {
				d.matching[i] = append(d.matching[i], f)
			}
		}
	}
	return d
}

// Root returns the workspace's folder.
func (s *State) Root() string { return s.source.Root }

// Scanned reports whether the disk has been read. Until then only buffers are listed.
func (s *State) Scanned() bool { return s.scanned }

// NestedRoots returns the folders inside the workspace that are workspaces themselves.
func (s *State) NestedRoots() []string { return s.nested }

// Listed returns a file's buffer, or else what the scan found at its path, or nil.
func (s *State) Listed(path string) *File {
	if f, open := s.buffers[path]; open {
		return f
	}
	return s.byPath[path]
}

// File returns any file, listed or not, or nil if there is none.
func (s *State) File(path string) *File {
	if f, open := s.buffers[path]; open {
		return f
	}
	return s.Saved(path)
}

// Saved is [State.File] without the buffers.
func (s *State) Saved(path string) *File {
	if f := s.byPath[path]; f != nil {
		return f
	}
	return s.otherFile(path, false)
}

// Standing says what a path is to the workspace, whether or not a file is there.
func (s *State) Standing(path string) Standing {
	if f := s.Listed(path); f != nil {
		return f.Standing
	}
	if standing := s.source.standing(path, s.nested); standing == Library || Within(s.Root(), path) {
		return standing
	}
	return Excluded
}

// All returns every listed file, by path. The caller must not change the slice.
func (s *State) All() []*File {
	return s.overlaid(s.sorted, func(*File) bool { return true })
}

// Open returns the files that have a buffer, by path.
func (s *State) Open() []*File { return slices.SortedFunc(maps.Values(s.buffers), byPath) }

// EditedSince returns the buffers whose texts differ from those of an earlier state, and whether nothing else does.
func (s *State) EditedSince(earlier *State) (edited []string, only bool) {
	if s.disk != earlier.disk || len(s.buffers) != len(earlier.buffers) {
		return nil, false
	}
	for path, now := range s.buffers {
		switch before := earlier.buffers[path]; {
		case before == now:
		case before != nil && before.Epoch == now.Epoch && before.Edited == now.Edited && before.matches == now.matches:
			edited = append(edited, path)
		default:
			return nil, false
		}
	}
	return edited, true
}

// overlaid returns sorted files from the disk with the wanted buffers among them.
func (s *State) overlaid(sorted []*File, wanted func(*File) bool) []*File {
	if len(s.buffers) == 0 {
		return sorted
	}
	sorted = slices.Clone(sorted)
	for _, buffer := range s.buffers {
		if i, found := slices.BinarySearchFunc(sorted, buffer, byPath); found {
			sorted[i] = buffer
		} else if wanted(buffer) {
			sorted = slices.Insert(sorted, i, buffer)
		}
	}
	return sorted
}

// Steady reports whether [File.Text] has given only the texts that were hashed:
// a large file is read again, and may have been written since the scan.
func (s *State) Steady() bool {
	return !s.source.hasMoved.Load() && !slices.ContainsFunc(s.sorted, func(f *File) bool { return f.Err == nil && f.size > KeptSize && !f.isOnDisk() })
}

// Relative returns a path as people know it: from the root, with slashes.
func (s *State) Relative(path string) string {
	if relative, err := filepath.Rel(s.Root(), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Paths returns the paths of files.
func Paths(files []*File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// listsBelow reports whether the scan found a file at or below a path, or may have taken it for the marker of a root.
func (d *disk) listsBelow(path string) bool {
	i, _ := slices.BinarySearchFunc(d.sorted, &File{Path: path + string(filepath.Separator)}, byPath)
	isMarker := slices.Contains(d.source.Markers, filepath.Base(path))
	return isMarker || d.byPath[path] != nil || i < len(d.sorted) && Within(path, d.sorted[i].Path)
}
