package builtin

import (
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// A validator checks the objects of one API.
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
	if tooMuchCEL(v.gvk, object) {
		return []schema.Problem{schema.Warningf(schema.CodeLimitExceeded, kindPath, "not checked: %s", cost.TooMuchCEL)}
	}
	run := validation{validator: v}
	problems := run.withoutTypoEffects(object, run.check(object))
	if run.incomplete != nil {
		problems = append(problems, *run.incomplete)
	} else if !schema.HasErrors(problems) {
		problems = append(problems, v.podWarnings(object, problems)...)
	}
	return problems
}

// A validation is the work on one object, which may be submitted in several variants.
type validation struct {
	*validator
	// incomplete is the warning that some of the work was left undone. It is
	// kept apart from the problems, so that no filter of those can drop it.
	incomplete *schema.Problem
}

// withoutTypoEffects drops the errors that go away when misspelt values are
// corrected, such as those on a load balancer's fields under "type: Loadbalancer".
func (v *validation) withoutTypoEffects(object schema.Object, problems []schema.Problem) []schema.Problem {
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
	remaining := v.check(corrected)
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return !misspelt(p) && !slices.ContainsFunc(remaining, func(q schema.Problem) bool { return q.Path.Equal(p.Path) })
	})
}

func (v *validation) check(object schema.Object) []schema.Problem {
	if !hasHugeExponent(object) {
		if typed, ok := v.decodeQuickly(object); ok && !v.release.differsIn(object, v.goType) {
			return v.submit(object, typed)
		}
	}
	return v.checkUndecodable(object)
}

// submit creates a decoded object, and places the answer in the object as written.
func (v *validation) submit(written schema.Object, typed runtime.Object) []schema.Problem {
	var errs field.ErrorList
	var warnings []string
	var unreadable error
	// Some objects make the real server panic too.
	panicked := bug.Expect(func() {
		v.scheme.Default(typed)
		var internal runtime.Object
		if internal, unreadable = v.scheme.UnsafeConvertToVersion(typed, runtime.InternalGroupVersioner); unreadable == nil {
			errs, warnings = v.create(internal)
		}
	})
	switch {
	case panicked != nil:
		v.incomplete = new(schema.Warningf(schema.CodeInternalError, kindPath, "not fully checked: Kubernetes' validation failed with a %v", panicked))
		return nil
	case unreadable != nil:
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, kindPath, "the server cannot read this %s: %s", v.gvk.Kind, verdict.Tidy(unreadable.Error()))}
	case len(errs) > 0:
		problems, complete := v.locator(written).problems(errs)
		if !complete {
			v.stoppedAtLimit()
		}
		return problems
	}
	var problems []schema.Problem
	for _, text := range slices.Sorted(slices.Values(warnings)) {
		problems = append(problems, v.locator(written).warning(text))
	}
	return problems
}
