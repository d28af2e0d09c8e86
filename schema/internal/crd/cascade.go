package crd

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
)

// isConsequence reports whether an error only repeats another, most often in
// a field that the server filled in from the faulty one.
func isConsequence(crd *schema.CRD, err *field.Error, all field.ErrorList) bool {
	faulty := func(prefix string) bool {
		return slices.ContainsFunc(all, func(other *field.Error) bool { return strings.HasPrefix(other.Field, prefix) })
	}
	names := crd.Spec.Names
	switch err.Field {
	case "spec.version", "status.storedVersions":
		return faulty("spec.versions")
	case "spec.names.singular":
		return faulty("spec.names.kind") && names.Singular == strings.ToLower(names.Kind)
	case "spec.names.listKind":
		return faulty("spec.names.kind") && (names.ListKind == "" || names.ListKind == names.Kind+"List")
	case "metadata.name":
		return crd.Name != "" && crd.Name != names.Plural+"."+crd.Spec.Group && (faulty("spec.names.plural") || faulty("spec.group"))
	}
	// The rules that cost most have errors of their own.
	return strings.Contains(err.Detail, totalCostExceeded) &&
		slices.ContainsFunc(all, func(other *field.Error) bool { return strings.HasPrefix(other.Detail, contributedToCost) })
}

// hidesStorage reports whether a problem may be why no version is the storage version.
func hidesStorage(p schema.Problem) bool {
	at := cascade.Lost(p)
	return at.HasPrefix("spec", "versions", schema.Any) && (len(at) == 3 || at[3] == "storage")
}
