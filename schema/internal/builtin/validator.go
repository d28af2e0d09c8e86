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
	return guarded(func() []schema.Problem { return v.withoutEchoes(object, v.judge(object)) })
}

// guarded turns a panic into a warning. Some objects make the real server panic too.
func guarded(judge func() []schema.Problem) (problems []schema.Problem) {
	if err := schema.Guard(func() { problems = judge() }); err != nil {
		return []schema.Problem{schema.Warningf(schema.CodeInternalError, kindPath, "not fully checked: Kubernetes' validation failed with a %v", err)}
	}
	return problems
}

// withoutEchoes drops the errors that go away when misspelt values are
// corrected, such as those on a load balancer's fields under "type: Loadbalancer".
func (v *validator) withoutEchoes(object schema.Object, problems []schema.Problem) []schema.Problem {
	misspelt := func(p schema.Problem) bool {
		return p.Code == schema.CodeInvalidValue && p.Suggestion != "" && !p.OnKey
	}
	if len(problems) < 2 || !slices.ContainsFunc(problems, misspelt) {
		return problems
	}
	corrected := runtime.DeepCopyJSON(object)
	for _, p := range problems {
		if misspelt(p) {
			p.Path.Set(corrected, p.Suggestion)
		}
	}
	remaining := v.judge(corrected)
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return !misspelt(p) && !slices.ContainsFunc(remaining, func(q schema.Problem) bool { return q.Path.Equal(p.Path) })
	})
}

func (v *validator) judge(object schema.Object) []schema.Problem {
	if !hasHugeExponent(object) {
		if typed, ok := v.decode(object); ok && !v.release.differsIn(object, v.goType) {
			return v.submit(object, typed)
		}
	}
	return v.judgeInParts(object)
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
