package crd

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crd-ls/crd-ls/schema"
)

func TestUpstreamText(t *testing.T) {
	messages := slices.Concat(messagesAboutAnObject(t), messagesAboutCRDs(t))
	for _, pattern := range upstreamText.Unmatched(messages) {
		t.Errorf("upstream no longer says %q", pattern)
	}
}

func messagesAboutAnObject(t *testing.T) (messages []string) {
	crd := derive(t, widgets(t, `{type: object, properties: {
		choice: {type: string, oneOf: [{minLength: 5}], allOf: [{pattern: b}]}, small: {type: integer, format: int32}, flag: {type: boolean}, absent: {type: integer}},
		x-kubernetes-validations: [{rule: "false"}, {rule: "1 +"}, {rule: self.absent > 1}]}`)).CRD
	v, err := newValidator(crd, &crd.Spec.Versions[0])
	if err != nil {
		t.Fatal(err)
	}
	object := widget(t, "{name: a}", "{choice: a, small: 3000000000, flag: 1}")
	errs, _ := validateOpenAPI(v.values.root, object)
	for _, err := range errs {
		_, requirement, _ := strings.Cut(err.Error(), inBody)
		messages = append(messages, err.Error(), requirement)
	}
	for _, budget := range []int64{0, celconfig.RuntimeCELCostBudget} {
		failures, _ := cel.NewValidator(v.structural, true, celconfig.PerCallLimit).Validate(t.Context(), nil, v.structural, object, nil, budget)
		for _, err := range failures {
			messages = append(messages, err.Detail)
		}
	}
	return messages
}

func messagesAboutCRDs(t *testing.T) (messages []string) {
	misnamed := widgets(t, `{type: object}`)
	version := schema.Get[schema.Object](misnamed, "spec", "versions", 0)
	version["subresources"] = schema.Object{"status": schema.Object{}}
	SchemaPath(0).Child("not").Set(misnamed, schema.Object{"properties": schema.Object{"undeclared": schema.Object{}}})
	versionsPath.Set(misnamed, []any{version, version})
	schema.Path{"metadata", "name"}.Set(misnamed, "other.example.com")
	for _, manifest := range []schema.Object{
		misnamed,
		widgets(t, `{type: object, id: a}`),
		widgets(t, `{type: object, properties: {a: {}}, anyOf: [{description: a, properties: {b: {}}}]}`),
		widgets(t, `{type: array, items: {type: string}, x-kubernetes-validations: [{rule: "self.all(a, self.all(b, a.contains(b)))"}]}`),
		widgets(t, `{type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string, format: colour}}}}`),
	} {
		errs, warnings := create(derive(t, manifest).CRD)
		messages = append(messages, warnings...)
		for _, err := range errs {
			messages = append(messages, err.Detail)
		}
	}
	return messages
}
