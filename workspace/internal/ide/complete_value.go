package ide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/celrule"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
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

// allowed offers a field's default, and what its enum or type allows.
func (c *completer) allowed(f *schema.Field) []Completion {
	var completions []Completion
	for _, value := range draft.Values(f) {
		label := fmt.Sprint(value)
		if label == "" {
			label = `""`
		}
		completion := c.token(CompletesValue, label, value)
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

// insideString offers parts of a string that is in a language of its own.
func (c *completer) insideString() []Completion {
	offers := celrule.Complete(c.Value, c.Path, c.Offset)
	for _, sc := range c.scopes {
		if complete := sc.Parts().Complete; complete != nil {
			bug.Shield(func() { offers = append(offers, complete(sc.Object, c.Path[len(sc.Root):], c.Offset, c.view)...) })
		}
	}
	var completions []Completion
	for _, offer := range offers {
		completion := Completion{Label: offer.Text, Sort: CompletesName, Detail: offer.Detail}
		completion.Edit = c.replace(c.SpanOf(offer.Replaces), c.Lead+c.escape(offer))
		if offer.Doc != "" {
			completion.Doc = &Doc{Name: offer.Text, Type: offer.Detail, Description: offer.Doc}
		}
		if !strings.ContainsAny(offer.Text, "\r\n") && !slices.ContainsFunc(completions, func(other Completion) bool { return other.Label == offer.Text }) {
			completions = append(completions, completion)
		}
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
