package builtin

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
)

// decode decodes as strictly as the server does for kubectl.
func (v *validator) decode(object schema.Object) (runtime.Object, bool) {
	if typed, ok := v.decodeQuickly(object); ok {
		return typed, true
	}
	typed := reflect.New(v.goType).Interface().(runtime.Object)
	return typed, decodeInto(typed, object) == nil
}

// decodeQuickly takes half the time of [decodeInto], and is stricter. So only its yes counts.
func (v *validator) decodeQuickly(object schema.Object) (runtime.Object, bool) {
	typed := reflect.New(v.goType).Interface().(runtime.Object)
	text, err := json.Marshal(object, asKubectl)
	return typed, err == nil && json.Unmarshal(text, typed, json.RejectUnknownMembers(true)) == nil
}

// asKubectl writes what encoding/json would, which limits on size depend on, but spares sorting every mapping.
var asKubectl = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))

func decodeInto(target, value any) error {
	text, err := json.Marshal(value, asKubectl)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(text, target, strictjson.DisallowUnknownFields)
	if err == nil && len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

func fits(value any, t reflect.Type) bool {
	isPlain := t == reflect.TypeFor[string]() || t == reflect.TypeFor[bool]() // most values, and no decoder is needed to tell
	return isPlain && reflect.TypeOf(value) == t || decodeInto(reflect.New(t).Interface(), value) == nil
}

// A partialDecode finds every key and value that keeps an object from decoding.
type partialDecode struct {
	*validator
	object   schema.Object
	problems []schema.Problem
	// without lacks those keys and values. A value becomes null, so that list items keep their indices.
	without schema.Object
	repairs []repair
}

// A repair is a value that fits at a path, where the author probably meant to put it.
type repair struct {
	at    schema.Path
	value any
}

func (v *validator) decodePartly(object schema.Object) *partialDecode {
	d := &partialDecode{validator: v, object: object, without: runtime.DeepCopyJSON(object)}
	gotype.Walker{Member: d.member, Leaf: d.leaf}.Walk(nil, object, v.goType)
	return d
}

// repaired returns the object with the plain slips corrected, such as a misspelt key or a quoted number.
func (d *partialDecode) repaired() schema.Object {
	object := runtime.DeepCopyJSON(d.without)
	for _, r := range d.repairs {
		// A key that belongs deeper may need a parent that is not written yet.
		if parent, _ := r.at.Parent().Find(object); parent == nil {
			r.at.Parent().Set(object, schema.Object{})
		}
		r.at.Set(object, r.value)
	}
	return object
}

func (d *partialDecode) leaf(at schema.Path, value any, t reflect.Type) {
	switch {
	case t == reflect.TypeFor[resource.Quantity]() && hasHugeExponent(value):
		d.problems = append(d.problems, schema.Errorf(schema.CodeLimitExceeded, at, "%s has an exponent of over three digits, too many to compute with", schema.Subject(at)))
	case fits(value, t):
		return
	default:
		d.problems = append(d.problems, schema.Misplaced(d.fields(), d.object, decodeError(at, value, t)))
		d.addRepair(at, value)
	}
	at.Set(d.without, nil)
}

func (d *partialDecode) member(at schema.Path, owner reflect.Type) reflect.Type {
	key := at.Key()
	t := gotype.Child(owner, key)
	switch m, differs := d.release.member(owner, key); {
	case differs && !d.release.has(m):
		when := fmt.Sprintf("it needs Kubernetes 1.%d, not 1.%d", m.First, d.release.minor)
		if m.Last < d.release.minor {
			when = fmt.Sprintf("it was removed in Kubernetes 1.%d", m.Last+1)
		}
		d.problems = append(d.problems, schema.Errorf(schema.CodeUnknownField, at, "unknown field %q; %s", key, when).AtKey())
		t = nil
	case !differs && t == nil:
		problem := schema.UnknownField(d.fields(), d.object, at)
		d.problems = append(d.problems, problem)
		if home := cascade.Intended(problem); home != nil {
			d.addRepair(home, schema.Get[any](d.object, at...))
		}
	}
	if t == nil {
		delete(schema.Get[schema.Object](d.without, at.Parent()...), key)
	}
	return t
}

// addRepair records the first coercion of a value that fits at a path.
func (d *partialDecode) addRepair(at schema.Path, value any) {
	t := d.goType
	for _, step := range at {
		t = gotype.Child(t, step)
	}
	for _, coerced := range coercions(value) {
		if t != nil && !hasHugeExponent(coerced) && fits(coerced, t) {
			d.repairs = append(d.repairs, repair{slices.Clone(at), runtime.DeepCopyJSONValue(coerced)})
			return
		}
	}
}

// coercions returns what a value of the wrong type may stand for, likeliest first.
func coercions(value any) []any {
	all := []any{value}
	switch value := value.(type) {
	case string:
		var unquoted any
		if utiljson.Unmarshal([]byte(value), &unquoted) == nil && unquoted != nil {
			all = append(all, unquoted)
		}
	case bool, int64, float64:
		all = append(all, fmt.Sprint(value))
	case []any:
		if len(value) > 0 {
			all = append(all, value[0])
		}
	}
	// Any value at all shows which other errors come from its absence.
	return append(all, []any{value}, int64(1), "1")
}
