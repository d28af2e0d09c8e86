package document

import (
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// An Item is one of the objects that kubectl sends for a document.
type Item struct {
	// Path leads from the document to the item.
	Path  schema.Path
	Value any
}

// Items returns the objects in a document. As for kubectl, anything with
// "items" is a list, and items with no kind of their own get the list's.
func Items(document any) []Item {
	return appendItems(nil, nil, document)
}

func appendItems(items []Item, at schema.Path, value any) []Item {
	object, _ := value.(schema.Object)
	list, isList := object["items"].([]any)
	gvk := schema.GVKOf(value)
	if _, declared := object["items"]; !isList && declared && object["items"] == nil {
		isList = strings.HasSuffix(gvk.Kind, "List")
	}
	if !isList && gvk != (schema.GVK{Version: "v1", Kind: "List"}) || gvk.Kind == "" || gvk.Version == "" {
		return append(items, Item{at, value})
	}
	for i, item := range list {
		items = appendItems(items, at.Child("items", i), withKindOf(value, item))
	}
	return items
}

// An Identity tells the objects of one file apart.
type Identity struct{ Kind, Namespace, Name string }

// IdentityOf returns the identity of a manifest as it is written.
func IdentityOf(manifest any) Identity {
	return Identity{
		Kind:      schema.Get[string](manifest, "kind"),
		Namespace: schema.Get[string](manifest, "metadata", "namespace"),
		Name:      schema.Get[string](manifest, "metadata", "name"),
	}
}

// withKindOf gives an item that has no kind of its own that of its list.
func withKindOf(list, item any) any {
	inner, ok := item.(schema.Object)
	kind := schema.GVKOf(list).Kind
	if !ok || !schema.GVKOf(item).Empty() || kind == "List" {
		return item
	}
	typed := schema.Object{"apiVersion": schema.Get[any](list, "apiVersion"), "kind": strings.TrimSuffix(kind, "List")}
	maps.Copy(typed, inner)
	return typed
}

// ItemAt returns the one of [Items] that has a path.
func (d *Document) ItemAt(at schema.Path) Item {
	value := d.Value
	for rest := at; len(rest) >= 2; rest = rest[2:] {
		value = withKindOf(value, schema.Get[any](value, rest[:2]...))
	}
	return Item{at, value}
}
