package diagnose

import (
	"cmp"
	"fmt"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/edit"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// maxChoices is the most fixes that one finding offers to choose from.
const maxChoices = 10

// A spanFix is a fix whose edits are still spans in its document.
type spanFix struct {
	Fix
	edits []edit.Edit
}

func onlyFix(title string, edits ...edit.Edit) []spanFix {
	if len(edits) == 0 {
		return nil
	}
	return []spanFix{{Fix{Title: title, Preferred: true}, edits}}
}

// fixesFor returns the fixes of a problem, whose path is from the document. token is the scalar that it is about, if any.
func (pl *placer) fixesFor(found *spanFinding, p schema.Problem, token *syntax.Node, item document.Item, all []schema.Problem) (fixes []spanFix) {
	certain := p.Certain
	switch {
	case token != nil && (p.Suggestion != "" || p.Allowed != nil):
		fixes = pl.replacements(found.span, p, token)
	case needsQuotes(p, token):
		shown := token.Text
		if len(shown) > 40 || pl.mayHoldSecret() {
			shown = ""
		}
		fixes = quote(found.span, shown)
		certain = p.Expected == "string" && schema.Get[any](pl.Value, p.Path...) != nil // null may mean "none"
	case p.Homes != nil:
		fixes = pl.moves(p)
	case p.Selector != nil:
		fixes = onlyFix("Use the selector's labels", pl.editor.Merge(p.Selector, p.Path)...)
	case p.Code == schema.CodeMissingField:
		fixes = pl.additionsTo(p.Path.Existing(pl.Value), item, all)
	case p.Code == schema.CodeUnknownKind:
		title := fmt.Sprintf("Import the schema of %s from the catalog", schema.Quote(found.Unknown.Kind))
		fixes = []spanFix{{Fix: Fix{Title: title, Import: new(found.Unknown)}}}
	}
	if certain && len(fixes) > 0 && pl.mayChangeUnasked(p, item, all) {
		fixes[0].Certain = fixes[0].Preferred
	}
	return fixes
}

// replacements returns a fix for a problem's suggestion, and one for each of a few allowed values.
func (pl *placer) replacements(span text.Span, p schema.Problem, token *syntax.Node) (fixes []spanFix) {
	change := func(to any, with string, preferred bool) {
		fixes = append(fixes, spanFix{Fix{Title: "Change to " + schema.Quote(to), Preferred: preferred}, []edit.Edit{{Span: span, With: with}}})
	}
	if with := p.Suggestion; with != "" {
		if value, _ := p.Path.Find(pl.Value); p.Within == nil && (p.OnKey || schema.TypeOf(value) == "string") {
			with = syntax.SpellAs(with, token.Style)
		}
		change(p.Suggestion, with, true)
	}
	if len(p.Allowed) > maxChoices {
		return fixes
	}
	for _, value := range p.Allowed {
		with := syntax.Spell(value)
		switch s, isString := value.(string); {
		case value == nil, value == "", value == p.Suggestion:
			continue
		case p.Within != nil && isString && with != s: // its quotes would be inside another string
			continue
		case p.Within == nil && isString:
			with = syntax.SpellAs(s, token.Style)
		}
		change(value, with, len(p.Allowed) == 1)
	}
	return fixes
}

// quote copies nothing: a number or a boolean needs no escapes, and may be a secret.
func quote(span text.Span, shown string) []spanFix {
	return onlyFix("Quote "+cmp.Or(shown, "the value"), edit.Insert(span.Start, `"`), edit.Insert(span.End, `"`))
}

// moves returns a fix for each place where a misplaced entry may belong.
func (pl *placer) moves(p schema.Problem) (fixes []spanFix) {
	for _, home := range p.Homes[:min(len(p.Homes), maxChoices)] {
		edits, copies := pl.editor.Move(p.Path, home)
		if edits == nil || copies && pl.mayHoldSecret() { // fixes are sent to editors, and saved in the cache
			continue
		}
		place := "the top"
		if len(home) > 1 {
			place = home.Parent().String()
		}
		title := fmt.Sprintf("Move %s to %s", schema.Quote(home.Key()), place)
		fixes = append(fixes, spanFix{Fix{Title: title, Preferred: len(p.Homes) == 1, Moves: true}, edits})
	}
	return fixes
}

// alignments returns the fixes for a key whose indentation keeps the document from parsing.
func (pl *placer) alignments(fault syntax.Fault) (fixes []spanFix) {
	if fault.Code != schema.CodeSyntax {
		return nil
	}
	found := pl.editor.Alignments(fault.Span.Start)
	for _, a := range found {
		fixes = append(fixes, spanFix{Fix{Title: "Line up with " + schema.Quote(a.With), Preferred: len(found) == 1, Moves: true}, a.Edits})
	}
	return fixes
}
