// Package files is the one source of files: the disk, with an editor's buffers over it.
//
// A scan lists the files that could hold manifests. Any other path is looked at
// when an answer first asks for it, and from then on is watched like them.
//
// Invariants:
//   - Changes apply in order, and each gives a new [State], whose answers never change.
//   - It never blocks on a special file and never walks into a linked folder, so no workspace can make it hang.
package files

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/internal/filesize"
)

// Options say which files a source has. Paths are absolute.
type Options struct {
	Root string
	// Shallow leaves out subfolders.
	Shallow bool
	// Markers are the names that make a folder the root of a workspace.
	Markers []string
	Exclude Patterns
	// Libraries are the files and folders that only give schemas.
	Libraries []string
	// Stores are folders of fetched content. They stand as libraries, and are read only on demand.
	Stores []string
	// Settings is a file whose changes count even if it is ignored.
	Settings string
	Filters  []Filter
	// Base is a git revision, for [State.Base].
	Base string
}

// A Source is the changing state of the files below one root.
type Source struct {
	Options

	// scanning is held for a whole scan, and guards named.
	scanning sync.Mutex
	named    []string
	// listing is the last walk while the disk is watched. It is guarded by scanning.
	listing *Walker
	watcher atomic.Pointer[Watcher]
	// watched has folders, and followed the paths that matter for the sake of others, such as the targets of links.
	watched, followed sync.Map

	history history
	// records are by fingerprint. hasMoved means that a file which they spared reading has since been found changed.
	records  atomic.Pointer[map[uint64]*record]
	hasMoved atomic.Bool

	mu      sync.Mutex
	current *State
	epochs  int
}

// NewSource returns a source that has not scanned the disk yet.
func NewSource(options Options) *Source {
	s := &Source{Options: options}
	s.current = &State{disk: s.newDisk(nil, nil)}
	return s
}

// State returns the present state.
func (s *Source) State() *State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Edit lays a buffer's text over a file, opening it if need be.
func (s *Source) Edit(path, content string, version int32) {
	s.setBuffer(path, func(previous *File) *File {
		buffer := &Buffer{Version: version, Edited: true, Epoch: s.newEpoch()}
		if previous != nil {
			buffer.Epoch = previous.Epoch
		}
		return s.openFile(path, content, buffer, previous)
	})
}

// Save notes that a buffer was written.
func (s *Source) Save(path string) {
	s.setBuffer(path, func(previous *File) *File {
		if previous == nil {
			return nil
		}
		return s.openFile(path, previous.content, &Buffer{Version: previous.Version, Epoch: s.newEpoch()}, previous)
	})
}

// Close drops a buffer, so that the disk counts again.
func (s *Source) Close(path string) { s.setBuffer(path, func(*File) *File { return nil }) }

func (s *Source) filterIndex(name string) int {
	return slices.IndexFunc(s.Filters, func(f Filter) bool { return f.Name == name })
}

func (s *Source) newEpoch() int {
	s.epochs++
	return s.epochs
}

func (s *Source) openFile(path, content string, buffer *Buffer, previous *File) *File {
	f := &File{Path: path, Standing: s.standing(path, nil), Buffer: buffer}
	if len(content) > filesize.Max {
		f.Err = ErrTooLarge
	}
	f.setContent(content, s)
	if previous != nil {
		f.matches |= previous.matches
	}
	return f
}

func (s *Source) setBuffer(path string, change func(previous *File) *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	buffers := map[string]*File{}
	maps.Copy(buffers, s.current.buffers)
	if f := change(buffers[path]); f != nil {
		buffers[path] = f
	} else {
		delete(buffers, path)
	}
	s.current = &State{s.current.disk, buffers}
}

func (s *Source) standing(path string, nested []string) Standing {
	holds := func(folder string) bool { return Within(folder, path) }
	// A library that holds the whole workspace, as a folder of policies may, does not keep it from being checked.
	isLibrary := func(folder string) bool { return holds(folder) && (!Within(folder, s.Root) || !holds(s.Root)) }
	switch {
	case slices.ContainsFunc(s.Libraries, isLibrary), slices.ContainsFunc(s.Stores, holds):
		return Library
	case s.excludes(path):
		return Excluded
	case slices.ContainsFunc(nested, holds):
		return Nested
	}
	return Member
}

func (s *Source) excludes(path string) bool {
	if len(s.Exclude) == 0 {
		return false
	}
	names, inside := Names(s.Root, path)
	return inside && s.Exclude.Match(names, false)
}
