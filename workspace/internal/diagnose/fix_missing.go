package diagnose

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/edit"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// additionsTo returns the fix that all the missing fields of one mapping share.
func (pl *placer) additionsTo(parent schema.Path, item document.Item, all []schema.Problem) []spanFix {
	if pl.additions == nil {
		pl.scopes, pl.additions = scope.All(pl.view, pl.format, pl.Value), map[string][]spanFix{}
	}
	if _, known := pl.additions[parent.String()]; !known {
		pl.additions[parent.String()] = pl.addMissing(parent, item, all)
	}
	return pl.additions[parent.String()]
}

// addMissing writes all the required fields that one mapping of an item lacks.
func (pl *placer) addMissing(parent schema.Path, item document.Item, all []schema.Problem) []spanFix {
	place, scopes := pl.Find(parent), scope.Enclosing(pl.scopes, parent)
	if place.Via != nil || len(scopes) == 0 || len(parent) < len(item.Path) {
		return nil
	}
	sc, inItem := scopes[len(scopes)-1], parent[len(item.Path):]
	var names []string
	lacks := map[string]*schema.Field{}
	for _, p := range all {
		if p.Code != schema.CodeMissingField || len(p.Path) <= len(inItem) || !p.Path.HasPrefix(inItem...) {
			continue
		}
		missing := item.Path.Child(p.Path...)
		if name := missing[:len(parent)+1].Key(); name != "" && lacks[name] == nil && missing.Existing(pl.Value).Equal(parent) {
			names = append(names, name)
			lacks[name] = requiring(sc.Fields().At(missing[len(sc.Root):len(parent)+1]), missing[len(parent)+1:])
			if len(missing) == len(parent)+1 && p.Allowed != nil { // a Job takes fewer restart policies than a pod
				lacks[name].Enum, lacks[name].Default = p.Allowed, nil
			}
		}
	}
	added, ok := pl.insertion(place, names, lacks)
	if !ok {
		return nil
	}
	return onlyFix("Add "+schema.Shorten(strings.Join(names, ", "), 80), added)
}

// requiring returns a field that also requires the first step of a path below it.
func requiring(f *schema.Field, below schema.Path) *schema.Field {
	copied := schema.Field{}
	if f != nil {
		copied = *f
	}
	if len(below) > 0 && below[:1].Key() != "" {
		copied.Required = append(slices.Clip(copied.Required), below[:1].Key())
	}
	return &copied
}

// insertion returns the edit that adds entries to a mapping, in its style.
func (pl *placer) insertion(place syntax.Place, names []string, fields map[string]*schema.Field) (edit.Edit, bool) {
	column := func(n *syntax.Node) int { return n.Span.Start - text.LineStart(pl.Text, n.Span.Start) }
	write := func(indent int) string {
		var d draft.Draft
		for _, name := range names {
			d.NewLine(indent)
			d.Entry(name, fields[name], indent)
		}
		return d.Plain()
	}
	var at int
	var added string
	switch mapping := place.Value; {
	case len(names) == 0:
		return edit.Edit{}, false
	case mapping.Style == syntax.BlockMapping:
		at, added = text.LineEnd(pl.Text, mapping.Span.End), write(column(mapping.Entries[0].Key))
	case mapping.IsEmpty() && place.Key != nil:
		at, added = text.LineEnd(pl.Text, place.Key.Span.End), write(column(place.Key)+2)
	case mapping.Style == syntax.FlowMapping:
		at = mapping.Span.Start + strings.Index(pl.Text[mapping.Span.Start:], "{") + 1
		object := syntax.SpellJSON(syntax.Parse(syntax.Source{Text: write(0)}).Value)
		if added = strings.Trim(object[:len(object)-1], "{"); len(mapping.Entries) > 0 {
			added += ", "
		}
	default:
		return edit.Edit{}, false
	}
	return edit.Insert(at, strings.ReplaceAll(added, "\n", text.LineBreak(pl.Text))), true
}
