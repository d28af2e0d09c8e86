// Package registry finds the templates in a workspace's files, and tracks the look-ups that answers make in them.
//
// Invariants:
//   - Only documents that mention a template's kind are parsed, and nothing is derived until it is looked up.
//   - The same files give the same registry, with one exception: a template that
//     breaks in an unsaved buffer keeps its last good schema.
package registry

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// Contents are the templates that a file holds now, broken or not.
type Contents struct {
	Entries []*schema.Entry
	// Nameless are the templates that do not say, or not readably, what they define.
	Nameless []*Source
	// Faults are the syntax errors that may hide templates, with spans in the file.
	Faults []syntax.Fault
	// damaged means that something in the file may be a template that cannot be read.
	damaged bool
}

// In returns the templates of the file at a path.
func In(c *query.Ctx, path string) Contents {
	if !files.Matches(c, path, filterName) {
		return Contents{}
	}
	return contents.Get(c, version{Path: path})
}

var contents = query.Define("registry.contents", func(c *query.Ctx, v version) (found Contents) {
	f := v.file(c)
	if class := classify.Of.Get(c, v.Path); f == nil || class.Role == classify.Patch || class.Asserted { // a stub of a CRD must not stand in for the real one
		return found
	}
	r, reach := newReader(c, v.Path), classify.ReachOf(c, v.Path)
	for _, d := range outlines.Get(c, v) {
		found.damaged = found.damaged || d.Damaged
		if d.Nameless {
			found.Nameless = append(found.Nameless, &Source{File: f, Start: d.Start, reader: r})
		}
		if d.Fault != nil {
			fault := *d.Fault
			fault.Span = fault.Span.Shift(d.Start)
			found.Faults = append(found.Faults, fault)
		}
		for _, t := range d.Templates {
			source := &Source{File: f, Start: d.Start, Item: t.Item, Name: t.Name, digest: t.Digest, reader: r}
			shared := t.share(c, source.load).Template
			if accepted.Holds(c, templateInFile{v.Path, t.Digest}) {
				shared.Accepted.Store(true)
			}
			found.Entries = append(found.Entries, &schema.Entry{
				Template: shared, Place: filepath.ToSlash(v.Path), Stamp: f.Stamp(),
				Imported: r.isLibrary || r.inChart, Loose: t.Loose, Handle: source, Reach: reach,
			})
		}
	}
	if r.inChart && !v.Saved {
		return withPrinted(c, f, r, found)
	}
	return found
})

// Paths returns the files that may hold templates, in order.
func Paths(c *query.Ctx) []string { return classify.Matching(c, filterName) }

var asWritten = query.Define("registry.asWritten", func(c *query.Ctx, _ query.All) *schema.Registry {
	paths := Paths(c)
	entries := make([][]*schema.Entry, len(paths))
	c.Each(len(paths), func(i int) { entries[i] = contents.Get(c, version{Path: paths[i]}).Entries })
	entries = append(entries, fromPins.Get(c, query.Whole), fromModelines.Get(c, query.Whole))
	return schema.NewRegistry(given.Cluster.Get(c), slices.Concat(entries...))
})

// current is the registry with the last good state of each template that is being edited.
var current = query.Define("registry.current", func(c *query.Ctx, _ query.All) *schema.Registry {
	written := asWritten.Get(c, query.Whole)
	entries, mended := written.Entries(), false
	for _, path := range edited.Get(c, query.Whole) {
		if good := lastGood.Get(c, path).entries; !slices.Equal(good, contents.Get(c, version{Path: path}).Entries) {
			isReplaced := func(e *schema.Entry) bool { return SourceOf(e).File.Path == path }
			entries, mended = append(slices.DeleteFunc(slices.Clone(entries), isReplaced), good...), true
		}
	}
	if !mended {
		return written
	}
	slices.SortStableFunc(entries, func(a, b *schema.Entry) int { return strings.Compare(SourceOf(a).File.Path, SourceOf(b).File.Path) })
	return schema.NewRegistry(written.Cluster, entries)
})

// Whole returns the registry, to a caller that depends on every template.
func Whole(c *query.Ctx) *schema.Registry { return current.Get(c, query.Whole) }

// View returns the registry as a file sees it. A query must pass the view's reads to [Record].
func View(c *query.Ctx, path string) *schema.View {
	return current.Get(c.Untracked(), query.Whole).View(filepath.ToSlash(path))
}

var stillFinds = query.DefineProbe("registry.stillFinds", func(c *query.Ctx, read schema.Read) bool {
	return schema.Reads{Kinds: []schema.Read{read}}.Hold(Whole(c))
}, query.BoolStamp)

// Record makes an answer depend on the kinds that it looked up, and on no others.
func Record(c *query.Ctx, reads schema.Reads) {
	for _, read := range reads.Kinds {
		if !stillFinds.Get(c, read) { // a look-up that ran out of time
			c.Volatile()
		}
	}
}
