package crd

import (
	"errors"
	"reflect"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/apply"
)

var legacyKind = v1beta1.SchemeGroupVersion.WithKind(kindName)

// New returns the system whose templates are CustomResourceDefinitions themselves.
func New(schema.Options) schema.System {
	current := schema.Kind{
		GVK:        crdKind,
		Plural:     "customresourcedefinitions",
		ShortNames: []string{"crd", "crds"},
		Fields:     ManifestFields,
		Validate:   ValidateManifest,
		Apply:      apply.With(func() apply.Storage { return manifestStorage{} }),
	}
	legacy := current
	legacy.GVK, legacy.Deprecated, legacy.Fields, legacy.Validate, legacy.Apply = legacyKind, true, legacyFields, validateLegacy, nil
	return &system{kinds: []*schema.Kind{&current, &legacy}}
}

type system struct{ kinds []*schema.Kind }

func (*system) Name() string                  { return "Kubernetes" }
func (s *system) Kinds() []*schema.Kind       { return s.kinds }
func (*system) Templates() []schema.GroupKind { return []schema.GroupKind{crdKind.GroupKind()} }

func (*system) Outline(template schema.Object) schema.Outline {
	claim := Outline(template["spec"], schema.Path{"spec"})
	if claim.Group == "" || claim.Kind == "" {
		return schema.Outline{}
	}
	only := schema.Get[string](template, "spec", "version")
	if only != "" && schema.GVKOf(template) == legacyKind && len(schema.Get[[]any](template, "spec", "versions")) == 0 {
		claim.Versions = []string{only}
	}
	return schema.Outline{Claims: []schema.Claim{claim}}
}

func (s *system) Derive(template schema.Object, _ schema.Resolver) ([]*schema.Definition, error) {
	derive := deriveManifest
	if gvk := schema.GVKOf(template); gvk == legacyKind {
		derive = deriveLegacy
	} else if refusal := s.Refusal(gvk); refusal != nil {
		return nil, errors.New(refusal.Message)
	}
	definition, err := derive(template)
	if err != nil {
		return nil, err
	}
	return []*schema.Definition{definition}, nil
}

// Refusal implements [schema.Authority] for the group apiextensions.k8s.io.
func (*system) Refusal(gvk schema.GVK) *schema.Problem {
	if gvk.Group != crdKind.Group || gvk == crdKind || gvk == legacyKind {
		return nil
	}
	if gvk.Kind != kindName {
		problem := schema.Errorf(schema.CodeUnknownKind, schema.Path{"kind"}, "%s has no kind %s", gvk.Group, schema.Quote(gvk.Kind)).
			Suggest(gvk.Kind, []string{kindName})
		return &problem
	}
	served := crdKind.GroupVersion().String()
	problem := schema.Errorf(schema.CodeUnservedVersion, schema.Path{"apiVersion"}, "%s is not served in version %s; use %s", kindName, schema.Quote(gvk.Version), served)
	problem.Suggestion = served
	return &problem
}

// whyUnreadable replaces a decoder's error, which speaks of Go types, with the first ill-typed value.
func whyUnreadable(object schema.Object, target reflect.Type, err error) error {
	if found := inspect(object, target, nil, strict).illTyped; len(found) > 0 {
		return errors.New(found[0].Message)
	}
	return err
}
