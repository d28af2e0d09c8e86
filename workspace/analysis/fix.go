package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Fix mends a finding, and keeps comments and layout.
type Fix struct {
	Title string
	// Code and Range are those of the finding.
	Code  schema.Code
	Range text.Range
	Edits []text.Edit
	// Import is set, in place of Edits, for a kind whose schema could be imported.
	Import *schema.GVK
}

// Fixes returns the fixes for the findings on the lines of a span.
func Fixes(s *workspace.Snapshot, f *workspace.File, asked text.Span) []Fix {
	content, _ := f.Text() // an unreadable file has no places
	asked = text.Span{Start: text.LineStart(content, asked.Start), End: text.LineEnd(content, asked.End)}
	overlaps := func(span text.Span) bool { return span.Start <= asked.End && asked.Start <= span.End }
	situation := contextOf(s, f)
	if situation.Silent || f.Standing != workspace.Member {
		return nil
	}
	var fixes []Fix
	for _, p := range pagesOf(s, f, func(c syntax.Chunk) bool { return overlaps(text.Span{End: len(c.Text)}.Shift(c.Start)) }) {
		if !role.IsManifest(p.Value) {
			continue
		}
		for _, item := range role.Items(p.Value) {
			problems := schema.Below(item.Path, judge(s, f.Path, situation, item.Value).problems)
			for _, problem := range problems {
				span, token := p.Blame(problem)
				if !overlaps(span.Shift(p.start)) {
					continue
				}
				fix := p.fixFor(problem, problems, span, token)
				fix.Code, fix.Range = problem.Code, p.rangeOf(span)
				if fix.Title != "" && !slices.ContainsFunc(fixes, func(other Fix) bool { return other.Title == fix.Title && other.Range == fix.Range }) {
					fixes = append(fixes, fix)
				}
			}
		}
	}
	return fixes
}

// fixFor returns a fix without a title if there is none.
func (p page) fixFor(problem schema.Problem, all []schema.Problem, span text.Span, token *syntax.Node) Fix {
	replace := func(title, with string) Fix {
		return Fix{Title: title, Edits: []text.Edit{{Range: p.rangeOf(span), NewText: with}}}
	}
	switch {
	case problem.Suggestion != "" && token != nil:
		with := problem.Suggestion
		if value, _ := problem.Path.Find(p.Value); problem.Within == nil && (problem.OnKey || schema.TypeOf(value) == "string") {
			with = syntax.SpellAs(with, token.Style)
		}
		return replace("Change to "+schema.Quote(problem.Suggestion), with)
	case needsQuotes(problem, token):
		return replace("Quote "+schema.Shorten(token.Text, 40), syntax.SpellJSON(token.Text))
	case problem.Code == schema.CodeMissingField:
		return p.addMissing(problem.Path.Existing(p.Value), all)
	case problem.Code == schema.CodeUnknownKind:
		holder, _ := problem.Path.Parent().Find(p.Value)
		gvk := schema.GVKOf(holder)
		return Fix{Title: fmt.Sprintf("Import the schema of %s from the catalog", schema.Quote(gvk.Kind)), Import: &gvk}
	}
	return Fix{}
}

// addMissing writes all the required fields that one mapping lacks.
func (p page) addMissing(parent schema.Path, all []schema.Problem) Fix {
	place, scopes := p.Find(parent), enclosing(p.scopes(), parent)
	if place.Via != nil || len(scopes) == 0 {
		return Fix{}
	}
	sc := scopes[len(scopes)-1]
	var names []string
	lacks := map[string]*schema.Field{}
	for _, problem := range all {
		if rest := problem.Path; problem.Code == schema.CodeMissingField && len(rest) > len(parent) && rest.Existing(p.Value).Equal(parent) {
			name := rest[:len(parent)+1].Key()
			if name != "" && lacks[name] == nil {
				names = append(names, name)
				lacks[name] = requiring(sc.fields().At(rest[len(sc.root):len(parent)+1]), rest[len(parent)+1:])
			}
		}
	}
	edit, ok := p.insertion(place, names, lacks)
	if !ok || len(names) == 0 {
		return Fix{}
	}
	return Fix{Title: "Add " + schema.Shorten(strings.Join(names, ", "), 80), Edits: []text.Edit{edit}}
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
func (p page) insertion(place syntax.Place, names []string, fields map[string]*schema.Field) (text.Edit, bool) {
	column := func(n *syntax.Node) int { return n.Span.Start - text.LineStart(p.Text, n.Span.Start) }
	write := func(indent int) string {
		var d draft
		for _, name := range names {
			d.newLine(indent)
			d.entry(name, fields[name], indent, 1)
		}
		return d.plain.String()
	}
	var at int
	var added string
	switch mapping := place.Value; {
	case mapping.Style == syntax.BlockMapping:
		at, added = text.LineEnd(p.Text, mapping.Span.End), write(column(mapping.Entries[0].Key))
	case mapping.IsEmpty() && place.Key != nil:
		at, added = text.LineEnd(p.Text, place.Key.Span.End), write(column(place.Key)+2)
	case mapping.Style == syntax.FlowMapping:
		at = mapping.Span.Start + strings.Index(p.Text[mapping.Span.Start:], "{") + 1
		object := syntax.SpellJSON(syntax.Parse(syntax.Source{Text: write(0)}).Value)
		if added = strings.Trim(object[:len(object)-1], "{"); len(mapping.Entries) > 0 {
			added += ", "
		}
	default:
		return text.Edit{}, false
	}
	return text.Edit{Range: p.rangeOf(text.Span{Start: at, End: at}), NewText: strings.ReplaceAll(added, "\n", text.LineBreak(p.Text))}, true
}
