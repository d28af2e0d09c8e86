package edit

import (
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// Merge returns the edits that give the mapping at one path all the entries of that at another, or nil. Its other entries stay.
func (e *Editor) Merge(from, to schema.Path) (edits []Edit) {
	if e.exhausted() {
		return nil
	}
	entries, target := schema.Get[schema.Object](e.d.Value, from...), e.d.Find(to)
	want, merged := e.valueWith(to)
	if merged == nil || target.Via != nil {
		return nil
	}
	var added []string
	for _, name := range schema.SortedKeys(entries) {
		source, present := e.d.Find(from.Child(name)), e.d.Find(to.Child(name))
		switch value, isText := entries[name].(string); {
		case !isText || !source.Exact:
			return nil
		case !present.Exact:
			added = append(added, e.written(source.Key)+": "+e.written(source.Value))
		case present.Value.IsEmpty():
			colon := present.Key.Span.End + strings.Index(e.d.Written[present.Key.Span.End:], ":")
			edits = append(edits, Insert(colon+1, " "+e.written(source.Value)))
		case merged[name] != value:
			edits = append(edits, Edit{present.Value.Span, e.written(source.Value)})
		}
	}
	edits = append(edits, e.add(target, to[target.Depth:], added)...)
	if maps.Copy(merged, entries); len(edits) == 0 || !e.gives(edits, want) {
		return nil
	}
	return edits
}

func (e *Editor) written(n *syntax.Node) string { return e.d.Written[n.Span.Start:n.Span.End] }

// add writes entries of one line each into the mapping at a path below a place, in the style of that place.
func (e *Editor) add(place syntax.Place, below schema.Path, entries []string) []Edit {
	if len(entries) == 0 {
		return nil
	}
	if end, isBlock := e.slotIn(place); isBlock {
		lines, column := end.open(below)
		for _, entry := range entries {
			lines = append(lines, strings.Repeat(" ", column)+entry)
		}
		return []Edit{Insert(end.offset, e.lineBreak()+strings.Join(lines, e.lineBreak()))}
	}
	mapping, added := place.Value, strings.Join(entries, ", ")
	if mapping.Style != syntax.FlowMapping {
		return nil
	}
	for _, key := range slices.Backward(below) {
		added = syntax.SpellJSON(key) + ": {" + added + "}"
	}
	if len(mapping.Entries) == 0 {
		return []Edit{Insert(mapping.Span.End-len("}"), added)}
	}
	return []Edit{Insert(mapping.Entries[0].Key.Span.Start, added+", ")}
}
