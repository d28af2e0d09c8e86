package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/go-openapi/jsonpointer"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// operations are those of RFC 6902.
var operations = []string{"add", "replace", "remove", "move", "copy", "test"}

// explainOperations applies a JSON patch one operation at a time.
func (f failure) explainOperations(at document.Place, patch []any, target schema.Object) (render.Fault, bool) {
	for i, operation := range patch {
		if fault, found := malformed(at.Child(i), operation); found {
			return fault, true
		}
	}
	for _, o := range f.selected(target) {
		for i, operation := range patch {
			if op := Strings(operation, "op", "path"); op["op"] == "test" && (op["path"] == "/metadata" || op["path"] == "/metadata/annotations") {
				return faultAt(at.Child(i, "path"), "this test always fails, as kustomize adds annotations while it builds; test a single key"), true
			}
			next, err := apply(operation, o.json)
			if err != nil {
				var now any
				_ = kubejson.Unmarshal(o.json, &now) // it came from JSON
				return whyFailed(at.Child(i), operation, o.String(), now), true
			}
			if o.json = next; len(next) > maxCopiedBytes {
				return faultAt(at.Child(i), "the copies up to here make the %s larger than %d MiB", o, maxCopiedBytes>>20), true
			}
		}
		left := newCandidate(o.json, nil).value
		if p, found := f.misfit(left, o.value); found {
			return faultAt(lastWriter(at, patch, left, p.Path), "after this patch, %s", p.Message), true
		}
		if id := document.IdentityOf(left); id.Name == "" || id.Kind == "" {
			return faultAt(f.entry, "this patch leaves the %s without a name or a kind, and kustomize needs both", o), true
		}
		if version, isSet := left["apiVersion"]; isSet && version == nil {
			return faultAt(lastWriter(at, patch, left, schema.Path{"apiVersion"}), "after this patch, the apiVersion of the %s is null", o), true
		}
	}
	return render.Fault{}, false
}

// lastWriter returns the place in a JSON patch that wrote a path of what it made, or else the patch.
func lastWriter(at document.Place, patch []any, made any, path schema.Path) document.Place {
	for i, operation := range slices.Backward(patch) {
		if t, applies := traceOperation(at.Child(i), operation, made, path); applies {
			return t.Place
		}
	}
	return at
}

func apply(operation any, object []byte) (patched []byte, err error) {
	encoded, _ := json.Marshal([]any{operation}) // it came from JSON
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	panicked := bug.Expect(func() { patched, err = patch.Apply(object) })
	return patched, errors.Join(err, panicked)
}

func malformed(at document.Place, written any) (render.Fault, bool) {
	operation, isMapping := written.(schema.Object)
	if !isMapping {
		return faultAt(at, "an operation must be a mapping with op and path"), true
	}
	op, needed := schema.Get[string](operation, "op"), []string{"op", "path"}
	if op == "move" || op == "copy" {
		needed = append(needed, "from")
	}
	for _, key := range needed {
		text, isText := operation[key].(string)
		if slip := schema.Closest(key, schema.SortedKeys(operation)); !isText && slip != "" {
			fault := suggesting(faultAt(at.Child(slip), "unknown field %s", schema.Quote(slip)), slip, needed)
			fault.OnKey = true
			return fault, true
		}
		switch {
		case !isText:
			return faultAt(at.Child(key), "this operation needs %q, as a string", key), true
		case key == "op" && !slices.Contains(operations, op):
			fault := suggesting(faultAt(at.Child(key), "unknown op %s", schema.Quote(op)), op, operations)
			if fault.Suggestion == "" {
				fault.Message += "; use one of " + strings.Join(operations, ", ")
			}
			return fault, true
		case key != "op" && text != "" && !strings.Contains(text, "/"):
			return faultAt(at.Child(key), "%s must be a JSON pointer, such as %s", key, schema.Quote("/"+strings.ReplaceAll(text, ".", "/"))), true
		}
	}
	return render.Fault{}, false
}

// whyFailed follows the pointers of an operation that has failed on an object.
func whyFailed(at document.Place, operation any, subject string, object any) render.Fault {
	text := func(key string) string { return schema.Get[string](operation, key) }
	op, pointers := text("op"), []string{"path"}
	if op == "move" || op == "copy" {
		pointers = []string{"from", "path"}
	}
	for _, key := range pointers {
		if text(key) == "" && op != "test" {
			return faultAt(at.Child(key), "%s is empty; it must be a JSON pointer, such as /spec/replicas", key)
		}
		creates := key == "path" && (op == "add" || len(pointers) > 1)
		if fault, found := deadEnd(at.Child(key), text(key), subject, object, creates); found {
			return fault
		}
	}
	switch {
	case op == "test":
		return faultAt(at.Child("value"), "this test fails: the %s has another value there", subject)
	case op == "move" && strings.HasPrefix(text("path"), text("from")+"/"):
		return faultAt(at.Child("path"), "a value cannot be moved into itself; copy it, or move it elsewhere")
	case op == "move":
		return faultAt(at.Child("path"), "the %s no longer has this place once the value is taken from %s", subject, schema.Quote(text("from")))
	}
	return faultAt(at.Child("op"), "this operation cannot be applied to the %s", subject)
}

// deadEnd returns the fault of the first step of a pointer that leads nowhere. With creates, the last one may be new.
func deadEnd(at document.Place, pointer, subject string, value any, creates bool) (render.Fault, bool) {
	var walked schema.Path
	tokens := strings.Split(pointer, "/")
	end := len(tokens[0])
	for i, token := range tokens[1:] {
		end += len("/") + len(token)
		key, isNew := jsonpointer.Unescape(token), creates && i == len(tokens)-2
		var fault render.Fault
		switch parent := value.(type) {
		case schema.Object:
			if child, exists := parent[key]; exists || isNew {
				walked, value = walked.Child(key), child
				continue
			}
			fault = suggesting(faultAt(at, "the %s has no field %s", subject, schema.Quote(walked.Child(key).String())), key, schema.SortedKeys(parent))
			fault.Message += hintFor(fault, parent, key, creates)
		case []any:
			index, err := strconv.Atoi(token)
			if isNew && (token == "-" || err == nil && index == len(parent)) {
				return fault, false
			}
			if err == nil && index >= 0 && index < len(parent) {
				walked, value = walked.Child(index), parent[index]
				continue
			}
			fault = faultAt(at, "%s of the %s is a list with %s, so it has no item %s", walked, subject, itemsOf(parent), schema.Quote(token))
		default:
			fault = faultAt(at, "%s of the %s has nothing below it", walked, subject)
		}
		fault.Problem = fault.In(end-len(token), end)
		fault.Suggestion = strings.ReplaceAll(fault.Suggestion, "/", "~1")
		return fault, true
	}
	return render.Fault{}, false
}

func hintFor(fault render.Fault, parent schema.Object, key string, creates bool) string {
	switch {
	case slices.ContainsFunc(schema.SortedKeys(parent), func(name string) bool { return strings.HasPrefix(name, key+"/") }):
		return "; write a slash in a key as ~1"
	case creates && fault.Suggestion == "":
		return "; add it first, as an operation makes only the last step of its path"
	}
	return ""
}

func itemsOf(list []any) string {
	switch len(list) {
	case 0:
		return "no items"
	case 1:
		return "only the item 0"
	}
	return fmt.Sprintf("the items 0 to %d", len(list)-1)
}
