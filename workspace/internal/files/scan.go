package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/filemode"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
)

// Include makes later scans list files and folders that they would skip, such
// as git-ignored ones. Excluded paths stay excluded.
func (s *Source) Include(paths ...string) {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	s.named, s.listing = append(s.named, paths...), nil
}

// Scan brings the state up to date with the disk, and reports whether that
// changed it. It reads the touched files, and those whose size or times differ.
func (s *Source) Scan(ctx context.Context, touched ...string) (changed bool) {
	return s.scan(ctx, touched, false)
}

// scan looks at only the touched paths and at symbolic links, if those paths are all that has changed.
func (s *Source) scan(ctx context.Context, touched []string, areAll bool) (changed bool) {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	old := s.State().disk
	var stale *area
	if areAll && s.listing != nil {
		stale = s.areaOf(touched)
	}
	changesListing := func(path string) bool {
		info, err := os.Lstat(path)
		return old.byPath[path] == nil || err != nil || !filemode.IsRegular(info)
	}
	walker := s.listing
	if stale == nil || slices.ContainsFunc(touched, changesListing) {
		walker = s.list(ctx, stale)
	}
	if s.listing = walker; ctx.Err() != nil || s.watcher.Load() == nil {
		s.listing = nil
	}
	suspect := make(map[string]bool, len(touched))
	for _, path := range touched {
		suspect[path] = true
	}
	found := make([]*File, len(walker.Files))
	parallel.For(ctx, len(found), func(i int) {
		path := walker.Files[i]
		if known := old.byPath[path]; known != nil && !known.isLink && !stale.holds(path) {
			found[i] = known
		} else if standing := s.standing(path, walker.Nested); standing != Excluded {
			found[i] = s.readFile(path, standing, old.byPath[path], suspect[path])
		}
	})
	for folder, err := range walker.Unreadable {
		found = append(found, &File{Path: folder, Err: err, Standing: s.standing(folder, walker.Nested)})
	}
	found = slices.DeleteFunc(found, func(f *File) bool { return f == nil })
	slices.SortFunc(found, byPath)

	next := s.newDisk(found, walker.Nested)
	next.scanned, next.excluded = true, walker.Excluded
	changed = next.inheritOthers(old, suspect) || !old.scanned || !slices.EqualFunc(found, old.sorted, sameState) || !slices.Equal(next.nested, old.nested) || !slices.Equal(next.excluded, old.excluded)
	if !changed || ctx.Err() != nil {
		return false
	}
	state := &State{disk: next}
	state.Saved(s.Settings)
	s.mu.Lock()
	defer s.mu.Unlock()
	state.buffers, s.current = s.current.buffers, state
	return true
}

// readFile returns a file's state, which is old if nothing changed and nil if it is gone.
func (s *Source) readFile(path string, standing Standing, old *File, suspect bool) *File {
	info, err := os.Lstat(path)
	isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
	if isLink {
		s.followLinks(path)
		info, err = os.Stat(path)
	}
	if isEditorLock := strings.HasPrefix(filepath.Base(path), ".#"); isLink && errors.Is(err, fs.ErrNotExist) && !isEditorLock {
		err = errDangling
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil
	}
	if err != nil {
		return &File{Path: path, Standing: standing, isLink: isLink, Err: cause(err)}
	}
	same := old != nil && old.Standing == standing && old.isLink == isLink && old.isAs(info)
	if same && !suspect && !isLink { // an event names a link's target, never the link
		return old
	}
	f := &File{Path: path, Standing: standing, isLink: isLink, size: info.Size(), written: writtenAt(info)}
	if f.fingerprint = fingerprintOf(path, standing, info); old == nil && s.recognize(f) {
		return f
	}
	content, err := readKnown(path, info)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f.Err, f.original = err, content.original
	f.setContent(content.text, s)
	if same && f.Err == nil && f.Stamp() == old.Stamp() {
		return old
	}
	return f
}
