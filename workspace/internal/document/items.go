package document

import (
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
		if inner, ok := item.(schema.Object); ok && schema.GVKOf(item).Empty() && gvk.Kind != "List" {
			typed := schema.Object{"apiVersion": object["apiVersion"], "kind": strings.TrimSuffix(gvk.Kind, "List")}
			for key, value := range inner {
				typed[key] = value
			}
			item = typed
		}
		items = appendItems(items, at.Child("items", i), item)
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
