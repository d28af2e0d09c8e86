package crossplane

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/crossplane/composition"
)

func xrdFields(served *schema.Field) *schema.Field {
	return crd.Describe(crd.Graft(served, crd.SchemaPath(0), crd.Keywords()), xrdDescriptions)
}

func compositionFields(served *schema.Field) *schema.Field {
	described := crd.Describe(served, compositionDescriptions)
	if served.At(schema.Path{"spec", "resources"}) != nil {
		for _, key := range []string{"resources", "patchSets"} {
			at := schema.Path{"spec", key}
			described = crd.Graft(described, at, describedLike(served.At(at), composition.InputFields().Child(key)))
		}
		described = crd.Graft(described, schema.Path{"spec", "environment"}, &schema.Field{
			Types: []string{"object"}, Open: true, Deprecated: true,
			Description: "Selects EnvironmentConfigs for the patches, until Crossplane 1.17.",
		})
	}
	return described
}

// describedLike returns a copy of f with the descriptions of the same fields in model.
func describedLike(f, model *schema.Field) *schema.Field {
	if f == nil || model == nil {
		return f
	}
	described := *f
	described.Description = model.Description
	described.Items = describedLike(f.Items, model.Items)
	described.Properties = map[string]*schema.Field{}
	for name, property := range f.Properties {
		described.Properties[name] = describedLike(property, model.Child(name))
	}
	return &described
}

var xrdDescriptions = map[string]string{
	"": "Defines a composite resource: a kind of your own, which Compositions implement.",

	"spec":                                    "The kind to define, and how Crossplane treats its objects.",
	"spec.group":                              "The API group of the kind. The XRD's name must be PLURAL.GROUP.",
	"spec.scope":                              "Whether composite resources live in a namespace. Only LegacyCluster can offer claims, and keeps Crossplane's fields directly under spec.",
	"spec.names":                              "What the composite resource is called.",
	"spec.names.kind":                         "The kind that manifests and a Composition's compositeTypeRef name.",
	"spec.names.plural":                       "The lower-case plural, used in URLs and in the XRD's name.",
	"spec.names.singular":                     "The lower-case singular. By default, the kind in lower case.",
	"spec.names.listKind":                     "The kind of a list of these. By default, the kind followed by List.",
	"spec.names.shortNames":                   "Abbreviations for kubectl.",
	"spec.names.categories":                   "Groups that kubectl get lists the kind under. Crossplane adds composite.",
	"spec.claimNames":                         "Also defines a claim: a namespaced kind that stands for a LegacyCluster composite resource.",
	"spec.claimNames.kind":                    "The claim's kind. It must differ from the composite resource's.",
	"spec.claimNames.plural":                  "The claim's lower-case plural.",
	"spec.claimNames.singular":                "The claim's lower-case singular.",
	"spec.claimNames.listKind":                "The kind of a list of claims.",
	"spec.claimNames.shortNames":              "Abbreviations for kubectl, other than the composite resource's.",
	"spec.claimNames.categories":              "Groups that kubectl get lists the claim under. Crossplane adds claim.",
	"spec.connectionSecretKeys":               "The keys that may reach the connection Secret. By default, all.",
	"spec.conversion":                         "How objects are converted between versions.",
	"spec.conversion.strategy":                "None changes only apiVersion; Webhook calls a service.",
	"spec.conversion.webhook":                 "The service that converts objects.",
	"spec.defaultCompositeDeletePolicy":       "Whether deleting a claim waits for its composite resource (Foreground) or not.",
	"spec.defaultCompositionRef":              "The Composition for composite resources that choose none.",
	"spec.defaultCompositionRef.name":         "The Composition's name.",
	"spec.defaultCompositionRevisionSelector": "Selects the Composition revision for composite resources that choose none.",
	"spec.defaultCompositionUpdatePolicy":     "Whether composite resources follow new revisions of their Composition by themselves.",
	"spec.enforcedCompositionRef":             "The Composition that every composite resource uses, whatever it chooses.",
	"spec.enforcedCompositionRef.name":        "The Composition's name.",
	"spec.metadata":                           "Metadata for the derived CRDs.",
	"spec.metadata.labels":                    "Labels for the derived CRDs, beside the XRD's own.",
	"spec.metadata.annotations":               "Annotations for the derived CRDs.",
	"spec.versions":                           "The versions of the kind. Exactly one must be referenceable.",
	"spec.versions.name":                      "The version in apiVersion, such as v1alpha1.",
	"spec.versions.served":                    "Whether manifests may use this version.",
	"spec.versions.referenceable":             "Whether this is the version that Compositions name and the cluster stores. It must be served.",
	"spec.versions.deprecated":                "Whether the API server warns those who use this version.",
	"spec.versions.deprecationWarning":        "The text of that warning.",
	"spec.versions.schema":                    "The fields of this version.",
	"spec.versions.schema.openAPIV3Schema":    "An OpenAPI schema. Crossplane takes the properties of spec and status from it, and adds its own.",
	"spec.versions.subresources":              "Subresources besides status, which is always there.",
	"spec.versions.subresources.scale":        "The fields that kubectl scale and autoscalers use.",

	"spec.versions.additionalPrinterColumns":          "More columns for kubectl get.",
	"spec.versions.additionalPrinterColumns.name":     "The column's heading.",
	"spec.versions.additionalPrinterColumns.type":     "The column's type: boolean, date, integer, number or string.",
	"spec.versions.additionalPrinterColumns.jsonPath": "The field to show, such as .spec.size.",
	"spec.versions.additionalPrinterColumns.priority": "Above 0, the column shows only with -o wide.",
}

var compositionDescriptions = map[string]string{
	"": "Says which resources Crossplane makes for each composite resource of one kind.",

	"spec":                             "The kind to compose, and how.",
	"spec.compositeTypeRef":            "The composite resource that this Composition implements.",
	"spec.compositeTypeRef.apiVersion": "The XRD's group and its referenceable version.",
	"spec.compositeTypeRef.kind":       "The XRD's spec.names.kind, not that of its claim.",
	"spec.mode":                        "Pipeline runs functions. Crossplane 1 also has Resources, its default.",

	"spec.pipeline":                                "The functions to run, in order. Each gets the resources that the earlier ones want.",
	"spec.pipeline.step":                           "A name for the step, unique in the pipeline.",
	"spec.pipeline.functionRef":                    "The function to run.",
	"spec.pipeline.functionRef.name":               "The name of an installed Function.",
	"spec.pipeline.input":                          "Settings for the function, as a manifest of a kind that it defines.",
	"spec.pipeline.credentials":                    "Secrets to hand to the function.",
	"spec.pipeline.credentials.name":               "What the function calls these credentials.",
	"spec.pipeline.credentials.source":             "Where the credentials come from.",
	"spec.pipeline.credentials.secretRef":          "The Secret that holds them.",
	"spec.pipeline.requirements":                   "What Crossplane fetches for the function before it runs.",
	"spec.pipeline.requirements.requiredResources": "Objects to fetch, by name or by labels.",
	"spec.pipeline.requirements.requiredSchemas":   "Kinds whose OpenAPI schemas to fetch.",

	"spec.writeConnectionSecretsToNamespace":          "Where LegacyCluster composite resources write their connection Secrets by default.",
	"spec.publishConnectionDetailsWithStoreConfigRef": "The external secret store for connection details, in Crossplane 1.",
}
