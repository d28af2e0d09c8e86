package diagnose

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// considerMapAbove adds to the problem of an unknown key that it may have slipped out of the map
// above it, such as labels. Such a map takes any key, so only the order of the text can tell.
func (pl *placer) considerMapAbove(p schema.Problem) schema.Problem {
	if p.Code != schema.CodeUnknownField || !p.OnKey {
		return p
	}
	above, ok := pl.mapAbove(p.Path)
	if !ok {
		return p
	}
	isEmpty := schema.Get[any](pl.Value, above...) == nil
	switch {
	case p.Suggestion != "":
		p.Certain = p.Certain && !isEmpty
		return p
	case p.Homes == nil:
		p.Message += "; it may belong under " + above.String()
	default:
		p.Message += ", or under " + above.String()
	}
	home := []schema.Path{above.Child(p.Path.Key())}
	if isEmpty {
		p.Homes = slices.Concat(home, p.Homes)
	} else {
		p.Homes = slices.Concat(p.Homes, home)
	}
	p.Certain = false
	return p
}

// mapAbove returns the last known field before a key, if that is a map which could hold the key's entry.
func (pl *placer) mapAbove(key schema.Path) (schema.Path, bool) {
	place := pl.Find(key)
	sc, ok := pl.scopeOf(key.Parent())
	if !ok || !place.Exact || place.Key == nil || place.Parent.Style != syntax.BlockMapping || len(place.Parent.Entries) > MaxFindings {
		return nil, false
	}
	parent := sc.Fields().At(key.Parent()[len(sc.Root):])
	for _, entry := range slices.Backward(place.Parent.Entries) {
		field := parent.Child(entry.Name)
		if field == nil || entry.Key.Span.Start >= place.Key.Span.Start {
			continue
		}
		above := key.Parent().Child(entry.Name)
		_, taken := above.Child(key.Key()).Find(pl.Value)
		return above, !taken && takesEntry(field, schema.Get[any](pl.Value, key...))
	}
	return nil, false
}

// takesEntry reports whether f is a map whose entries are like a value, but for quotes.
func takesEntry(f *schema.Field, value any) bool {
	if f.Values == nil || value == nil {
		return false
	}
	typ := schema.TypeOf(value)
	return f.Values.Fits(value) || f.Values.Is("string") && typ != "object" && typ != "array"
}
