package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A spanFix is a fix whose edits are still spans in its document.
type spanFix struct {
	Fix
	edits []spanEdit
}

type spanEdit struct {
	span text.Span
	with string
}

func edit(title string, edits ...spanEdit) []spanFix { return []spanFix{{Fix{Title: title}, edits}} }

func insert(offset int, with string) spanEdit {
	return spanEdit{text.Span{Start: offset, End: offset}, with}
}

// fixesFor returns the fixes of a problem, whose path is from the document. token is the scalar that it is about, if any.
func (pl *placer) fixesFor(found *spanFinding, p schema.Problem, token *syntax.Node, item document.Item, all []schema.Problem) []spanFix {
	switch {
	case p.Suggestion != "" && token != nil:
		with := p.Suggestion
		if value, _ := p.Path.Find(pl.Value); p.Within == nil && (p.OnKey || schema.TypeOf(value) == "string") {
			with = syntax.SpellAs(with, token.Style)
		}
		return edit("Change to "+schema.Quote(p.Suggestion), spanEdit{found.span, with})
	case needsQuotes(p, token): // a number or a boolean needs no escapes, and may be a secret
		title := "Quote " + token.Text
		if len(token.Text) > 40 {
			title = "Quote the value"
		}
		return edit(title, insert(found.span.Start, `"`), insert(found.span.End, `"`))
	case p.Code == schema.CodeMissingField && pl.view != nil:
		parent := p.Path.Existing(pl.Value)
		if pl.additions == nil {
			pl.scopes, pl.additions = scope.All(pl.view, pl.format, pl.Value), map[string][]spanFix{}
		}
		if _, known := pl.additions[parent.String()]; !known {
			pl.additions[parent.String()] = pl.addMissing(parent, item, all)
		}
		return pl.additions[parent.String()]
	case p.Code == schema.CodeUnknownKind:
		return []spanFix{{Fix: Fix{Title: fmt.Sprintf("Import the schema of %s from the catalog", schema.Quote(found.Unknown.Kind)), Import: new(found.Unknown)}}}
	}
	return nil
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
		}
	}
	added, ok := pl.insertion(place, names, lacks)
	if !ok {
		return nil
	}
	return edit("Add "+schema.Shorten(strings.Join(names, ", "), 80), added)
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
func (pl *placer) insertion(place syntax.Place, names []string, fields map[string]*schema.Field) (spanEdit, bool) {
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
		return spanEdit{}, false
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
		return spanEdit{}, false
	}
	return insert(at, strings.ReplaceAll(added, "\n", text.LineBreak(pl.Text))), true
}
