package files

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// An area is some paths and all that is below them. The nil area is the whole disk.
type area struct {
	tops map[string]bool
	// above are the folders on the way to them.
	above map[string]bool
}

func (a *area) add(path string) {
	a.tops[path] = true
	for folder := range FoldersAbove(path) {
		a.above[folder] = true
	}
}

func (a *area) holds(path string) bool {
	if a == nil {
		return true
	}
	for !a.tops[path] {
		folder, name := Split(path)
		if name == "" {
			return false
		}
		path = folder
	}
	return true
}

// meets reports whether a path is in the area, or on the way to it.
func (a *area) meets(path string) bool { return a.holds(path) || a.above[path] }

// areaOf returns where the last listing may be out of date, once some paths have changed. That is nil if it may be anywhere.
func (s *Source) areaOf(touched []string) *area {
	for path, stamp := range s.listing.Consulted { // the user's global git config and ignore file are not watched
		if slices.Contains(touched, path) || stamp != stampAt(path) {
			return nil
		}
	}
	a, realRoot := &area{map[string]bool{}, map[string]bool{}}, realPath(s.Root)
	// A folder that has two names through a link tells of its changes under only one of them.
	hasTwoNames := func(path string) bool {
		if names, inside := Names(s.Root, path); inside {
			return realPath(path) != filepath.Join(realRoot, filepath.Join(names...))
		}
		return realPath(path) != path || Within(realRoot, path)
	}
	for _, path := range touched {
		folder, name := Split(path)
		switch isChecked := a.above[folder]; {
		case !isChecked && hasTwoNames(folder):
			return nil
		case name == ignoreFileName, name == gitName, slices.Contains(s.Markers, name):
			a.add(folder)
		default:
			a.add(path)
		}
	}
	for _, path := range slices.Concat(s.named, s.Libraries) {
		if _, err := os.Stat(path); err != nil || hasTwoNames(path) { // a link on the way may have broken
			a.add(path)
		}
	}
	return a
}

// list finds the paths of the members and of the libraries in an area. Those elsewhere are as in the last listing.
func (s *Source) list(ctx context.Context, in *area) *Walker {
	walker := &Walker{Root: s.Root, Exclude: s.Exclude, Markers: s.Markers, Filters: s.Filters, Enter: s.watch, only: in}
	walker.Walk(ctx, s.Root, !s.Shallow)
	for _, path := range s.named {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			walker.Files = append(walker.Files, path)
		} else if path != s.Root { // the walk above may have passed over it, or over all that it holds
			walker.Walk(ctx, path, true)
		}
	}
	for _, path := range s.Libraries {
		s.follow(path)
		library := Walker{Root: path, Enter: s.watch, only: in}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			library.Walk(ctx, path, true)
		} else if err == nil {
			library.Files = []string{path}
		}
		walker.Files = append(walker.Files, library.Files...)
		walker.keepConsulted(&library)
	}
	for path := range walker.Consulted {
		if belongsToRepository(path) {
			s.follow(path)
		}
	}
	if in != nil {
		walker.keepOutside(in, s.listing)
	}
	for _, paths := range []*[]string{&walker.Files, &walker.Nested, &walker.Excluded} {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	return walker
}

// keepOutside adds what an earlier walk has found outside an area.
func (w *Walker) keepOutside(a *area, earlier *Walker) {
	outside := func(paths []string) []string { return slices.DeleteFunc(slices.Clone(paths), a.holds) }
	w.Files = append(outside(earlier.Files), w.Files...)
	w.Nested = append(outside(earlier.Nested), w.Nested...)
	w.Excluded = append(outside(earlier.Excluded), w.Excluded...)
	for path, err := range earlier.Unreadable {
		if !a.meets(path) {
			w.addUnreadable(path, err)
		}
	}
	w.keepConsulted(earlier)
}

func (w *Walker) keepConsulted(other *Walker) {
	for path, stamp := range other.Consulted {
		w.addConsulted(path, stamp)
	}
}
