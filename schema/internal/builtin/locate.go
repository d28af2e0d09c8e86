package builtin

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// A locator places the server's answers in the object as it is written. The
// server's paths are those of the internal type, after defaulting, and some
// leave out list indices.
type locator struct {
	*validator
	object schema.Object
}

func (v *validator) locator(object schema.Object) locator { return locator{v, object} }

func (l locator) problems(errs field.ErrorList) []schema.Problem {
	// Upstream ranges over maps, so its order varies.
	slices.SortStableFunc(errs, func(a, b *field.Error) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(spell(a.BadValue), spell(b.BadValue)))
	})
	var faults []fault
	// Equal errors come from different places with equal values: the nth error is the nth place.
	occurrences := map[string]int{}
	for _, original := range errs {
		err := *original
		err.BadValue = plain(err.BadValue)
		identity := fmt.Sprint(err.Field, err.Type, spell(err.BadValue), err.Detail)
		places := l.places(&err)
		at := places[occurrences[identity]%len(places)]
		occurrences[identity]++
		faults = append(faults, fault{&err, l.word(at, err)})
	}
	return l.causes(faults)
}

func (l locator) warning(text string) schema.Problem {
	problem := verdict.Warning(l.object, text)
	if lead, _, _ := strings.Cut(text, " "); !problem.Path.Equal(kindPath) && !l.written(problem.Path) {
		problem.Path = l.places(&field.Error{Field: strings.TrimSuffix(lead, ":")})[0]
	}
	return problem
}

func (l locator) written(at schema.Path) bool {
	_, ok := at.Find(l.object)
	return ok
}

// places returns at least one path that an error may be about.
func (l locator) places(err *field.Error) []schema.Path {
	var candidates []schema.Path
	for _, spelling := range spellings(err) {
		candidates = append(candidates, l.withIndices(verdict.Path(l.object, spelling))...)
	}
	if spell(err.BadValue) != "" && err.Type != field.ErrorTypeRequired {
		for _, find := range []func(schema.Path, *field.Error) []schema.Path{l.holding, l.holdingBelow} {
			var found []schema.Path
			for _, at := range candidates {
				found = append(found, find(at, err)...)
			}
			if found != nil {
				return found
			}
		}
		// A Job's name reaches validation as a label of its pods.
		if name := (schema.Path{"metadata", "name"}); strings.HasSuffix(err.Field, ".labels") && l.holding(name, err) != nil {
			return []schema.Path{name}
		}
	}
	// Failing that, the error is about what is written, or else about what is absent.
	wantWritten := err.Type != field.ErrorTypeRequired && err.BadValue != ""
	matching := slices.DeleteFunc(slices.Clone(candidates), func(at schema.Path) bool {
		value, _ := at.Find(l.object)
		return wantWritten == (value == nil || value == "")
	})
	for _, paths := range [][]schema.Path{matching, candidates} {
		if declared := slices.DeleteFunc(slices.Clone(paths), l.undeclared); len(declared) > 0 {
			return declared
		}
	}
	return []schema.Path{candidates[0].Existing(l.object)}
}

// undeclared reports whether no manifest can have a path.
func (l locator) undeclared(at schema.Path) bool { return !l.written(at) && l.fields().At(at) == nil }

// withIndices returns the paths that result from giving every index that a path leaves out.
func (l locator) withIndices(at schema.Path) []schema.Path {
	existing := at.Existing(l.object)
	rest := at[len(existing):]
	list := schema.Get[[]any](l.object, existing...)
	if len(list) == 0 || len(rest) == 0 || rest[:1].Key() == "" {
		return []schema.Path{at}
	}
	var paths []schema.Path
	for i := range list {
		paths = append(paths, l.withIndices(existing.Child(i).Child(rest...))...)
	}
	return paths
}

// holding returns the path if the error's value is written there, as its value or its key.
func (l locator) holding(at schema.Path, err *field.Error) []schema.Path {
	if value, ok := at.Find(l.object); ok && (same(value, err.BadValue) || l.isKeyOf(at, err)) {
		return []schema.Path{at}
	}
	return nil
}

// isKeyOf reports whether an error's value is the key of the map entry at a path.
func (l locator) isKeyOf(at schema.Path, err *field.Error) bool {
	if at.Key() == "" || err.BadValue != at.Key() {
		return false
	}
	parent := l.fields().At(at.Parent())
	return parent != nil && parent.Values != nil
}

// holdingBelow searches for the error's value below a path, or near one that cannot be written.
func (l locator) holdingBelow(at schema.Path, err *field.Error) []schema.Path {
	if !l.written(at) && (!l.undeclared(at) || len(at.Existing(l.object)) == 0) {
		return nil
	}
	root := at.Existing(l.object)
	value, _ := root.Find(l.object)
	var found []schema.Path
	schema.Walk(value, func(below schema.Path, _ any) {
		found = append(found, l.holding(root.Child(below...), err)...)
	})
	// "must be less than or equal to cpu limit" tells equal quantities apart.
	if i := slices.IndexFunc(found, func(p schema.Path) bool { return strings.Contains(err.Detail, " "+p.Key()+" ") }); i >= 0 {
		return found[i : i+1]
	}
	return found
}

// word makes the problem of an error at its place, in terms of what is written there.
func (l locator) word(at schema.Path, err field.Error) schema.Problem {
	value, written := at.Find(l.object)
	onKey := written && l.isKeyOf(at, &err) && !same(value, err.BadValue)
	switch {
	case onKey:
		return verdict.Problem(l.object, at.Parent(), &err)
	case written && same(value, err.BadValue):
		err.BadValue = value
	case written && err.BadValue == "":
		err.BadValue = nil
	case !written && at.Key() != "" && err.Type != field.ErrorTypeForbidden && isZero(err.BadValue):
		err.Type = field.ErrorTypeRequired
	}
	problem := verdict.Problem(l.object, at, &err)
	if !written && spell(err.BadValue) != "" && problem.Code == schema.CodeInvalidValue && l.fields().At(at) != nil {
		problem.Message += " (this is its default)"
		problem.Suggestion = ""
	}
	return problem
}

// plain returns an error's value as a manifest would hold it, or unchanged if it is no scalar.
func plain(bad any) any {
	v := reflect.Indirect(reflect.ValueOf(bad))
	if !v.IsValid() {
		return nil
	}
	switch bad := v.Interface().(type) {
	case field.OmitValueType:
		return nil
	case resource.Quantity:
		return bad.String()
	case intstr.IntOrString:
		if bad.Type == intstr.Int {
			return int64(bad.IntVal)
		}
		return bad.StrVal
	}
	switch {
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	}
	return v.Interface()
}

// spell returns a string or number as text, and anything else as "".
func spell(value any) string {
	switch value := plain(value).(type) {
	case string, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

func isZero(bad any) bool { return bad == nil || reflect.ValueOf(bad).IsZero() }

// same reports whether a written scalar is an error's value, which may be a respelt quantity.
func same(written, bad any) bool {
	a, b := spell(written), spell(bad)
	return a != "" && b != "" && (a == b || respelt(a) == b)
}
