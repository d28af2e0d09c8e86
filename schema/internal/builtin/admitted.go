package builtin

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/apply"
)

// Changed returns an object after the server has decoded and defaulted it, and has passed its internal form
// to change. An object that is not of a built-in kind, or cannot be decoded, is returned as it is.
func Changed(object schema.Object, change func(internal runtime.Object)) schema.Object {
	s, internal := decoded(object)
	if internal == nil || bug.Expect(func() { change(internal) }) != nil { // the verdict on the object tells of a panic
		return object
	}
	if changed := s.external(internal); changed != nil {
		return changed
	}
	return object
}

// Internal returns the internal form of an object, or nil.
func Internal(object schema.Object) runtime.Object {
	_, internal := decoded(object)
	return internal
}

func decoded(object schema.Object) (storage, runtime.Object) {
	validator := currentServer().validators[schema.GVKOf(object)]
	if validator == nil {
		return storage{}, nil
	}
	s := storage{validator: validator()}
	return s, s.internal(object)
}

// Defaulted returns an object as mutating admission gets it.
func Defaulted(object schema.Object) schema.Object { return Changed(object, func(runtime.Object) {}) }

// Prepared returns an object as validating admission gets it: with what the server sets when it creates one.
func Prepared(object schema.Object) schema.Object {
	if !IsBuiltIn(schema.GVKOf(object)) {
		resource := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
		fillMetadata(resource, resource.GetNamespace() != "")
		resource.SetName(cmp.Or(resource.GetName(), apply.GeneratedName(resource.GetGenerateName())))
		resource.SetGeneration(1)
		return resource.Object
	}
	return Changed(object, func(internal runtime.Object) {
		if create := currentServer().validators[schema.GVKOf(object)]().create; create != nil {
			create(internal)
		}
	})
}

// IsBuiltIn reports whether the server has a kind without any CRD.
func IsBuiltIn(gvk schema.GVK) bool { return currentServer().validators[gvk] != nil }

// Types says how the lists and maps of built-in kinds are merged.
func Types() managedfields.TypeConverter { return builtinTypes() }
