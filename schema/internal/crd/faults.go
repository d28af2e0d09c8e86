package crd

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// faults returns the server's objections to creating a defaulted CRD, as paths in its v1 form.
func faults(crd *schema.CRD) []schema.Problem {
	warnings, canValidate := checkLimits(crd)
	if !canValidate {
		return warnings
	}
	return append(serverFaults(crd), warnings...)
}

func serverFaults(crd *schema.CRD) []schema.Problem {
	var errs field.ErrorList
	var warnings []string
	run := func() { errs, warnings = create(crd) }
	if i := slices.IndexFunc(crd.Spec.Versions, lacksSchema); i >= 0 {
		// The real server also panics on selectableFields in a version without a schema.
		if bug.Expect(run) != nil {
			return []schema.Problem{schema.MissingField(SchemaPath(i))}
		}
	} else if panicked := bug.Expect(run); panicked != nil {
		// And on those of a schema that is not structural. Without them it says what is wrong.
		if schema.Guard(func() { errs, warnings = create(withoutSelectableFields(crd)) }) != nil || len(errs) == 0 {
			return []schema.Problem{notChecked(schema.CodeInternalError, panicked)}
		}
	}
	if len(errs) == 0 && len(warnings) == 0 {
		return nil
	}
	object := asObject(crd)
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	var problems []schema.Problem
	for _, err := range errs {
		if isConsequence(crd, err, errs) {
			continue
		}
		at := verdict.Path(object, externalPath(err.Field))
		for _, p := range describeFault(object, at, err) {
			if onlyLaterRefuse(object, at, err) {
				p.Severity, p.Message = schema.Warning, "a later Kubernetes will refuse this: "+p.Message
			}
			problems = append(problems, p)
		}
	}
	problems = cascade.OnePerToken(problems)
	slices.Sort(warnings)
	for _, text := range slices.Compact(warnings) {
		problems = append(problems, placeWarning(object, text)...)
	}
	return problems
}

func withoutSelectableFields(crd *schema.CRD) *schema.CRD {
	crd = crd.DeepCopy()
	for i := range crd.Spec.Versions {
		crd.Spec.Versions[i].SelectableFields = nil
	}
	return crd
}

func asObject(crd *schema.CRD) (object schema.Object) {
	encoded, _ := json.Marshal(crd) // it was decoded from JSON
	_ = utiljson.Unmarshal(encoded, &object)
	return object
}

func create(crd *schema.CRD) (field.ErrorList, []string) {
	internal := new(apiextensions.CustomResourceDefinition)
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd.DeepCopy(), internal, nil); err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), nil, err.Error())}, nil
	}
	internal.Namespace, internal.ManagedFields = "", nil
	ctx, strategy := context.Background(), customresourcedefinition.NewStrategy(nil)
	strategy.PrepareForCreate(ctx, internal)
	return strategy.Validate(ctx, internal), strategy.WarningsOnCreate(ctx, internal)
}

func lacksSchema(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
	return version.Schema == nil || version.Schema.OpenAPIV3Schema == nil
}

// SchemaPath is where a CRD, or a template that is laid out like one, has the schema of a version.
func SchemaPath(version any) schema.Path {
	return schema.Path{"spec", "versions", version, "schema", "openAPIV3Schema"}
}

// externalPaths translates prefixes of the internal type's paths. That type
// lifts what all versions have in common to the top of the spec.
var externalPaths = [][2]string{
	{"spec.validation", "spec.versions[0].schema"},
	{"spec.subresources", "spec.versions[0].subresources"},
	{"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns"},
	{"spec.selectableFields", "spec.versions[0].selectableFields"},
	{"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"},
	{"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions"},
}

func externalPath(path string) string {
	for _, pair := range externalPaths {
		if rest, ok := strings.CutPrefix(path, pair[0]); ok {
			path = pair[1] + rest
		}
	}
	if column, ok := strings.CutSuffix(path, "].JSONPath"); ok {
		return column + "].jsonPath"
	}
	return path
}

// placeWarning finds the keywords that a warning is about, since it names no path.
func placeWarning(object schema.Object, text string) []schema.Problem {
	format, set := unknownFormat.FindStringSubmatch(text), nonScalarSet.FindStringSubmatch(text)
	if format == nil && set == nil {
		return []schema.Problem{verdict.Warning(object, externalPath(text))}
	}
	var problems []schema.Problem
	schema.Walk(object, func(at schema.Path, node any) {
		switch {
		case !inSchema(at):
		case format != nil && schema.Get[string](node, "format") == format[1] && (emulates(numberFormatsSince) || schema.Get[string](node, "type") == "string"):
			problems = append(problems, schema.Warningf(schema.CodeServerWarning, at.Child("format"),
				"the API server does not know the format %q and will not check it", format[1]))
		case set != nil && emulates(setWarningSince) && schema.Get[string](node, "x-kubernetes-list-type") == "set" && schema.Get[string](node, "items", "type") == set[1]:
			problems = append(problems, schema.Warningf(schema.CodeServerWarning, at.Child("x-kubernetes-list-type"), "%s", text))
		}
	})
	return problems
}

func inSchema(at schema.Path) bool {
	return at.HasPrefix(SchemaPath(schema.Any)...)
}
