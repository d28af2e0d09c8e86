package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
)

// A trace says how far one source follows a path of a built object.
type trace struct {
	document.Place
	depth int
	// value is what the source has at that depth.
	value any
}

// replacesItem reports whether a patch that lacks a path has put its own item in the place of an earlier one.
func (t trace) replacesItem(built any, at schema.Path, earlier trace) bool {
	reached := at[:t.depth]
	inList := slices.ContainsFunc(reached, func(step any) bool { _, isIndex := step.(int); return isIndex })
	parent := schema.Get[any](built, reached...)
	_, exists := at.Find(built)
	isAsEarlier := earlier.depth == t.depth && isPartOf(earlier.value, parent)
	return inList && !exists && !isAsEarlier && isPartOf(parent, t.value) && isPartOf(t.value, parent)
}

// traces follows a path through the patches of a step that apply to an object.
func (st *step) traces(built any, written document.Identity, at schema.Path) (traces []trace) {
	target := schema.Get[schema.Object](st.item, "target")
	if target != nil && !selects(target, written) && !selects(target, document.IdentityOf(built)) {
		return nil
	}
	for _, patch := range st.patches {
		for _, node := range readNodes(patch.text) {
			patched, place := valueOf(node.YNode()), patch.place
			for i, operation := range schema.Get[[]any](patched, yaml.BareSeqNodeWrappingKey) {
				if t, applies := traceOperation(place.Child(i), operation, built, at); applies {
					traces = append(traces, t)
				}
			}
			id := document.IdentityOf(patched)
			if place.Inner == nil {
				place.Object = id
			} else {
				place.InnerObject = id
			}
			named := id.Kind == written.Kind && (id.Name == written.Name || id.Name == document.IdentityOf(built).Name)
			// These say which object is meant, and are not written to it.
			identifies := at.Equal(schema.Path{"metadata", "name"}) || at.Equal(schema.Path{"metadata", "namespace"}) || at.HasPrefix("apiVersion") || at.HasPrefix("kind")
			if id.Kind != "" && (target != nil || named) && !identifies {
				traces = append(traces, traceIn(place, patched, built, at))
			}
		}
	}
	return traces
}

// traceIn walks a path of a built value through a source of it, whose lists may be in another order.
func traceIn(place document.Place, source, built any, at schema.Path) trace {
	for depth, step := range at {
		built, _ = schema.Path{step}.Find(built)
		if index, isIndex := step.(int); isIndex {
			step = indexOf(schema.Get[[]any](source), built, index)
		}
		next, found := schema.Path{step}.Find(source)
		if !found {
			// The step that is not written is kept, so that the blame falls on its parent's key.
			return trace{place.Child(step), depth, source}
		}
		place, source = place.Child(step), next
	}
	return trace{place, len(at), source}
}

// indexOf returns the index of the item that a built item comes from, or -1.
func indexOf(items []any, built any, index int) int {
	for _, fits := range []func(any, any) bool{isPartOf, isSameItem} {
		if index < len(items) && fits(items[index], built) {
			return index
		}
		if i := slices.IndexFunc(items, func(item any) bool { return fits(item, built) }); i >= 0 {
			return i
		}
	}
	if index < len(items) && mergeKey(items[index]) == "" {
		return index
	}
	return -1
}

// mergeKey returns the key that tells an item from the others of its list, in the lists that patches merge.
func mergeKey(item any) string {
	for _, key := range []string{"mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"} {
		if _, has := schema.Get[schema.Object](item)[key]; has {
			return key
		}
	}
	return ""
}

func isSameItem(item, built any) bool {
	key := mergeKey(item)
	return key != "" && isPartOf(schema.Get[any](item, key), schema.Get[any](built, key))
}

// isPartOf reports whether all that part says is in whole.
func isPartOf(part, whole any) bool {
	switch part := part.(type) {
	case schema.Object:
		mapping, isMapping := whole.(schema.Object)
		for key, value := range part {
			if !strings.HasPrefix(key, "$") && !isPartOf(value, mapping[key]) {
				return false
			}
		}
		return isMapping
	case []any:
		list, isList := whole.([]any)
		return isList && !slices.ContainsFunc(part, func(item any) bool {
			return !slices.ContainsFunc(list, func(other any) bool { return isPartOf(item, other) })
		})
	}
	return part == whole
}

// traceOperation is traceIn for one operation of a JSON patch.
func traceOperation(place document.Place, operation, built any, at schema.Path) (t trace, applies bool) {
	if schema.Get[string](operation, "op") == "test" {
		return t, false
	}
	value, hasValue := schema.Path{"value"}.Find(operation)
	tokens := strings.Split(schema.Get[string](operation, "path"), "/")[1:]
	for depth, token := range tokens {
		if depth == len(at) { // it writes below the path
			return trace{Place: place.Child("path"), depth: depth, value: schema.Get[any](built, at...)}, true
		}
		if jsonpointer.Unescape(token) == fmt.Sprint(at[depth]) {
			continue
		}
		// Other patches may have moved an item that this one added.
		_, isIndex := at[depth].(int)
		item := schema.Get[any](built, at[:depth+1]...)
		if !isIndex || depth < len(tokens)-1 || !isPartOf(value, item) && !isSameItem(value, item) {
			return t, false
		}
	}
	rest, written := at[len(tokens):], schema.Get[any](built, at[:len(tokens)]...)
	if !hasValue {
		return trace{Place: place.Child("path"), depth: len(at), value: schema.Get[any](written, rest...)}, len(rest) == 0
	}
	t = traceIn(place.Child("value"), value, written, rest)
	t.depth += len(tokens)
	return t, true
}
