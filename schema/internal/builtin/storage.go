package builtin

import (
	"context"
	"reflect"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
	podsecurity "k8s.io/pod-security-admission/api"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/apply"
)

// A storage is the [apply.Storage] of a built-in kind.
type storage struct {
	*validator
	plural string
	// strategy is nil for a kind that is never stored.
	strategy rest.RESTUpdateStrategy
}

func (v *validator) storage(plural string) apply.Storage {
	if v.goType == nil || v.create == nil {
		return nil
	}
	strategy, _ := strategies()[v.gvk.GroupKind().String()].(rest.RESTUpdateStrategy)
	return storage{v, plural, strategy}
}

// builtinTypes takes a tenth of a second to make.
var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(legacyscheme.Scheme) })

func (s storage) Types() managedfields.TypeConverter {
	switch {
	case s.strategy == nil:
		return nil
	case s.gvk.Group == apiregistration.GroupName: // client-go does not know it
		return managedfields.NewDeducedTypeConverter()
	}
	return builtinTypes()
}

func (s storage) GoValue() any { return reflect.New(s.goType).Interface() }

func (s storage) Refusals(_ context.Context, object schema.Object) []schema.Problem {
	return s.validate(object)
}

// internal decodes and defaults an object of any version of the kind, or returns nil.
func (s storage) internal(object schema.Object) (converted runtime.Object) {
	typed, err := s.scheme.New(schema.GVKOf(object))
	if err != nil || hasHugeQuantity(object, reflect.TypeOf(typed)) || decodeInto(typed, object) != nil {
		return nil
	}
	_ = bug.Expect(func() { // the verdict on a create tells of both
		s.scheme.Default(typed)
		converted, _ = s.scheme.UnsafeConvertToVersion(typed, runtime.InternalGroupVersioner)
	})
	return converted
}

// external is the reverse of [storage.internal], to this version.
func (s storage) external(internal runtime.Object) schema.Object {
	if internal == nil {
		return nil
	}
	typed, err := s.scheme.ConvertToVersion(internal, s.gvk.GroupVersion())
	if err != nil {
		return nil
	}
	s.scheme.Default(typed)
	object, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // it came from JSON
	return object
}

func (s storage) Create(_ context.Context, manifest schema.Object) (stored schema.Object, accepted bool) {
	object := s.internal(manifest)
	if object == nil || s.strategy == nil {
		return nil, false
	}
	_ = bug.Expect(func() { // then the server would not have stored it either
		errs, _ := s.create(object)
		s.strategy.Canonicalize(object)
		switch object := object.(type) {
		case *core.Service:
			object.Spec.HealthCheckNodePort = int32(schema.Get[int64](manifest, "spec", "healthCheckNodePort")) // and no stand-in
		case *core.PersistentVolumeClaim: // it has been bound since
			object.Status.Phase, object.Status.Capacity = core.ClaimBound, object.Spec.Resources.Requests
		}
		stored, accepted = s.external(object), len(errs) == 0
	})
	return stored, accepted
}

func (s storage) Read(object schema.Object, _ schema.Mode) schema.Object {
	if typed := s.GoValue(); object != nil && !hasHugeQuantity(object, s.goType) && runtime.DefaultUnstructuredConverter.FromUnstructured(object, typed) == nil {
		object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // so a number that is too large wraps round, as on the server
	}
	return s.external(s.internal(object))
}

func (s storage) Update(ctx context.Context, stored, merged schema.Object) (errs field.ErrorList) {
	old, object := s.internal(stored), s.internal(merged)
	if old == nil || object == nil {
		return nil
	}
	metadata, before := object.(metav1.ObjectMetaAccessor).GetObjectMeta(), old.(metav1.ObjectMetaAccessor).GetObjectMeta()
	metadata.SetNamespace(before.GetNamespace())
	for _, m := range []metav1.Object{before, metadata} {
		fillMetadata(m, s.strategy.NamespaceScoped())
		dropRepeatedOwners(m)
		m.SetResourceVersion("1")
		m.SetGeneration(before.GetGeneration())
	}
	ctx = request.WithRequestInfo(request.WithNamespace(ctx, metadata.GetNamespace()), &request.RequestInfo{
		IsResourceRequest: true, Verb: "patch", APIGroup: s.gvk.Group, APIVersion: s.gvk.Version, Resource: s.plural,
	})
	switch object := object.(type) {
	case *core.Service:
		errs = reallocate(old.(*core.Service), object)
	case *core.Namespace:
		_, errs = podsecurity.PolicyToEvaluate(object.Labels, podsecurity.Policy{})
	}
	panicked := bug.Expect(func() {
		s.strategy.PrepareForUpdate(ctx, object, old)
		errs = append(errs, rest.ValidateUpdate(ctx, object, old, s.strategy)...)
	})
	if panicked != nil { // the real server panics too
		errs = append(errs, field.InternalError(nil, panicked))
	}
	return errs
}

func (s storage) Describe(object schema.Object, err *field.Error) schema.Problem {
	if problems, _ := s.locator(object).problems(field.ErrorList{new(*err)}); len(problems) > 0 {
		return problems[0]
	}
	return schema.Errorf(schema.CodeInvalidValue, kindPath, "%s", err.Detail)
}

func (s storage) Size(object schema.Object) int {
	if typed, ok := s.decode(object); ok {
		if message, isProtobuf := typed.(interface{ Size() int }); isProtobuf {
			return message.Size()
		}
	}
	return 0
}
