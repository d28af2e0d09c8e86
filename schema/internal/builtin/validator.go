package builtin

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// A validator judges the objects of one API.
type validator struct {
	gvk     schema.GVK
	release *release
	scheme  *runtime.Scheme
	// goType is nil for an alpha API that the linked release no longer has.
	goType reflect.Type
	create creator
	fields func() *schema.Field
}

func newValidator(api *facts.API, r *release) *validator {
	gvk := gvkOf(api)
	v := &validator{gvk: gvk, release: r, scheme: schemeOf(gvk.Group), create: creatorOf(api)}
	v.goType = v.scheme.AllKnownTypes()[gvk]
	v.fields = sync.OnceValue(func() *schema.Field {
		if v.goType != nil {
			if f := r.fields.Field(definitionOf(v.goType)); f != nil {
				return f
			}
		}
		return &schema.Field{Types: []string{"object"}, Open: true}
	})
	return v
}

func (v *validator) validate(object schema.Object) []schema.Problem {
	if v.goType == nil || v.create == nil {
		problem := schema.Errorf(schema.CodeUnknownKind, kindPath, "not checked: the rules of %s %s are no longer part of Kubernetes", v.gvk.GroupVersion(), v.gvk.Kind)
		problem.Severity = schema.Info
		return []schema.Problem{problem}
	}
	var problems []schema.Problem
	if err := schema.Guard(func() { problems = v.judge(object) }); err != nil {
		problems = append(problems, schema.Warningf(schema.CodeInternalError, kindPath, "not fully checked: Kubernetes' validation failed with a %v", err))
	}
	return problems
}

func (v *validator) judge(object schema.Object) []schema.Problem {
	if !hasHugeExponent(object) {
		if typed, ok := v.decode(object); ok && !v.mayDiffer(object) {
			return v.submit(object, typed)
		}
	}
	// The server stops at an object that does not decode. To find its other
	// faults, ask about it twice: without the misfits, and with them mended as
	// well as can be guessed. What shows only once comes from the misfits.
	misfits, without, mended := v.sift(object)
	others := v.submitSifted(object, without)
	if len(misfits) > 0 && len(others) > 0 {
		second := v.submitSifted(object, mended)
		others = slices.DeleteFunc(others, func(p schema.Problem) bool {
			return slices.ContainsFunc(misfits, func(misfit schema.Problem) bool { return explains(misfit, p) }) ||
				!slices.ContainsFunc(second, func(q schema.Problem) bool { return p.Message == q.Message && p.Path.Equal(q.Path) })
		})
	}
	return append(misfits, others...)
}

// explains reports whether a problem lies at, in or directly around the place of a misfit.
func explains(misfit, p schema.Problem) bool {
	within := func(place schema.Path) bool { return p.Path.HasPrefix(place...) }
	if home := intendedPlace(misfit); home != nil && within(home) {
		return true
	}
	return within(misfit.Path) || misfit.Code != schema.CodeUnknownField && misfit.Path.HasPrefix(p.Path...)
}

// mayDiffer reports whether a value has a key that is a field in some releases only.
func (v *validator) mayDiffer(value any) bool {
	return len(v.release.differing()) > 0 && v.release.differsIn(value, v.goType)
}

// decode decodes as strictly as the server does for kubectl.
func (v *validator) decode(object schema.Object) (runtime.Object, bool) {
	typed := reflect.New(v.goType).Interface().(runtime.Object)
	return typed, decodeInto(typed, object) == nil
}

func decodeInto(target, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(text, target, strictjson.DisallowUnknownFields)
	if err == nil && len(unknown) > 0 {
		return unknown[0]
	}
	return err
}

func (v *validator) submitSifted(written, sifted schema.Object) []schema.Problem {
	typed, ok := v.decode(sifted)
	if !ok {
		return nil
	}
	return v.submit(written, typed)
}

// submit creates a decoded object, and places the answer in the object as written.
func (v *validator) submit(written schema.Object, typed runtime.Object) []schema.Problem {
	v.scheme.Default(typed)
	internal, err := v.scheme.UnsafeConvertToVersion(typed, runtime.InternalGroupVersioner)
	if err != nil {
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, kindPath, "the server cannot read this %s: %s", v.gvk.Kind, verdict.Tidy(err.Error()))}
	}
	errs, warnings := v.create(internal)
	if len(errs) > 0 {
		return v.locator(written).problems(errs)
	}
	var problems []schema.Problem
	for _, text := range slices.Sorted(slices.Values(warnings)) {
		problems = append(problems, v.locator(written).warning(text))
	}
	return problems
}
