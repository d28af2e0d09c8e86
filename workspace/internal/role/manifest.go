// Package role is the one place that knows what a file is, and which of its
// values are not known yet, so that no validator knows about Helm or SOPS.
package role

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// IsManifest reports whether a value makes its file a manifest file: it, or an
// item of it, has apiVersion and kind, or one of them and metadata.
func IsManifest(value any) bool {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			if object, ok := item.(schema.Object); ok && IsManifest(object) {
				return true
			}
		}
	}
	object, _ := value.(schema.Object)
	signs := 0
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		if _, ok := object[key]; ok {
			signs++
		}
	}
	return signs >= 2
}

// MayBeManifest is a quick test that no manifest file fails.
func MayBeManifest(content string) bool {
	return strings.Contains(content, "kind") || strings.Contains(content, "apiVersion") || strings.Contains(content, "k\x00i\x00n\x00d")
}

// LooksLikeManifest is [IsManifest] for a document that does not parse. It
// takes the keys that are as little indented as the first one.
func LooksLikeManifest(document string) bool {
	keys, top := schema.Object{}, -1
	for line := range strings.Lines(strings.ReplaceAll(document, "\x00", "")) {
		rest := strings.TrimLeft(line, " \t-[{")
		key, _, isEntry := strings.Cut(rest, ":")
		if !isEntry || rest[0] == '#' || strings.Contains(line, "{{") && strings.HasPrefix(strings.TrimSpace(line), "{{") {
			continue
		}
		if indent := len(line) - len(rest); top < 0 || indent <= top {
			top, keys[strings.Trim(key, `"' `)] = indent, nil
		}
	}
	if start := strings.TrimSpace(document); strings.HasPrefix(start, "{") && !strings.Contains(start, "\n") {
		return strings.Contains(start, "apiVersion") && strings.Contains(start, "kind")
	}
	return IsManifest(keys)
}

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
