package files

import (
	"encoding/binary"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Current is the state that a revision is about. Only probes may read it: queries use the functions below.
var Current = new(query.Given[*State])

var (
	// Content gives the file at a path, or nil. Only its text and its error are tracked.
	Content = query.DefineProbe("files.content", func(c *query.Ctx, path string) *File {
		f := Current.Get(c).File(path)
		if f != nil && f.Buffer != nil {
			c.RestsOn(path)
		}
		return f
	}, (*File).Stamp)
	// SavedContent is [Content] without the buffers.
	SavedContent = query.DefineProbe("files.saved", func(c *query.Ctx, path string) *File { return Current.Get(c).Saved(path) }, (*File).Stamp)

	// Stat says what is at a path.
	Stat = query.DefineProbe("files.stat", func(c *query.Ctx, path string) Info { return Current.Get(c).Stat(path) },
		func(i Info) uint64 { return query.Stamp(i.Resolved, i.IsDir) })

	// Entries gives the names in a folder, in order, whether the scan lists them or not.
	Entries = query.DefineProbe("files.entries", func(c *query.Ctx, folder string) []string { return Current.Get(c).Entries(folder) }, query.StampOf)

	// StandingOf says what a path is to the workspace.
	StandingOf = query.DefineProbe("files.standing", func(c *query.Ctx, path string) Standing { return Current.Get(c).Standing(path) },
		func(s Standing) uint64 { return uint64(s) })

	// IsListed reports whether a path is open, or was found by the scan.
	IsListed = query.DefineProbe("files.isListed", func(c *query.Ctx, path string) bool { return Current.Get(c).Listed(path) != nil }, query.BoolStamp)

	// Listing gives the paths of all listed files, in order.
	Listing = query.DefineProbe("files.listing", func(c *query.Ctx, _ query.All) []string { return Paths(Current.Get(c).All()) }, query.StampOf)

	// Matching gives the paths of the listed files that pass the filter of a name, in order.
	Matching = query.DefineProbe("files.matching", func(c *query.Ctx, filter string) []string {
		s := Current.Get(c)
		return Paths(s.overlaid(s.matching[s.source.filterIndex(filter)], func(f *File) bool { return f.Matches(filter) }))
	}, query.StampOf)
)

// IsFileAsSpelt gives whether there is a file of exactly that name, also where the disk ignores case.
var IsFileAsSpelt = query.DefineProbe("files.isFileAsSpelt", func(c *query.Ctx, path string) bool {
	s := Current.Get(c)
	info := s.Stat(path)
	return info.Exists() && !info.IsDir && (s.Listed(path) != nil || slices.Contains(s.Entries(filepath.Dir(path)), filepath.Base(path)))
}, query.BoolStamp)

// Stamp changes whenever the file's content or its error does. It is 0 for no file.
func (f *File) Stamp() uint64 {
	switch {
	case f == nil:
		return 0
	case f.Err != nil:
		return query.Stamp(f.Err.Error())
	case f.original != nil:
		return xxhash.Sum64(f.original)
	}
	return binary.LittleEndian.Uint64(f.Hash[:])
}

// Text returns the text at a path.
func Text(c *query.Ctx, path string) (string, error) { return TextOf(c, Content.Get(c, path)) }

// Bytes is [Text] for a tool that decodes files itself: what is not UTF-8 stays as it is. The caller must not change them.
func Bytes(c *query.Ctx, path string) ([]byte, error) {
	f := Content.Get(c, path)
	if f != nil && f.original != nil {
		return f.original, nil
	}
	content, err := TextOf(c, f)
	return []byte(content), err
}

// TextOf returns the text of a file that a probe gave.
func TextOf(c *query.Ctx, f *File) (string, error) {
	if f == nil {
		return "", fs.ErrNotExist
	}
	content, err := f.Text()
	if err != nil && f.Err == nil { // the text that was stamped could not be read again
		c.Volatile()
	}
	return content, err
}

// Root returns the workspace's folder, which is the same in every revision.
func Root(c *query.Ctx) string { return Current.Get(c).Root() }

// Relative returns a path as people know it: from the root, with slashes.
func Relative(c *query.Ctx, path string) string { return Current.Get(c).Relative(path) }

type match struct{ Path, Filter string }

var matches = query.DefineProbe("files.matches", func(c *query.Ctx, m match) bool {
	return Current.Get(c).File(m.Path).Matches(m.Filter)
}, query.BoolStamp)

// Matches reports whether the file at a path passes the filter of a name.
func Matches(c *query.Ctx, path, filter string) bool { return matches.Get(c, match{path, filter}) }

// Below gives the paths of the listed files below a folder, in order.
var Below = query.DefineProbe("files.below", func(c *query.Ctx, folder string) []string {
	s, isBelow := Current.Get(c), func(f *File) bool { return Within(folder, f.Path) }
	start, _ := slices.BinarySearchFunc(s.sorted, &File{Path: strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)}, byPath)
	end := start
	for end < len(s.sorted) && isBelow(s.sorted[end]) {
		end++
	}
	return Paths(s.overlaid(s.sorted[start:end], isBelow))
}, query.StampOf)

// HasExcluded reports whether the settings leave out anything below a folder, so that [Below] lacks it.
var HasExcluded = query.DefineProbe("files.hasExcluded", func(c *query.Ctx, folder string) bool {
	excluded := Current.Get(c).excluded
	return slices.ContainsFunc(excluded, func(path string) bool { return Within(folder, path) || Within(path, folder) })
}, query.BoolStamp)

// Stores returns [Options.Stores], which are the same in every revision.
func Stores(c *query.Ctx) []string { return Current.Get(c).source.Stores }
