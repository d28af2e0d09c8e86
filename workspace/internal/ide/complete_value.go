package ide

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// values offers whole values.
func (c *completer) values() []Completion {
	sc, path := c.scope(), c.field()
	switch {
	case c.Style == syntax.BlockScalar || strings.ContainsAny(c.chunk.Text[c.Token.Start:c.Token.End], "\r\n") || strings.Contains(c.Text, "${"):
		return nil
	case sc.FileFields == nil && path.Equal(schema.Path{"kind"}):
		return c.kinds()
	case sc.FileFields == nil && path.Equal(schema.Path{"apiVersion"}):
		return c.apiVersions()
	}
	return c.allowed(sc.Fields().At(path))
}

// allowed offers a field's words, or else its default and what its enum or type allows.
func (c *completer) allowed(f *schema.Field) []Completion {
	if f != nil && f.Words != nil && f.Values == nil {
		return c.words(f)
	}
	var completions []Completion
	for _, value := range draft.Values(f) {
		completion := c.token(CompletesValue, valueLabel(value), value)
		if value == f.Default {
			completion.Detail = "default"
		}
		if len(f.Enum) == 0 && !f.Is("boolean") {
			if c.Text != "" { // whoever types 80 does not mean the default of 8080
				continue
			}
			completion.Sort = CompletesFreeValue
		}
		completions = append(completions, completion)
	}
	return completions
}

func valueLabel(value any) string { return cmp.Or(fmt.Sprint(value), `""`) }

// insideString offers parts of a string that is in a language of its own.
func (c *completer) insideString() []Completion {
	var offers []schema.Offer
	for _, sc := range c.scopes {
		at := c.Path[len(sc.Root):]
		if complete := sc.Parts().Complete; complete != nil {
			bug.Shield(func() { offers = append(offers, complete(sc.Object, at, c.Offset, withInstances{c.view, c.ctx})...) })
		}
		// Where an outer template has offers, the cursor is in its syntax and not in the field's.
		if f := sc.Fields().At(at); f != nil && f.Complete != nil && len(offers) == 0 {
			bug.Shield(func() { offers = f.Complete(sc.Object, at, c.Offset, c.view) })
		}
	}
	var completions []Completion
	word := c.SpanOf(fieldchain.WordAt(c.Text, c.Offset))
	for _, offer := range usable(offers) {
		completion := Completion{Label: offer.Text, Sort: sortOf(offer, CompletesName), Detail: offer.Detail, Doc: offerDoc(offer)}
		span := c.SpanOf(offer.Replaces)
		// Editors match the replaced text against the item, so an index removes its dot in an edit of its own.
		if strings.HasPrefix(offer.Text, "[") && span.Start < word.Start && c.chunk.Text[span.Start] == '.' {
			completion.Also = []text.Edit{c.replace(text.Span{Start: span.Start, End: word.Start}, "")}
			completion.Filter, span.Start = strings.Trim(offer.Text, `[?"]`), word.Start
		}
		completion.Edit = c.replace(span, c.Lead+c.escape(offer))
		completions = append(completions, completion)
	}
	return completions
}

// escape spells an offer for the inside of the string that the cursor is in.
func (c *completer) escape(offer schema.Offer) string {
	switch whole := offer.Replaces.Start == 0 && offer.Replaces.End >= len(c.Text); {
	case c.Style == syntax.SingleQuoted || c.Style == syntax.DoubleQuoted:
		quoted := c.spell(offer.Text)
		return quoted[1 : len(quoted)-1]
	case c.Style == syntax.Plain && whole && !syntax.ReadsAs(offer.Text, c.Flow):
		return syntax.SpellJSON(offer.Text)
	}
	return offer.Text
}
