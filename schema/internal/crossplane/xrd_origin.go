package crossplane

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// policySettings are the keys of an XRD's spec that set the defaults of Crossplane's own fields.
var policySettings = map[string]string{
	"compositionUpdatePolicy": "defaultCompositionUpdatePolicy",
	"compositeDeletePolicy":   "defaultCompositeDeletePolicy",
}

// origin translates paths in a derived CRD to paths in its XRD. Names is the
// key of spec that names the CRD's kind.
func origin(xrd schema.Object, names string) func(schema.Path) schema.Path {
	orElse := func(at, fallback schema.Path) schema.Path {
		if _, written := at.Find(xrd); written {
			return at
		}
		return fallback
	}
	return func(at schema.Path) schema.Path {
		switch {
		case at.HasPrefix("metadata", "name") && names == "claimNames":
			return schema.Path{"spec", names, "plural"}
		case at.HasPrefix("metadata", "labels"):
			return orElse(schema.Path{"spec"}.Child(at...), at)
		case at.HasPrefix("metadata", "annotations"): // only a protected group requires one
			return orElse(schema.Path{"spec"}.Child(at...), schema.Path{"spec", "group"})
		case at.HasPrefix("spec", "names", "singular"), at.HasPrefix("spec", "names", "listKind"):
			return orElse(schema.Path{"spec", names, at[2]}, schema.Path{"spec", names, "kind"})
		case at.HasPrefix("spec", "names"):
			return schema.Path{"spec", names}.Child(at[2:]...)
		case at.HasPrefix("spec", "versions", schema.Any, "storage"):
			return at[:3].Child("referenceable")
		case at.Key() == "default" && policySettings[at.Parent().Key()] != "":
			return orElse(asWritten(xrd, at), schema.Path{"spec", policySettings[at.Parent().Key()]})
		case at.HasPrefix(crd.SchemaPath(schema.Any)...):
			return asWritten(xrd, at)
		}
		return at
	}
}

// asWritten respells the keywords of a path in a schema, which Crossplane reads in any case.
func asWritten(xrd schema.Object, at schema.Path) schema.Path {
	written := at.Child()
	for i, isName := len(crd.SchemaPath(0)), false; i < len(at); i++ {
		keyword, isKey := at[i].(string)
		if isKey && !isName {
			written[i] = spelling(schema.Get[schema.Object](xrd, written[:i]...), keyword)
		}
		isName = !isName && keyword == "properties"
	}
	return written
}

// spelling returns the key of node that Crossplane reads as a keyword, or else the keyword.
func spelling(node schema.Object, keyword string) string {
	if _, exact := node[keyword]; !exact {
		for _, key := range schema.SortedKeys(node) {
			if strings.EqualFold(key, keyword) {
				return key
			}
		}
	}
	return keyword
}
