package schema

import (
	"maps"
	"slices"
	"strings"

	k8sschema "k8s.io/apimachinery/pkg/runtime/schema"
)

// GVK names a kind in one version of an API group.
type GVK = k8sschema.GroupVersionKind

// GroupKind names a kind in all of its versions.
type GroupKind = k8sschema.GroupKind

// An Object is a manifest as kubectl would send it. Its values are nil, bool,
// int64, float64, string, []any and map[string]any.
type Object = map[string]any

// GVKOf returns the kind that a manifest says it is. Missing parts are empty.
func GVKOf(manifest any) GVK {
	return ParseGVK(Get[string](manifest, "apiVersion"), Get[string](manifest, "kind"))
}

// ParseGVK joins an apiVersion and a kind. Unlike apimachinery's parser it
// keeps a malformed apiVersion, so that a message can quote it.
func ParseGVK(apiVersion, kind string) GVK {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return GVK{Group: group, Version: version, Kind: kind}
	}
	return GVK{Version: apiVersion, Kind: kind}
}

// Get returns the T at a path below value, or the zero T if there is none.
func Get[T any](value any, path ...any) T {
	found, _ := Path(path).Find(value)
	typed, _ := found.(T)
	return typed
}

// TypeOf returns the OpenAPI name of a decoded value's type, or "null".
func TypeOf(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case int64:
		return "integer"
	case float64:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// Walk visits value and everything below it, parents first, keys in order.
// The path is reused between calls: clone it to keep it.
func Walk(value any, visit func(at Path, value any)) {
	walk(value, make(Path, 0, 16), visit)
}

func walk(value any, at Path, visit func(Path, any)) {
	visit(at, value)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range SortedKeys(value) {
			walk(value[key], append(at, key), visit)
		}
	case []any:
		for i, item := range value {
			walk(item, append(at, i), visit)
		}
	}
}

// SortedKeys returns a map's keys in order, so that every run gives the same answer.
func SortedKeys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}
