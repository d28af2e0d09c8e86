package ide

import (
	"cmp"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// identityFields are the keys of a manifest whose kind is not known yet.
var identityFields = &schema.Field{
	Required: []string{"apiVersion", "kind", "metadata"},
	Properties: map[string]*schema.Field{
		"apiVersion": {Types: []string{"string"}, Description: "The API group and version of the kind."},
		"kind":       {Types: []string{"string"}, Description: "What sort of object this is."},
		"metadata": {
			Types: []string{"object"}, Required: []string{"name"}, Description: "The object's name, namespace, labels and annotations.",
			Properties: map[string]*schema.Field{"name": {Types: []string{"string"}, Description: "The object's name."}},
		},
	},
}

func (c *completer) keys(q *query.Ctx, file string) []Completion {
	sc, path := c.scope(), c.field()
	holder := cmp.Or(sc.Fields(), identityFields).At(path)
	fresh := c.Alone && !c.Colon && !c.Filled
	if fresh {
		if items := c.guidedItem(q, file); len(items) > 0 {
			return items
		}
	}
	switch {
	case sc.Fields() == nil && len(path) == 0 && fresh && !c.Flow:
		return slices.Concat(c.skeletons(q), c.properties(holder, true))
	case holder != nil && holder.Words != nil && holder.Values != nil:
		return c.mapKeys(holder)
	case holder.Is("array") && fresh && !c.Flow && c.hang() == 0:
		c.Lead, holder = "- ", holder.Items
		fallthrough
	case fresh && !holder.Is("object"): // what looked like a key is a scalar on a line of its own
		if values := c.allowed(holder); len(values) > 0 {
			return values
		}
	}
	return c.properties(holder, len(path) == 0 && sc.FileFields == nil)
}

// properties offers the keys that a mapping lacks: the required first, the deprecated last.
func (c *completer) properties(holder *schema.Field, isManifest bool) []Completion {
	present := schema.Get[schema.Object](c.Value, c.Path...)
	required := func(name string) bool {
		return holder.Requires(name) && !c.partial || isManifest && identityFields.Requires(name)
	}
	rank := func(name string) int {
		switch {
		case required(name):
			return 0
		case holder.Properties[name].Deprecated, isManifest && name == "status":
			return 2
		}
		return 1
	}
	names := slices.DeleteFunc(holder.Names(), func(name string) bool {
		_, written := present[name]
		return written || holder.Properties[name] == nil
	})
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	var completions []Completion
	for _, name := range names {
		field := holder.Properties[name]
		completion := c.token(CompletesField, name, name)
		completion.Doc = docOf(name, field, required(name))
		if completion.Detail = completion.Doc.Type; required(name) {
			completion.Detail += " (required)"
		}
		c.addValue(&completion, name, field)
		completions = append(completions, completion)
	}
	return completions
}

// addValue extends a key's completion by its colon and the start of its value.
func (c *completer) addValue(completion *Completion, name string, f *schema.Field) {
	opensBlock := f.Is("array") || f.Is("object")
	switch {
	case c.Colon:
		return
	case c.Filled:
		completion.Edit.NewText += ":"
		return
	case !opensBlock: // as plain text, since in some editors a snippet ends the one that it is typed in
		completion.Edit.NewText += ": "
		completion.Continues = true
		return
	}
	d := c.draft()
	if c.Flow {
		brackets := "{}"
		if f.Is("array") {
			brackets = "[]"
		}
		completion.Edit.NewText += ": "
		d.Text(completion.Edit.NewText + brackets[:1])
		d.Stop("")
		d.Text(brackets[1:])
	} else {
		completion.Edit.NewText += ":"
		d.Text(c.Lead)
		c.draftBlock(d, name, f)
	}
	completion.Snippet, completion.Continues = d.Snippet(), d.StartsEmpty()
}

// draftBlock writes a key with the block that it opens.
func (c *completer) draftBlock(d *draft.Draft, name string, f *schema.Field) {
	switch sc := c.scope(); {
	case len(c.field()) > 0 || sc.FileFields != nil:
		d.Entry(name, f, c.hang())
	case name == "metadata":
		d.Partial = false // even a patch names its object
		d.Entry(name, identityFields.Properties[name], c.hang())
	default:
		d.Section(sc.Kind, name, c.hang())
	}
}
