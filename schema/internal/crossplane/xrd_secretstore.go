package crossplane

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
)

// addSecretStoreField adds the one field that Crossplane 1 gives composite
// resources and claims and Crossplane 2 does not.
func addSecretStoreField(derived *schema.CRD) {
	type (
		props      = apiextensionsv1.JSONSchemaProps
		properties = map[string]props
	)
	text := props{Type: "string"}
	texts := props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &text}}
	field := props{
		Type:        "object",
		Description: "Deprecated: only Crossplane 1 can publish connection details to an external secret store.",
		Required:    []string{"name"},
		Properties: properties{
			"name":      text,
			"configRef": {Type: "object", Properties: properties{"name": text}},
			"metadata":  {Type: "object", Properties: properties{"labels": texts, "annotations": texts, "type": text}},
		},
	}
	const name = "publishConnectionDetailsTo"
	for _, version := range derived.Spec.Versions {
		spec := version.Schema.OpenAPIV3Schema.Properties["spec"].Properties
		if _, declared := spec[name]; !declared {
			spec[name] = field
		}
	}
}
