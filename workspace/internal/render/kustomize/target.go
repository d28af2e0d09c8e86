package kustomize

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
)

// selectors are the keys of a target that pick by labels or annotations, and the fields that they look at.
var selectors = map[string]string{"labelSelector": "labels", "annotationSelector": "annotations"}

// badTarget returns the key of a target that kustomize cannot read, and why.
func badTarget(target schema.Object) (key, reason string) {
	for _, key := range targetKeys {
		text := schema.Get[string](target, key)
		if selectors[key] == "" {
			if _, err := regexp.Compile(text); err != nil {
				return key, key + " is a regular expression, and this one is not valid; for any text write .*"
			}
		} else if _, err := labels.Parse(text); err != nil {
			return key, key + " must be a selector such as app=web,tier!=db"
		}
	}
	return "", ""
}

// selects reports whether a target takes the kind and the name of an object.
func selects(target schema.Object, object document.Identity) bool {
	return takes(target, "kind", object.Kind) && takes(target, "name", object.Name)
}

// takes reports whether the pattern under a key of a target matches one of some texts.
func takes(target schema.Object, key string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return classify.MatchesPattern(schema.Get[string](target, key), text) })
}

// missedKey returns the first key of a target that an object does not meet, by its present or its first name, or "".
func (o candidate) missedKey(target schema.Object) string {
	gvk, id := schema.GVKOf(o.value), document.IdentityOf(o.value)
	texts := map[string][]string{
		"kind": {gvk.Kind}, "name": {id.Name, o.written.Name}, "group": {gvk.Group}, "version": {gvk.Version},
		"namespace": {id.Namespace, o.written.Namespace},
	}
	if o.written.Namespace == "" {
		texts["namespace"] = append(texts["namespace"], "default")
	}
	for _, key := range narrowingKeys {
		if selectors[key] == "" && !takes(target, key, texts[key]...) || selectors[key] != "" && !o.meets(target, key) {
			return key
		}
	}
	return ""
}

// narrowingKeys are those of a target, in the order in which a person would look for its object.
var narrowingKeys = []string{"kind", "name", "group", "version", "namespace", "labelSelector", "annotationSelector"}

func (o candidate) meets(target schema.Object, key string) bool {
	set := labels.Set{}
	for name, value := range schema.Get[schema.Object](o.value, "metadata", selectors[key]) {
		set[name], _ = value.(string)
	}
	selector, err := labels.Parse(schema.Get[string](target, key))
	return err == nil && selector.Matches(set)
}

func (f failure) selected(target schema.Object) []candidate {
	return slices.DeleteFunc(slices.Clone(f.objects), func(o candidate) bool { return target == nil || o.missedKey(target) != "" })
}

var targetKeys = []string{"group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"}
