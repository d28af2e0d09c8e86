package crd

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/celoffer"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

// withOffers adds what completion knows of a property beyond OpenAPI.
func withOffers(name string, f *schema.Field) *schema.Field {
	switch name {
	case "apiextensions.CustomResourceDefinitionSpec.scope":
		return words.With(f, words.Always(words.Closed(apiextensionsv1.NamespaceScoped, apiextensionsv1.ClusterScoped)))
	case "apiextensions.CustomResourceConversion.strategy":
		return words.With(f, words.Always(words.Closed(apiextensionsv1.NoneConverter, apiextensionsv1.WebhookConverter)))
	case "apiextensions.CustomResourceColumnDefinition.type":
		return words.With(f, words.Always(words.Closed("string", "integer", "number", "boolean", "date")))
	case "apiextensions.JSONSchemaProps.required":
		return words.With(f, siblingProperties)
	case "apiextensions.ValidationRule.rule", "apiextensions.ValidationRule.messageExpression":
		f = new(*f)
		f.Complete = completeRule
	}
	return f
}

// siblingProperties names the properties of the schema that has the list.
func siblingProperties(template schema.Object, item schema.Path, _ schema.Resolver) []schema.Offer {
	return words.Free(schema.SortedKeys(schema.Get[schema.Object](template, item.Parent().Parent().Child("properties")...))...)
}

// completeRule completes a string in an item of x-kubernetes-validations, in the schema of any template.
func completeRule(template schema.Object, at schema.Path, offset int, _ schema.Resolver) []schema.Offer {
	rule := at.Parent()
	owner := rule.Parent().Parent()
	self := describeDraft(schema.Get[schema.Object](template, owner...))
	self.Embedded = self.Embedded || slices.Equal(owner[max(len(owner)-2, 0):], schema.Path{"schema", "openAPIV3Schema"})
	addIdentity(self)
	oldSelf := self
	if schema.Get[bool](template, rule.Child("optionalOldSelf")...) {
		oldSelf = celoffer.Optional(self)
	}
	return celoffer.Rule(self, oldSelf).Complete(schema.Get[string](template, at...), 0, offset)
}

// describeDraft describes a schema that may be half-typed.
func describeDraft(openAPI schema.Object) *schema.Field {
	readable := copyOf(openAPI)
	removeAll(readable, inspect(openAPI, schemaType, nil, anyCase).illTyped)
	var decoded apiextensionsv1.JSONSchemaProps
	_ = Decode(readable, &decoded) // what could be decoded is worth offering
	return schema.FieldOf(&decoded)
}

// addIdentity gives each manifest in a fresh tree the fields that rules can always read, and no other metadata.
func addIdentity(f *schema.Field) {
	if f == nil {
		return
	}
	for _, property := range f.Properties {
		addIdentity(property)
	}
	addIdentity(f.Items)
	addIdentity(f.Values)
	if !f.Embedded {
		return
	}
	if f.Properties == nil {
		f.Properties = map[string]*schema.Field{}
	}
	text := &schema.Field{Types: []string{"string"}}
	f.Properties["apiVersion"], f.Properties["kind"] = text, text
	f.Properties["metadata"] = &schema.Field{Types: []string{"object"}, Properties: map[string]*schema.Field{"name": text, "generateName": text}}
}
