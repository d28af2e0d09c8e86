package crd

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// A resourceStorage is the [apply.Storage] of a custom resource.
type resourceStorage struct {
	*validator
	converter func() managedfields.TypeConverter
	// updates has the schema, which ratcheting and the rules on oldSelf go by.
	updates func() rest.RESTUpdateStrategy
}

func newResourceStorage(v *validator) resourceStorage {
	return resourceStorage{v, sync.OnceValue(v.types), sync.OnceValue(func() rest.RESTUpdateStrategy {
		whole, _ := v.values.whole() // the validator would not have compiled
		values := validation.NewSchemaValidatorFromOpenAPI(whole)
		return customresource.NewStrategy(nil, v.strategy.NamespaceScoped(), v.gvk, values, nil, v.structural, v.subresources.Status, v.subresources.Scale, nil)
	})}
}

func (s resourceStorage) Types() managedfields.TypeConverter { return s.converter() }

func (s resourceStorage) Refusals(ctx context.Context, object schema.Object) []schema.Problem {
	return s.validate(ctx, object)
}

func (s resourceStorage) RefusedNulls(object schema.Object) []schema.Problem {
	stored := s.Read(object, schema.ServerSide)
	if stored == nil {
		return nil
	}
	s.strategy.PrepareForCreate(context.Background(), &unstructured.Unstructured{Object: stored})
	problems, _ := s.values.validate(stored) // the verdict on a create tells of limits
	return slices.DeleteFunc(problems, func(p schema.Problem) bool {
		value, isWritten := p.Path.Find(object)
		return !isWritten || value != nil
	})
}

func (s resourceStorage) Create(ctx context.Context, manifest schema.Object) (stored schema.Object, accepted bool) {
	if schema.GVKOf(manifest).Version != s.gvk.Version && s.hasConverter {
		return nil, false
	}
	if stored = s.Read(manifest, schema.Create); stored == nil {
		return nil, false
	}
	stored["apiVersion"] = s.gvk.GroupVersion().String()
	admitMetadata(stored, s.strategy.NamespaceScoped())
	s.strategy.PrepareForCreate(ctx, &unstructured.Unstructured{Object: stored})
	return stored, !schema.HasErrors(s.validate(ctx, manifest))
}

func (s resourceStorage) Read(object schema.Object, mode schema.Mode) schema.Object {
	if object == nil {
		return nil
	}
	read, _ := s.prune(object)
	if metadata := read["metadata"]; mode == schema.ServerSide && s.prunes { // it keeps the nulls
		read = copyOf(object)
		pruning.Prune(read, s.structural, true)
		read["metadata"] = metadata
	}
	if s.applyDefaults(read) != nil || s.quantities && cost.HasExponent(read, hugeExponent) {
		return nil
	}
	return read
}

func (s resourceStorage) Update(ctx context.Context, stored, merged schema.Object) field.ErrorList {
	old, object := &unstructured.Unstructured{Object: copyOf(stored)}, &unstructured.Unstructured{Object: copyOf(merged)}
	for _, resource := range []*unstructured.Unstructured{old, object} {
		admitMetadata(resource.Object, s.strategy.NamespaceScoped())
		resource.SetKind(s.kind)
		resource.SetResourceVersion("1")
		resource.SetGeneration(1)
	}
	s.updates().PrepareForUpdate(ctx, object, old)
	return s.updates().ValidateUpdate(ctx, object, old)
}

func (resourceStorage) Describe(object schema.Object, err *field.Error) schema.Problem {
	return verdict.Problem(object, verdict.Path(object, err.Field), err)
}

func (resourceStorage) Size(object schema.Object) int {
	encoded, _ := json.Marshal(object) // it came from JSON
	return len(encoded)
}
