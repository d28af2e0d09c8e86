package ide

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
)

// words offers the strings that a field knows for the cursor's place, less those that its list has already.
func (c *completer) words(f *schema.Field) []Completion {
	sc, at := c.scope(), c.field()
	if sc.Fields().At(at).Is("array") { // the first item has no dash yet
		at = at.Child(0)
	}
	var others []any
	if list := schema.Get[[]any](sc.Object, at.Parent()...); list != nil {
		i, _ := at[len(at)-1].(int)
		others = slices.Concat(list[:i], list[i+1:])
	}
	var completions []Completion
	for _, word := range c.wordsAt(f, at) {
		if slices.Contains(others, any(word.Text)) {
			continue
		}
		completion := c.token(sortOf(word, CompletesValue), valueLabel(word.Text), word.Text)
		completion.Detail, completion.Doc = word.Detail, offerDoc(word)
		if f.Default == word.Text {
			completion.Detail = "default"
			completions = slices.Insert(completions, 0, completion)
		} else {
			completions = append(completions, completion)
		}
	}
	return completions
}

// mapKeys offers the keys that a map has words for, less those that are written.
func (c *completer) mapKeys(f *schema.Field) []Completion {
	present := schema.Get[schema.Object](c.Value, c.Path...)
	var completions []Completion
	for _, word := range c.wordsAt(f, c.field()) {
		if _, written := present[word.Text]; !written {
			completion := c.token(CompletesField, word.Text, word.Text) // not free: a key of one's own ends in a colon, not in Enter
			completion.Detail = f.Values.TypeName()
			c.addValue(&completion, word.Text, f.Values)
			completions = append(completions, completion)
		}
	}
	return completions
}

func (c *completer) wordsAt(f *schema.Field, at schema.Path) (words []schema.Offer) {
	bug.Shield(func() { words = f.Words(c.scope().Object, at, c.view) })
	return usable(words)
}

// usable drops the offers that repeat an earlier one, or would not stay on the cursor's line.
func usable(offers []schema.Offer) []schema.Offer {
	seen := map[string]bool{}
	return slices.DeleteFunc(offers, func(offer schema.Offer) bool {
		repeated := seen[offer.Text]
		seen[offer.Text] = true
		return repeated || strings.ContainsAny(offer.Text, "\r\n")
	})
}

func sortOf(offer schema.Offer, ifClosed CompletionSort) CompletionSort {
	if offer.Free {
		return CompletesFreeValue
	}
	return ifClosed
}

func offerDoc(offer schema.Offer) *Doc {
	if offer.Doc == "" {
		return nil
	}
	return &Doc{Name: offer.Text, Type: offer.Detail, Description: offer.Doc}
}
