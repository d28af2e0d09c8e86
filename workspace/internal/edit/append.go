package edit

import (
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// Append returns the edits that add entries to the mapping at a place, in its style, or nil.
// write gives them as a block whose keys are at a column, with a line break before each.
func (e *Editor) Append(place syntax.Place, write func(column int) string) []Edit {
	if end, isBlock := e.slotIn(place); isBlock {
		return []Edit{Insert(end.offset, strings.ReplaceAll(write(end.column), "\n", e.lineBreak()))}
	}
	mapping := place.Value
	if mapping.Style != syntax.FlowMapping {
		return nil
	}
	object := syntax.SpellJSON(syntax.Parse(syntax.Source{Text: write(0)}).Value)
	added := object[len("{") : len(object)-len("}")]
	if len(mapping.Entries) > 0 {
		added += ", "
	}
	return []Edit{Insert(mapping.Span.Start+strings.Index(e.d.Written[mapping.Span.Start:], "{")+1, added)}
}
