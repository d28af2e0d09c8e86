package kratix

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

var apiPath = schema.Path{"spec", "api"}

type (
	openAPI    = apiextensionsv1.JSONSchemaProps
	properties = map[string]openAPI
)

func apiOf(promise schema.Object) schema.Object {
	return schema.Get[schema.Object](promise, apiPath...)
}

func hasAPI(promise schema.Object) bool { return len(apiOf(promise)) > 0 }

// define reads the API as Kratix does, and lets change finish each of its versions.
func define(promise schema.Object, change func(*apiextensionsv1.CustomResourceDefinitionVersion)) (*schema.Definition, error) {
	var api schema.CRD
	if err := crd.Decode(apiOf(promise), &api); err != nil {
		return nil, err
	}
	for i := range api.Spec.Versions {
		version := &api.Spec.Versions[i]
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue // the API server objects to that
		}
		root := version.Schema.OpenAPIV3Schema
		if root.Properties == nil {
			root.Properties = properties{}
		}
		if version.Storage {
			limitName(root)
		}
		change(version)
	}
	return crd.Define(&api, func(inCRD schema.Path) schema.Path { return apiPath.Child(inCRD...) })
}

// limitName keeps requests' names short enough to be label values. As in
// Kratix, a metadata that is declared without properties is left alone.
func limitName(root *openAPI) {
	metadata, declared := root.Properties["metadata"]
	if !declared {
		metadata = openAPI{Type: "object", Properties: properties{}}
		root.Properties["metadata"] = metadata
	}
	if metadata.Properties == nil {
		return
	}
	name := metadata.Properties["name"]
	if name.Type == "" {
		name = openAPI{Type: "string"}
	}
	name.MaxLength = new(int64(63))
	metadata.Properties["name"] = name
}

// replaceStatus does what the controller does before it creates the CRD. The
// status is open, and leaves out the fields of Kratix's own bookkeeping.
func replaceStatus(version *apiextensionsv1.CustomResourceDefinitionVersion) {
	version.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}
	if len(version.AdditionalPrinterColumns) == 0 {
		version.AdditionalPrinterColumns = []apiextensionsv1.CustomResourceColumnDefinition{
			{Name: "message", Type: "string", JSONPath: ".status.message"},
			{Name: "status", Type: "string", JSONPath: `.status.conditions[?(@.type=="Reconciled")].message`},
		}
	}
	text := openAPI{Type: "string"}
	condition := openAPI{Type: "object", Properties: properties{
		"type": text, "status": text, "reason": text, "message": text, "lastTransitionTime": {Type: "string", Format: "datetime"},
	}}
	version.Schema.OpenAPIV3Schema.Properties["status"] = openAPI{Type: "object", XPreserveUnknownFields: new(true), Properties: properties{
		"message":            text,
		"observedGeneration": {Type: "integer", Format: "int64"},
		"conditions":         {Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &condition}},
	}}
}

// apiProblems has the API server's verdict twice: the webhook tries the CRD
// out as it is written, and the controller creates it with another status.
func apiProblems(promise schema.Object) []schema.Problem {
	if !hasAPI(promise) {
		return nil
	}
	written, err := define(promise, func(*apiextensionsv1.CustomResourceDefinitionVersion) {})
	if err != nil {
		return unreadable(promise, err)
	}
	served, err := define(promise, replaceStatus)
	if err != nil {
		return unreadable(promise, err)
	}
	return append(crd.TemplateFaults(written, served), dropped(promise)...)
}

// shapeProblems returns the API's problems of one code: wrong types, or unknown fields.
func shapeProblems(promise schema.Object, code schema.Code) []schema.Problem {
	problems := schema.CheckShape(crd.ManifestFields(), apiOf(promise))
	return schema.Below(apiPath, slices.DeleteFunc(problems, func(p schema.Problem) bool { return p.Code != code }))
}

func unreadable(promise schema.Object, err error) []schema.Problem {
	if problems := shapeProblems(promise, schema.CodeWrongType); len(problems) > 0 {
		return problems
	}
	return []schema.Problem{schema.Errorf(schema.CodeInvalidTemplate, apiPath, "api is not a CRD: %s", schema.Shorten(err.Error(), 160)).AtKey()}
}

// dropped warns about what does not reach the CRD.
func dropped(promise schema.Object) []schema.Problem {
	var problems []schema.Problem
	for _, problem := range shapeProblems(promise, schema.CodeUnknownField) {
		// The server checks an embedded manifest's metadata, and encoding/json ignores case.
		if !problem.Path.HasPrefix(apiPath.Child("metadata")...) && !strings.EqualFold(problem.Suggestion, problem.Path.Key()) {
			problem.Code, problem.Severity, problem.Message = schema.CodeDroppedField, schema.Warning, "Kratix ignores the "+problem.Message
			problems = append(problems, problem)
		}
	}
	versions := apiPath.Child("spec", "versions")
	for i := range schema.Get[[]any](promise, versions...) {
		status := versions.Child(i, "schema", "openAPIV3Schema", "properties", "status")
		if schema.Get[any](promise, status.Child("properties")...) != nil {
			problems = append(problems, schema.Warningf(schema.CodeDroppedField, status, "Kratix replaces this schema with its own, which takes any field").AtKey())
		}
		if scale := versions.Child(i, "subresources", "scale"); schema.Get[any](promise, scale...) != nil {
			problems = append(problems, schema.Warningf(schema.CodeDroppedField, scale, "Kratix serves no subresource but status").AtKey())
		}
	}
	return problems
}
