package gatekeeper

import (
	"slices"

	templatesv1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1"
	templatesv1beta1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1beta1"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/crds"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// define returns the CRD of a template's constraints, or why there can be none.
// It reads only what the CRD is made of, so faults elsewhere do not hide it.
func define(template schema.Object) (*schema.Definition, []schema.Problem) {
	if constraintKind(template).Kind == "" {
		return nil, []schema.Problem{schema.Errorf(schema.CodeMissingField, kindPath, "a template must name its constraint kind in %s", kindPath)}
	}
	var definition *schema.Definition
	err := guarded(func() error {
		versionless, err := toVersionless(template)
		if err != nil {
			return err
		}
		internal, err := crds.CreateCRD(versionless, crds.CreateSchema(versionless, &target.K8sValidationTarget{}))
		if err != nil {
			return err
		}
		var derived schema.CRD
		if err := apiextensionsv1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(internal, &derived, nil); err != nil {
			return err
		}
		definition, err = crd.Define(&derived, origin)
		return err
	})
	if err != nil {
		return nil, unreadableSchema(template, err)
	}
	for _, kind := range definition.Kinds {
		addChecks(kind, constraintProblems)
		webhook := kind.Validate
		kind.Validate = func(constraint schema.Object, kinds schema.Resolver) []schema.Problem {
			return append(webhook(constraint, kinds), unmatchedKinds(constraint, kinds)...)
		}
		describe(kind, constraintFields)
	}
	return definition, nil
}

// toVersionless applies the defaults of the template's version, of which
// v1alpha1 and v1beta1 have the same. Values of the wrong type are left out:
// the API server reports them.
func toVersionless(template schema.Object) (*templates.ConstraintTemplate, error) {
	validation := schema.Object{"openAPIV3Schema": schema.Get[any](template, openAPIPath...)}
	if legacy, ok := schema.Get[any](template, legacyPath...).(bool); ok {
		validation["legacySchema"] = legacy
	}
	part := schema.Object{"spec": schema.Object{"crd": schema.Object{"spec": schema.Object{"validation": validation}}}}

	var versioned interface {
		ToVersionless() (*templates.ConstraintTemplate, error)
	} = &templatesv1beta1.ConstraintTemplate{}
	if schema.GVKOf(template).Version == "v1" {
		versioned = &templatesv1.ConstraintTemplate{}
	}
	if err := decode(part, versioned); err != nil {
		return nil, err
	}
	versionless, err := versioned.ToVersionless()
	if err != nil {
		return nil, err
	}
	names := &versionless.Spec.CRD.Spec.Names
	names.Kind = constraintKind(template).Kind
	_ = decode(schema.Get[any](template, namesPath.Child("shortNames")...), &names.ShortNames)
	_ = decode(schema.Get[any](template, "metadata", "labels"), &versionless.Labels)
	return versionless, nil
}

var legacyPath = openAPIPath.Parent().Child("legacySchema")

// isLegacy reports whether the schema lets undeclared parameters through.
func isLegacy(template schema.Object) bool {
	if legacy, ok := schema.Get[any](template, legacyPath...).(bool); ok {
		return legacy
	}
	return schema.GVKOf(template).Version != "v1"
}

// unreadableSchema locates an error that upstream gives without a place.
func unreadableSchema(template schema.Object, err error) []schema.Problem {
	openAPI := schema.Get[any](template, openAPIPath...)
	if problems := crd.KeywordTypeFaults(openAPI, openAPIPath); len(problems) > 0 {
		return problems
	}
	var problems []schema.Problem
	for _, at := range itemsWritten(template, "array") {
		problems = append(problems, schema.Errorf(schema.CodeInvalidSchema, at, "items must be one schema for all items, not a list").AtKey())
	}
	if problems == nil {
		problems = append(problems, schema.Errorf(schema.CodeInvalidSchema, openAPIPath, "Gatekeeper cannot read this schema: %s", verdict.Tidy(err.Error())).AtKey())
	}
	return problems
}

// itemsWritten returns the places where a list's items is a value of the given type.
func itemsWritten(template schema.Object, typ string) []schema.Path {
	var places []schema.Path
	schema.Walk(schema.Get[any](template, openAPIPath...), func(at schema.Path, value any) {
		if schema.Get[string](value, "type") == "array" && schema.TypeOf(schema.Get[any](value, "items")) == typ {
			places = append(places, openAPIPath.Child(at...).Child("items"))
		}
	})
	return places
}

// origin translates a path in the derived CRD to one in the template.
func origin(inCRD schema.Path) schema.Path {
	root := crd.SchemaPath(schema.Any)
	parameters := root.Child("properties", "spec", "properties", "parameters")
	switch {
	case inCRD.HasPrefix(parameters...):
		return openAPIPath.Child(inCRD[len(parameters):]...)
	case inCRD.HasPrefix(root...) && len(inCRD) == len(root):
		return openAPIPath
	case inCRD.HasPrefix("spec", "names", "shortNames"):
		return namesPath.Child(inCRD[2:]...)
	case inCRD.HasPrefix("spec", "names"), inCRD.HasPrefix(namePath...):
		return kindPath
	case inCRD.HasPrefix("metadata", "labels"):
		return inCRD
	}
	return schema.Path{"spec", "crd"}.Child(inCRD...)
}

// definitionFaults returns the API server's objections to the CRD, reworded
// where they are about something that the user never wrote.
func definitionFaults(template schema.Object, definition *schema.Definition) []schema.Problem {
	faults := slices.Clone(crd.TemplateFaults(definition))
	for i, fault := range faults {
		_, written := fault.Path.Find(template)
		switch {
		case fault.Severity != schema.Error:
		case fault.Path.Equal(kindPath):
			faults[i] = schema.Errorf(schema.CodeInvalidTemplate, kindPath,
				"a constraint kind is at most 59 letters, digits and inner hyphens, and starts with a letter")
		case fault.Path.Key() == "x-kubernetes-preserve-unknown-fields" && !written && isLegacy(template):
			faults[i].Message = "a legacy schema keeps unknown fields here, which the other keywords forbid; set legacySchema: false"
		}
	}
	// The decoder drops `items: string`, which only a legacy schema can do without.
	for _, at := range itemsWritten(template, "string") {
		problem := schema.Warningf(schema.CodeDroppedField, at, "Gatekeeper ignores items that is not a schema; write {type: %s}",
			schema.Shorten(schema.Get[string](template, at...), 20))
		if i := slices.IndexFunc(faults, func(p schema.Problem) bool { return p.Path.Equal(at) }); i >= 0 {
			faults[i].Message = problem.Message
		} else {
			faults = append(faults, problem)
		}
	}
	return schema.Distinct(faults)
}
