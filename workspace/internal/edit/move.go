package edit

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// Move returns the edits that take an entry of a block mapping to another path, with its value
// and comments, or nil. If indentation alone cannot do that, the edits hold a copy of its text.
func (e *Editor) Move(from, to schema.Path) (edits []Edit, copies bool) {
	if e.exhausted() {
		return nil, false
	}
	s, source, home := e.d.Written, e.d.Find(from), e.d.Find(to.Parent())
	if !source.Exact || source.Key == nil || source.Via != nil || home.Via != nil || source.Parent.Style != syntax.BlockMapping {
		return nil, false
	}
	key := lineAt(s, source.Key.Span.Start)
	target, ok := e.slotIn(home)
	if startsLine := key.Start+key.indent == source.Key.Span.Start; !ok || !startsLine {
		return nil, false
	}
	lines := text.Span{Start: e.startOf(key), End: e.endOf(source.Key, source.Value)}
	parents, column := target.open(to.Parent()[home.Depth:])
	opening := strings.Join(append(parents, ""), e.lineBreak())
	want := e.moved(from, to)

	edits = shift(s, lines, column-key.indent)
	if len(edits) > 0 {
		edits[0].With = opening + edits[0].With
	}
	if e.gives(edits, want) {
		return edits, false
	}

	if from.HasPrefix(to.Parent()...) { // it stays next to what it leaves
		left := e.d.Find(from[:len(to)])
		target.offset = e.endOf(left.Key, left.Value)
	}
	if lines.Touches(target.offset) {
		return nil, false
	}
	entry := s[lines.Start:lines.End]
	entry = Apply(entry, shift(entry, text.Span{End: len(entry)}, column-key.indent))
	edits = []Edit{{Span: withLineBreak(s, lines)}, Insert(target.offset, e.lineBreak()+opening+entry)}
	if !e.gives(edits, want) {
		return nil, false
	}
	return edits, true
}

// withLineBreak adds to some lines the break after them, or at the end of the text the one before.
func withLineBreak(s string, lines text.Span) text.Span {
	if lines.End < len(s) {
		return text.Span{Start: lines.Start, End: nextLine(s, lines.End)}
	}
	return text.Span{Start: len(strings.TrimSuffix(strings.TrimSuffix(s[:lines.Start], "\n"), "\r")), End: lines.End}
}

// moved returns the value that the document has after a move.
func (e *Editor) moved(from, to schema.Path) any {
	root, home := e.valueWith(to.Parent())
	source := schema.Get[schema.Object](root, from.Parent()...)
	if home != nil {
		home[to.Key()] = source[from.Key()]
	}
	if delete(source, from.Key()); len(source) == 0 {
		from.Parent().Set(root, nil)
	}
	return root
}
