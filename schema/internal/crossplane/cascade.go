package crossplane

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// withoutConsequences returns the faults of derived CRDs that do not follow from another.
func withoutConsequences(faults, repaired []schema.Problem) []schema.Problem {
	badGroup := slices.ContainsFunc(faults, func(p schema.Problem) bool { return p.Path.HasPrefix("spec", "group") })
	var kept []schema.Problem
	for _, fault := range faults {
		switch {
		case slices.ContainsFunc(repaired, func(cause schema.Problem) bool { return follows(fault, cause) }):
		case badGroup && fault.Path.HasPrefix("spec", "claimNames", "plural"): // the claim's CRD is named PLURAL.GROUP
		case fault.Code == schema.CodeMissingField && fault.Path.HasPrefix("spec", "group"): // see origin
			kept = append(kept, schema.Errorf(schema.CodeInvalidValue, fault.Path,
				"this group belongs to Kubernetes; use another, or put %s in spec.metadata.annotations", apiextensionsv1.KubeAPIApprovedAnnotation))
		default:
			kept = append(kept, fault)
		}
	}
	return kept
}

// follows reports whether a fault may come from the part of a schema that repair
// took out: it is there, or in a rule or default that could have used it.
func follows(fault, cause schema.Problem) bool {
	if !cause.Path.HasPrefix(crd.SchemaPath(schema.Any)...) {
		return false
	}
	for i, step := range fault.Path {
		if (step == "default" || step == "x-kubernetes-validations") && cause.Path.HasPrefix(fault.Path[:i]...) {
			return true
		}
	}
	return fault.Path.HasPrefix(cause.Path...)
}
