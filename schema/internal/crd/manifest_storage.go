package crd

import (
	"context"
	"encoding/json"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// manifestStorage is the [apply.Storage] of CRDs themselves.
type manifestStorage struct{}

func (manifestStorage) Types() managedfields.TypeConverter { return manifestTypes() }

func (manifestStorage) Refusals(_ context.Context, object schema.Object) []schema.Problem {
	return ValidateManifest(object, nil)
}

func (manifestStorage) Create(_ context.Context, manifest schema.Object) (stored schema.Object, accepted bool) {
	derive := deriveManifest
	if schema.GVKOf(manifest) == legacyKind {
		derive = deriveLegacy
	}
	definition, err := derive(manifest)
	if err != nil {
		return nil, false
	}
	_, isWithinLimits := checkLimits(definition.CRD)
	return asObject(definition.CRD), isWithinLimits && !schema.HasErrors(definition.Faults())
}

func (manifestStorage) Read(object schema.Object, _ schema.Mode) schema.Object {
	definition, err := deriveManifest(object)
	if err != nil || object == nil {
		return nil
	}
	return asObject(definition.CRD)
}

// internalOf returns nil for what cannot be decoded.
func internalOf(object schema.Object) *apiextensions.CustomResourceDefinition {
	internal := new(apiextensions.CustomResourceDefinition)
	definition, err := deriveManifest(object)
	if err != nil || apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(definition.CRD, internal, nil) != nil {
		return nil
	}
	internal.ObjectMeta = metav1.ObjectMeta{Name: internal.Name, Labels: internal.Labels, Annotations: internal.Annotations, ResourceVersion: "1", Generation: 1}
	return internal
}

func (manifestStorage) Update(ctx context.Context, stored, merged schema.Object) (errs field.ErrorList) {
	old, object := internalOf(stored), internalOf(merged)
	if old == nil || object == nil {
		return nil
	}
	strategy := customresourcedefinition.NewStrategy(nil)
	strategy.PrepareForCreate(ctx, old)
	apiextensions.SetCRDCondition(old, apiextensions.CustomResourceDefinitionCondition{Type: apiextensions.Established, Status: apiextensions.ConditionTrue})
	strategy.PrepareForUpdate(ctx, object, old)
	if panicked := bug.Expect(func() { errs = strategy.ValidateUpdate(ctx, object, old) }); panicked != nil { // the real server panics too
		return field.ErrorList{field.InternalError(nil, panicked)}
	}
	for _, err := range errs {
		if err.Field = externalPath(err.Field); strings.HasPrefix(err.Field, "status.storedVersions[") {
			err.Detail = "objects are stored in it; it can go once they are migrated, and it is out of status.storedVersions"
		}
	}
	return errs
}

func (manifestStorage) Describe(object schema.Object, err *field.Error) schema.Problem {
	at := verdict.Path(object, err.Field)
	problem := verdict.Problem(object, at, err)
	if at.HasPrefix("status") { // a stored version is gone
		problem.Path = versionsPath
	} else if onlyLaterRefuse(object, at, err) {
		problem.Severity = schema.Warning
	}
	return problem
}

// Size is that of v1beta1, which is stored, and has a schema that all versions share only once.
func (manifestStorage) Size(object schema.Object) int {
	internal, legacy := internalOf(object), new(v1beta1.CustomResourceDefinition)
	if internal == nil || v1beta1.Convert_apiextensions_CustomResourceDefinition_To_v1beta1_CustomResourceDefinition(internal, legacy, nil) != nil {
		return 0
	}
	encoded, _ := json.Marshal(legacy) // it came from JSON
	return len(encoded)
}
