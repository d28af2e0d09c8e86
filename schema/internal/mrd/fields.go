package mrd

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

func describe(served *schema.Field) *schema.Field {
	withKeywords := crd.Graft(served, crd.SchemaPath(0), crd.Keywords())
	return crd.Describe(withKeywords, map[string]string{
		"":                                   "Defines a provider's kind, whose CRD Crossplane creates once it is activated.",
		"spec.state":                         "Active creates the CRD, and cannot be undone. An activation policy can set it too.",
		"spec.connectionDetails":             "The keys that the resource writes to its connection Secret.",
		"spec.connectionDetails.name":        "The key.",
		"spec.connectionDetails.description": "What the key holds.",
		"spec.group":                         "The API group of the kind. The MRD's name must be PLURAL.GROUP.",
		"spec.names":                         "What the kind is called.",
		"spec.scope":                         "Whether its objects live in a namespace.",
		"spec.versions":                      "The versions of the kind. Exactly one must be stored.",
		"spec.versions.name":                 "The version in apiVersion, such as v1alpha1.",
		"spec.versions.served":               "Whether manifests may use this version.",
		"spec.versions.storage":              "Whether this is the version that the cluster stores.",
		"spec.versions.schema":               "The fields of this version.",
	})
}
