package builtin

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
)

// sift finds every misfit: a key or value that keeps the object from decoding.
// It returns a copy without them, and one in which those whose meaning is
// plain, such as a misspelt key or a quoted number, are mended.
func (v *validator) sift(object schema.Object) (misfits []schema.Problem, without, mended schema.Object) {
	s := &sieve{validator: v, object: object}
	without, _ = s.keep(object, v.goType, nil).(schema.Object)
	mended = runtime.DeepCopyJSON(without)
	for _, r := range s.repairs {
		// A key that belongs deeper may need a parent that is not written yet.
		if parent, _ := r.at.Parent().Find(mended); parent == nil {
			r.at.Parent().Set(mended, schema.Object{})
		}
		r.at.Set(mended, r.value)
	}
	return s.misfits, without, mended
}

type sieve struct {
	*validator
	object  schema.Object
	misfits []schema.Problem
	repairs []repair
}

// A repair is a value that fits at a path, where a misfit was probably meant to put it.
type repair struct {
	at    schema.Path
	value any
}

// keep returns the part of a value that decodes as t. A misfit becomes nil, so
// that list items keep their indices.
func (s *sieve) keep(value any, t reflect.Type, at schema.Path) any {
	l := layoutOf(t)
	list, isList := value.([]any)
	mapping, isMapping := value.(map[string]any)
	switch {
	case value == nil:
		return nil
	case t == reflect.TypeFor[resource.Quantity]() && hasHugeExponent(value):
		s.misfits = append(s.misfits, schema.Errorf(schema.CodeLimitExceeded, at, "%s has an exponent of over three digits, too many to compute with", schema.Subject(at)))
		return nil
	case l.leaf:
		if fits(value, t) {
			return value
		}
	case isList && t.Kind() == reflect.Slice:
		kept := make([]any, len(list))
		for i, item := range list {
			kept[i] = s.keep(item, indirect(t.Elem()), at.Child(i))
		}
		return kept
	case isMapping && t.Kind() != reflect.Slice:
		kept := make(map[string]any, len(mapping))
		for _, key := range schema.SortedKeys(mapping) {
			if childType := s.typeOfKey(t, at.Child(key)); childType != nil {
				kept[key] = s.keep(mapping[key], childType, at.Child(key))
			}
		}
		return kept
	}
	s.misfits = append(s.misfits, misfit(at, value, t))
	s.mend(at, value)
	return nil
}

// typeOfKey returns the type of the value at a key of a t, or nil to leave the key out.
func (s *sieve) typeOfKey(t reflect.Type, at schema.Path) reflect.Type {
	if t.Kind() == reflect.Map {
		return indirect(t.Elem())
	}
	l, key := layoutOf(t), at.Key()
	m, differs := s.release.member(l.definition, key)
	switch {
	case differs && !s.release.has(m):
		when := fmt.Sprintf("it needs Kubernetes 1.%d, not 1.%d", m.First, s.release.minor)
		if m.Last < s.release.minor {
			when = fmt.Sprintf("it was removed in Kubernetes 1.%d", m.Last+1)
		}
		s.misfits = append(s.misfits, schema.Errorf(schema.CodeUnknownField, at, "unknown field %q; %s", key, when).AtKey())
		return nil
	case !differs && l.fields[key] == nil:
		problem := schema.UnknownField(s.fields(), s.object, at)
		s.misfits = append(s.misfits, problem)
		if home := intendedPlace(problem); home != nil {
			value, _ := at.Find(s.object)
			s.mend(home, value)
		}
	}
	return l.fields[key]
}

// mend records the first reading of a value that fits at a path.
func (s *sieve) mend(at schema.Path, value any) {
	t := s.goType
	for _, step := range at {
		if t.Kind() == reflect.Map || t.Kind() == reflect.Slice {
			t = indirect(t.Elem())
		} else if t = layoutOf(t).fields[step.(string)]; t == nil {
			return
		}
	}
	candidates := readings(value)
	if i := slices.IndexFunc(candidates, func(reading any) bool { return !hasHugeExponent(reading) && fits(reading, t) }); i >= 0 {
		s.repairs = append(s.repairs, repair{at, runtime.DeepCopyJSONValue(candidates[i])})
	}
}

func fits(value any, t reflect.Type) bool {
	return decodeInto(reflect.New(t).Interface(), value) == nil
}
