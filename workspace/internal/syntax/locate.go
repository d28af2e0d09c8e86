package syntax

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Place is where a path leads in the text.
type Place struct {
	// Depth is the number of the path's steps that are written. The other fields
	// are about that prefix.
	Depth int
	// Exact means that the whole path is written.
	Exact bool
	// Key is nil for the root and for a list's item. Parent is nil for the root.
	Key, Value, Parent *Node
	// Via is the first alias on the way, if the nodes are written elsewhere.
	Via *Node
}

// Find follows a path as far as it is written.
func (d *Document) Find(path schema.Path) Place {
	place := Place{Value: d.Root()}
	for _, step := range path {
		next := Place{Depth: place.Depth + 1, Parent: place.Value}
		if place.Value.Anchor != nil {
			next.Via, next.Parent = place.Value, place.Value.Anchor
		}
		switch step := step.(type) {
		case string:
			if entry, via := place.Value.entry(step); entry != nil {
				next.Key, next.Value, next.Via = entry.Key, entry.Value, via
			}
		case int:
			if 0 <= step && step < len(next.Parent.Items) {
				next.Value = next.Parent.Items[step]
			}
		}
		if next.Value == nil {
			return place
		}
		if place.Via != nil {
			next.Via = place.Via
		}
		place = next
	}
	place.Exact = true
	return place
}

// HasAlias reports whether the document may have an alias. It is much cheaper than [Document.IsShared].
func (d *Document) HasAlias() bool { return mayHaveAlias(d.Text) }

// IsShared reports whether what is at a path also stands, through an alias, at another.
func (d *Document) IsShared(path schema.Path) bool {
	place := d.Find(path)
	at := place.Name().Span.Start
	var aliased func(n *Node) bool
	aliased = func(n *Node) bool {
		return n.Anchor != nil && n.Anchor.Span.Start <= at && at < n.Anchor.Span.End ||
			slices.ContainsFunc(n.Items, aliased) ||
			slices.ContainsFunc(n.Entries, func(e Entry) bool { return aliased(e.Value) })
	}
	return place.Via != nil || aliased(d.Root())
}

// Name returns the token that stands for the place as a whole: its key, or
// else how its value starts.
func (p Place) Name() *Node {
	if p.Key != nil {
		return p.Key
	}
	n := p.Value
	for {
		switch {
		case len(n.Entries) > 0:
			return n.Entries[0].Key
		case len(n.Items) > 0:
			n = n.Items[0]
		default:
			return n
		}
	}
}

// Blame returns the span to mark for a problem. token is the scalar that the
// span is all or part of, if the problem is about exactly that text and so may
// be mended by replacing it.
func (d *Document) Blame(p schema.Problem) (span text.Span, token *Node) {
	place := d.Find(p.Path)
	value := place.Value
	switch {
	case place.Via != nil:
		return place.Via.Span, nil
	case !place.Exact && place.Depth == 0:
		if kind := d.Find(schema.Path{"kind"}); kind.Exact {
			place = kind
		}
	case !place.Exact:
	case p.OnKey && place.Key != nil:
		return d.firstLine(place.Key.Span), place.Key
	case value.IsScalar() && !value.IsEmpty() && p.Within != nil:
		if span = d.Inside(value, *p.Within); span.Start == span.End {
			span = d.characterBefore(value, span.End)
		}
		return span, value
	case value.Style == BlockScalar, value.IsEmpty():
	case value.IsScalar():
		return value.Span, value
	case value.Style == Alias, (value.Style == FlowList || value.Style == FlowMapping) && d.firstLine(value.Span) == value.Span:
		return value.Span, nil
	}
	if span = d.firstLine(place.Name().Span); span.Start == span.End {
		span = restOfLine(d.Text, text.LineStart(d.Text, span.Start))
	}
	return span, nil
}

// characterBefore gives width to an empty span, keeping it on the scalar's text.
func (d *Document) characterBefore(n *Node, offset int) text.Span {
	found := d.firstLine(n.Span)
	for i, span := range d.characters(n) {
		if span.End > offset {
			break
		}
		if !isBlank(rune(n.Text[i])) {
			found = span
		}
	}
	return found
}

func (d *Document) firstLine(span text.Span) text.Span {
	span.End = span.Start + text.LineEnd(d.Text[span.Start:span.End], 0)
	return span
}

// A Token is a key or a scalar value, and the path that leads to it.
type Token struct {
	*Node
	Path  schema.Path
	IsKey bool
}

// TokenAt returns the token under a cursor.
func (d *Document) TokenAt(offset int) (Token, bool) {
	var path schema.Path
	for n := d.Root(); !n.IsScalar(); {
		if i := slices.IndexFunc(n.Items, func(item *Node) bool { return item.Span.Touches(offset) }); i >= 0 {
			path, n = append(path, i), n.Items[i]
			continue
		}
		i := slices.IndexFunc(n.Entries, func(e Entry) bool { return e.Key.Span.Touches(offset) || e.Value.Span.Touches(offset) })
		if i < 0 {
			return Token{}, false
		}
		entry := n.Entries[i]
		if path, n = append(path, entry.Name), entry.Value; entry.Key.Span.Touches(offset) {
			return Token{entry.Key, path, true}, true
		}
	}
	place := d.Find(path)
	return Token{place.Value, path, false}, place.Exact && place.Value.IsScalar() && place.Value.Span.Touches(offset)
}
