package ide

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// skeletons offers a whole new object of each kind.
func (c *completer) skeletons(q *query.Ctx) []Completion {
	typed := strings.ToLower(c.Text[:c.Offset])
	// A skeleton needs its template derived, so leave out those that the editor would hide anyway.
	listings := slices.DeleteFunc(preferred(c.view.Listings(), nil), func(l schema.Listing) bool {
		return !isSubsequence(typed, strings.ToLower(l.Kind))
	})
	kinds := make([]*schema.Kind, len(listings))
	q.Each(len(listings), func(i int) { kinds[i] = scope.FirstChoice(c.view.Fork(), listings[i].GVK).Kind })
	var completions []Completion
	for i, kind := range kinds {
		if kind == nil {
			continue
		}
		completion := kindCompletion(listings[i])
		completion.Doc = &Doc{Name: kind.Kind, Type: completion.Detail, Description: kind.Fields().Description, Deprecated: kind.Deprecated}
		plain, snippet := c.draft(), c.draft()
		plain.Skeleton(kind, len(c.lineSoFar()+c.Lead))
		snippet.Skeleton(kind, c.hang())
		completion.Edit, completion.Snippet = c.replace(c.Token, c.Lead+plain.Plain()), c.Lead+snippet.Snippet()
		completions = append(completions, completion)
	}
	return completions
}

func isSubsequence(letters, word string) bool {
	for _, letter := range letters {
		var found bool
		if _, word, found = strings.Cut(word, string(letter)); !found {
			return false
		}
	}
	return true
}

func kindCompletion(l schema.Listing) Completion {
	return Completion{Label: l.Kind, Sort: CompletesKind, Detail: l.GroupVersion().String()}
}

// kinds offers the kinds of the object's apiVersion, or else every kind with its apiVersion.
func (c *completer) kinds() []Completion {
	object := c.scope().Object
	apiVersion := schema.Get[string](object, "apiVersion")
	listings := slices.DeleteFunc(slices.Clone(c.view.Listings()), func(l schema.Listing) bool { return l.GroupVersion().String() != apiVersion })
	if apiVersion == "" {
		listings = preferred(c.view.Listings(), nil)
	}
	_, hasVersion := object["apiVersion"]
	indent, afterIndent, _ := strings.Cut(c.lineSoFar(), "kind:")
	ownLine := !c.Flow && strings.TrimSpace(indent+afterIndent) == ""
	var completions []Completion
	for _, l := range listings {
		completion := c.token(CompletesKind, l.Kind, l.Kind)
		completion.Detail = kindCompletion(l).Detail
		if !hasVersion && ownLine {
			start := text.LineStart(c.chunk.Text, c.at)
			line := indent + "apiVersion: " + syntax.Spell(completion.Detail) + text.LineBreak(c.chunk.Text)
			completion.Also = []text.Edit{c.replace(text.Span{Start: start, End: start}, line)}
			if kind := c.kindIfAlone(l.GVK); kind != nil {
				d := c.draft()
				d.Text(completion.Edit.NewText)
				d.Body(kind, 0)
				completion.Snippet = d.Snippet()
			}
		}
		completions = append(completions, completion)
	}
	return completions
}

// kindIfAlone returns a kind if its key is all that the object has, so that the rest may be drafted.
func (c *completer) kindIfAlone(gvk schema.GVK) *schema.Kind {
	if len(c.scope().Object) > 1 || !isSubsequence(strings.ToLower(c.Text[:c.Offset]), strings.ToLower(gvk.Kind)) {
		return nil
	}
	return scope.FirstChoice(c.view, gvk).Kind
}

// apiVersions offers the versions that serve the object's kind, or else all.
func (c *completer) apiVersions() []Completion {
	kind := schema.Get[string](c.scope().Object, "kind")
	listings := slices.Concat(preferred(c.view.Listings(), nil), c.view.Listings())
	if slices.ContainsFunc(listings, func(l schema.Listing) bool { return l.Kind == kind }) {
		listings = slices.DeleteFunc(listings, func(l schema.Listing) bool { return l.Kind != kind })
	}
	var completions []Completion
	seen := map[string]bool{}
	for _, l := range listings {
		if apiVersion := l.GroupVersion().String(); !seen[apiVersion] {
			seen[apiVersion] = true
			completion := c.token(CompletesValue, apiVersion, apiVersion)
			if completion.Detail = l.System; l.Deprecated {
				completion.Doc = &Doc{Name: apiVersion, Deprecated: true}
			}
			completions = append(completions, completion)
		}
	}
	return completions
}
