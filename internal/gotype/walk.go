package gotype

import (
	"reflect"

	"github.com/crd-ls/crd-ls/schema"
)

// A Walker follows a decoded value along a Go type. It finds every place at which
// decoding fails, where a decoder names only the first, and without its indices.
//
// The paths that it passes are reused: clone one to keep it.
type Walker struct {
	// Member returns the type at a key of a struct, or nil to skip the key.
	Member func(at schema.Path, owner reflect.Type) reflect.Type
	// Leaf gets each value that is not walked into: its type reads it whole, or has another shape.
	Leaf func(at schema.Path, value any, t reflect.Type)
}

// Walk visits the value at a path, keys in order. It skips nulls, which fit every type.
func (w Walker) Walk(at schema.Path, value any, t reflect.Type) {
	if value == nil || t == nil {
		return
	}
	t = indirect(t)
	list, isList := value.([]any)
	mapping, isMapping := value.(map[string]any)
	switch leaf := layoutOf(t).leaf; {
	case !leaf && isList && t.Kind() == reflect.Slice:
		for i, item := range list {
			w.Walk(append(at, i), item, t.Elem())
		}
	case !leaf && isMapping && t.Kind() == reflect.Map:
		for _, key := range schema.SortedKeys(mapping) {
			w.Walk(append(at, key), mapping[key], t.Elem())
		}
	case !leaf && isMapping && t.Kind() == reflect.Struct:
		for _, key := range schema.SortedKeys(mapping) {
			child := append(at, key)
			w.Walk(child, mapping[key], w.Member(child, t))
		}
	default:
		w.Leaf(at, value, t)
	}
}
