package kustomize

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

// A patchText is a patch as it is written: a whole file, or a string if its place has Inner.
type patchText struct {
	place Place
	text  []byte
}

// A trace says how far one source follows a path of a built object.
type trace struct {
	Place
	depth int
	value any
}

// Source returns the file that an object comes from.
func (o *Object) Source() string {
	if o.origin == nil {
		return o.plan.folders[0].file
	}
	return o.origin.File
}

// Blame returns the place that wrote a path of the object, and the place of that path in the object's own source.
// What is missing is blamed on whoever removed it, or else first wrote its parent.
func (o *Object) Blame(at schema.Path) (cause, base Place) {
	built := valueOf(o.node)
	best := trace{Place: Place{File: o.Source()}}
	written := IdentityOf(built)
	if o.origin != nil {
		best.Place = o.origin.Place
		if o.origin.node != nil {
			best, written = follow(o.origin.Place, valueOf(o.origin.node), built, at), o.origin.Object
		}
	}
	base = best.Place
	value, exists := at.Find(built)
	for _, st := range o.plan.steps {
		for _, t := range st.traces(built, written, at) {
			// A later patch takes the blame if it leads further, or if it wrote what came out.
			whole := t.depth == len(at)
			if whole && (!exists || isPartOf(t.value, value) && !isPartOf(value, best.value)) || !whole && t.depth > best.depth {
				best = t
			}
		}
	}
	// A prefix is not the cause of a bad name that was bad without it.
	badName := at.Equal(schema.Path{"metadata", "name"}) && strings.Trim(written.Name, "abcdefghijklmnopqrstuvwxyz0123456789.-") != ""
	if exists && !badName && (best.depth < len(at) || !isPartOf(value, best.value)) {
		if setting, found := o.plan.setting(at, value); found {
			return setting, base
		}
	}
	return best.Place, base
}

// traces follows a path through the patches of a step that apply to an object.
func (st *step) traces(built any, written Identity, at schema.Path) (traces []trace) {
	target := schema.Get[schema.Object](st.item, "target")
	if target != nil && !selects(target, written) && !selects(target, IdentityOf(built)) {
		return nil
	}
	for _, patch := range st.patches {
		for _, node := range readNodes(patch.text) {
			document, place := valueOf(node.YNode()), patch.place
			for i, operation := range schema.Get[[]any](document, yaml.BareSeqNodeWrappingKey) {
				if t, applies := followOperation(place.child(i), operation, built, at); applies {
					traces = append(traces, t)
				}
			}
			id := IdentityOf(document)
			if place.Inner == nil {
				place.Object = id
			} else {
				place.InnerObject = id
			}
			named := id.Kind == written.Kind && (id.Name == written.Name || id.Name == IdentityOf(built).Name)
			// These say which object is meant, and are not written to it.
			identifies := at.Equal(schema.Path{"metadata", "name"}) || at.Equal(schema.Path{"metadata", "namespace"}) || at.HasPrefix("apiVersion") || at.HasPrefix("kind")
			if id.Kind != "" && (target != nil || named) && !identifies {
				traces = append(traces, follow(place, document, built, at))
			}
		}
	}
	return traces
}

func selects(target schema.Object, object Identity) bool {
	matches := func(key, text string) bool {
		pattern := schema.Get[string](target, key)
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", text)
		return pattern == "" || matched
	}
	return matches("kind", object.Kind) && matches("name", object.Name)
}

func (p Place) child(steps ...any) Place {
	if p.Inner != nil {
		p.Inner = p.Inner.Child(steps...)
	} else {
		p.Path = p.Path.Child(steps...)
	}
	return p
}

// follow walks a path of a built value through a source of it, whose lists may be in another order.
func follow(place Place, source, built any, at schema.Path) trace {
	for depth, step := range at {
		built, _ = schema.Path{step}.Find(built)
		if index, isIndex := step.(int); isIndex {
			step = indexOf(schema.Get[[]any](source), built, index)
		}
		next, found := schema.Path{step}.Find(source)
		if !found {
			// The step that is not written is kept, so that the blame falls on its parent's key.
			return trace{Place: place.child(step), depth: depth}
		}
		place, source = place.child(step), next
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

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// followOperation is follow for one operation of a JSON patch.
func followOperation(place Place, operation, built any, at schema.Path) (t trace, applies bool) {
	if schema.Get[string](operation, "op") == "test" {
		return t, false
	}
	value, hasValue := schema.Path{"value"}.Find(operation)
	tokens := strings.Split(schema.Get[string](operation, "path"), "/")[1:]
	for depth, token := range tokens {
		if depth == len(at) { // it writes below the path
			return trace{Place: place.child("path"), depth: depth, value: schema.Get[any](built, at...)}, true
		}
		if unescapePointer.Replace(token) == fmt.Sprint(at[depth]) {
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
		return trace{Place: place.child("path"), depth: len(at), value: schema.Get[any](written, rest...)}, len(rest) == 0
	}
	t = follow(place.child("value"), value, written, rest)
	t.depth += len(tokens)
	return t, true
}

// settings are the fields of a kustomization that write to objects, by the key that they write at or below.
var settings = map[string][]string{
	"name":        {"namePrefix", "nameSuffix"},
	"namespace":   {"namespace"},
	"labels":      {"labels", "commonLabels"},
	"matchLabels": {"labels", "commonLabels"},
	"selector":    {"labels", "commonLabels"},
	"annotations": {"commonAnnotations"},
	"replicas":    {"replicas"},
	"image":       {"images"},
}

// setting finds the field of a kustomization that wrote a value, the overlay's first.
func (p *plan) setting(at schema.Path, value any) (place Place, found bool) {
	fields, entry := settings[at.Key()], ""
	if fields == nil {
		fields, entry = settings[at.Parent().Key()], at.Key()
	}
	for _, f := range p.folders {
		look := func(root schema.Path, setting any) {
			schema.Walk(setting, func(in schema.Path, written any) {
				wrote := entry == "" && in.Key() != "name" && isIn(written, value) || entry != "" && in.Key() == entry
				if !found && wrote && slices.Contains(fields, root[0].(string)) {
					place, found = Place{File: f.file, Path: root.Child(in...)}, true
				}
			})
		}
		for _, field := range fields {
			look(schema.Path{field}, f.spec[field])
		}
		for _, st := range f.steps {
			look(st.at, st.item)
		}
	}
	return place, found
}

func isIn(setting, value any) bool {
	if count, isCount := setting.(float64); isCount {
		return strconv.FormatFloat(count, 'f', -1, 64) == value
	}
	text, isText := setting.(string)
	return isText && strings.Contains(schema.Get[string](value), text)
}

// valueOf returns a node's mappings and lists, with each scalar as its text and null as nil.
func valueOf(n *yaml.Node) any {
	switch {
	case n.Alias != nil:
		return valueOf(n.Alias)
	case n.Kind == yaml.MappingNode:
		mapping := schema.Object{}
		for i := 1; i < len(n.Content); i += 2 {
			mapping[n.Content[i-1].Value] = valueOf(n.Content[i])
		}
		return mapping
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = valueOf(item)
		}
		return list
	case n.ShortTag() == yaml.NodeTagNull:
		return nil
	}
	return n.Value
}
