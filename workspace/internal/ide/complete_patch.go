package ide

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// enterBlock makes the block of text at the cursor the document.
func (c *completer) enterBlock() (ok bool) {
	only, start := onlyBlock(c.chunk.Text, c.Token)
	c.chunk.Source, c.partial = only, true
	c.Cursor, ok = syntax.CursorAt(c.chunk.Source, c.at)
	return ok && c.at > start
}

var operationFields = &schema.Field{
	Types: []string{"object"}, Required: []string{"op", "path"},
	Properties: map[string]*schema.Field{
		"op":    {Types: []string{"string"}, Enum: []any{"add", "replace", "remove", "move", "copy", "test"}, Description: "What the operation does."},
		"path":  {Types: []string{"string"}, Description: "The JSON pointer of the field that it works on."},
		"from":  {Types: []string{"string"}, Description: "The JSON pointer of the field to move or copy."},
		"value": {Open: true, Description: "The value to add, to put in the field's place, or to test for."},
	},
}

// patchScopes returns the scopes around the cursor in a part of an object, or in a list of operations.
func (c *completer) patchScopes() []scope.Scope {
	operations, isList := c.Value.([]any)
	if !isList {
		return scope.Enclosing(scope.All(c.view, nil, c.Value), c.Path)
	}
	if len(c.Path) == 0 {
		return nil
	}
	c.partial = false // an operation's value is whole
	operation := schema.Get[schema.Object](operations, c.Path[0])
	scopes := []scope.Scope{{Root: c.Path[:1], Object: operation, FileFields: operationFields}}
	if c.Path.HasPrefix(schema.Any, "value") && len(c.aim.Objects) > 0 {
		if fields := c.fieldsOf(c.aim.Objects[0]).At(pathOfPointer(schema.Get[string](operation, "path"))); fields != nil {
			scopes = append(scopes, scope.Scope{Root: c.Path[:2], Object: schema.Get[schema.Object](operation, "value"), FileFields: fields})
		}
	}
	return scopes
}

func (c *completer) fieldsOf(object schema.Object) *schema.Field {
	return scope.Scope{Choice: scope.FirstChoice(c.view, schema.GVKOf(object))}.Fields()
}

// pathOfPointer takes a number for an index, and the end of a list for its first item.
func pathOfPointer(pointer string) (path schema.Path) {
	for _, token := range strings.Split(pointer, "/")[1:] {
		if index, err := strconv.Atoi(token); err == nil || token == "-" {
			path = append(path, index)
		} else {
			path = append(path, jsonpointer.Unescape(token))
		}
	}
	return path
}

// patchOffers returns what the objects of a patch have at the cursor.
func (c *completer) patchOffers() (offers []schema.Offer) {
	if _, isList := c.Value.([]any); isList {
		if len(c.Path) == 2 && (c.Path.Key() == "path" || c.Path.Key() == "from") {
			return c.pointers()
		}
		return nil
	}
	if c.Path.Key() != "name" {
		return nil
	}
	patch := document.IdentityOf(c.Value)
	objects := slices.DeleteFunc(slices.Clone(c.aim.Objects), func(o schema.Object) bool { return o["kind"] != patch.Kind })
	isOther := func(o schema.Object) bool { return document.IdentityOf(o).Name != patch.Name }
	if named := slices.DeleteFunc(slices.Clone(objects), isOther); len(named) > 0 && !c.Path.HasPrefix("metadata") {
		objects = named
	}
	anyItem := slices.Clone(c.Path)
	for i, step := range anyItem {
		if _, isIndex := step.(int); isIndex {
			anyItem[i] = schema.Any
		}
	}
	for _, o := range objects {
		schema.Walk(o, func(at schema.Path, value any) {
			if name, isText := value.(string); isText && len(at) == len(anyItem) && at.HasPrefix(anyItem...) {
				offers = append(offers, schema.Offer{Text: name, Free: true})
			}
		})
	}
	return offers
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// pointers offers the next step of a JSON pointer: what the objects have there, then what they may have.
func (c *completer) pointers() (offers []schema.Offer) {
	parent := c.Text[:max(strings.LastIndex(c.Text[:c.Offset], "/"), 0)]
	at := pathOfPointer(parent)
	add := func(step any, detail string) {
		offers = append(offers, schema.Offer{Text: parent + "/" + escapePointer.Replace(fmt.Sprint(step)), Detail: detail, Free: true})
	}
	for _, o := range c.aim.Objects {
		switch value := schema.Get[any](o, at...).(type) {
		case schema.Object:
			for _, key := range schema.SortedKeys(value) {
				add(key, "")
			}
		case []any:
			for i, item := range value {
				add(i, schema.Get[string](item, "name"))
			}
			add("-", "after the last item")
		}
	}
	for _, o := range c.aim.Objects {
		for _, name := range c.fieldsOf(o).At(at).Names() {
			add(name, "not set")
		}
	}
	return offers
}
