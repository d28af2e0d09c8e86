// Package edit changes the structure of a document, and keeps its comments and layout.
//
// Invariants:
//   - Text is copied as it is written, with its placeholders.
//   - An edit is given only if the edited text has been parsed, and reads as was intended.
package edit

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// An Edit replaces a span of a document.
type Edit struct {
	Span text.Span
	With string
}

// Insert returns the edit that adds text at an offset.
func Insert(offset int, with string) Edit { return Edit{text.Span{Start: offset, End: offset}, with} }

// Apply returns a text after some edits, which do not overlap.
func Apply(s string, edits []Edit) string {
	var b strings.Builder
	done := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return a.Span.Start - b.Span.Start }) {
		b.WriteString(s[done:e.Span.Start])
		b.WriteString(e.With)
		done = e.Span.End
	}
	return b.String() + s[done:]
}

// An Editor works out edits to one document. It belongs to one goroutine.
type Editor struct {
	d *document.Document
	// parsed counts the bytes that proving edits has cost.
	parsed int
}

// maxParsed keeps a large document with many faults from taking quadratic time. Its later faults get no edit.
const maxParsed = 2 << 20

// New returns an editor of a document.
func New(d *document.Document) *Editor { return &Editor{d: d} }

func (e *Editor) exhausted() bool { return e.parsed > maxParsed }

// after parses the edited document.
func (e *Editor) after(edits []Edit) *syntax.Document {
	e.parsed += len(e.d.Written)
	return e.d.Rewritten(Apply(e.d.Written, edits))
}

// gives reports whether the edited document has a value, and no more faults than before.
func (e *Editor) gives(edits []Edit, want any) bool {
	edited := e.after(edits)
	return len(edited.Faults) <= len(e.d.Faults) && reflect.DeepEqual(edited.Value, want)
}

// valueWith returns a copy of the document's value, with a mapping at a path. It is nil if something else is in the way.
func (e *Editor) valueWith(at schema.Path) (root any, mapping schema.Object) {
	root = runtime.DeepCopyJSONValue(e.d.Value)
	for depth := range at {
		if schema.Get[any](root, at[:depth+1]...) == nil {
			at[:depth+1].Set(root, schema.Object{})
		}
	}
	return root, schema.Get[schema.Object](root, at...)
}

// step is the indentation of a level that an edit adds.
const step = 2

func (e *Editor) column(offset int) int { return offset - text.LineStart(e.d.Written, offset) }

func (e *Editor) lineBreak() string { return text.LineBreak(e.d.Written) }

// A slot is the end of a block mapping, or of a key without a value: where a new line can add an entry.
type slot struct {
	// offset is at the end of a line.
	offset, column int
}

func (e *Editor) slotIn(place syntax.Place) (slot, bool) {
	switch mapping := place.Value; {
	case mapping.Style == syntax.BlockMapping:
		last := mapping.Entries[len(mapping.Entries)-1]
		return slot{e.endOf(last.Key, last.Value), e.column(mapping.Entries[0].Key.Span.Start)}, true
	case mapping.IsEmpty() && place.Key != nil && place.Parent.Style == syntax.BlockMapping:
		return slot{text.LineEnd(e.d.Written, place.Key.Span.End), e.column(place.Key.Span.Start) + step}, true
	}
	return slot{}, false
}

// open returns the lines that start the mappings on a path below a slot, and the column of the innermost one's keys.
func (s slot) open(path schema.Path) (lines []string, column int) {
	column = s.column
	for _, key := range path {
		lines, column = append(lines, strings.Repeat(" ", column)+syntax.Spell(key)+":"), column+step
	}
	return lines, column
}
