package edit

import (
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// Append returns the edits that add entries to the mapping at a path, in its style, or nil.
// write gives them as a block whose keys are at a column, with a line break before each.
func (e *Editor) Append(at schema.Path, write func(column int) string) (edits []Edit) {
	if e.exhausted() {
		return nil
	}
	place, entries := e.d.Find(at), schema.Get[schema.Object](syntax.Parse(syntax.Source{Text: write(0)}).Value)
	want, mapping := e.valueWith(at)
	if mapping == nil || len(entries) == 0 {
		return nil
	}
	if end, isBlock := e.slotIn(place); isBlock {
		edits = []Edit{Insert(end.offset, strings.ReplaceAll(write(end.column), "\n", e.lineBreak()))}
	} else {
		object := syntax.SpellJSON(entries)
		edits = e.add(place, nil, []string{object[len("{") : len(object)-len("}")]})
	}
	if maps.Copy(mapping, entries); !e.gives(edits, want) {
		return nil
	}
	return edits
}
