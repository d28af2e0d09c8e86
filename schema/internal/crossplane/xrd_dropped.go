package crossplane

import (
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// dropped warns about the parts of an XRD's schemas that never reach its CRDs.
func dropped(xrd schema.Object) []schema.Problem {
	var problems []schema.Problem
	for i := range schema.Get[[]any](xrd, "spec", "versions") {
		at := crd.SchemaPath(i)
		openAPI := schema.Get[schema.Object](xrd, at...)
		problems = append(problems, crd.DroppedKeywords(openAPI, at)...)
		problems = append(problems, node{openAPI, at}.notCopied(xrd)...)
	}
	return problems
}

// A node is one schema in an XRD.
type node struct {
	keywords schema.Object
	at       schema.Path
}

func (n node) value(keyword string) (any, schema.Path) {
	key := spelling(n.keywords, keyword)
	return n.keywords[key], n.at.Child(key)
}

func (n node) property(name string) node {
	properties, at := n.value("properties")
	return node{schema.Get[schema.Object](properties, name), at.Child(name)}
}

func (n node) propertyNames() []string {
	properties, _ := n.value("properties")
	return schema.SortedKeys(schema.Get[schema.Object](properties))
}

// notCopied mirrors what xcrd copies from the root of a schema into a CRD.
func (n node) notCopied(xrd schema.Object) []schema.Problem {
	metadata, spec, status := n.property("metadata"), n.property("spec"), n.property("status")
	specFields, statusFields := machinery(xrd)
	return slices.Concat(
		n.keywordsBeyond("at the root of the schema", "object", "required", "properties", "x-kubernetes-validations"),
		n.propertiesBeyond("Crossplane keeps only spec and status", "apiVersion", "kind", "metadata", "spec", "status"),
		n.requirementsBeyond("apiVersion", "kind", "metadata", "spec"),
		metadata.keywordsBeyond("on metadata", "object", "properties"),
		metadata.propertiesBeyond("of metadata Crossplane keeps only the name's maxLength", "name"),
		metadata.property("name").keywordsBeyond("on metadata.name", "string", "maxLength"),
		spec.keywordsBeyond("on spec itself", "object", "required", "properties", "oneOf", "x-kubernetes-validations", "x-kubernetes-preserve-unknown-fields"),
		status.keywordsBeyond("on status itself", "object", "required", "properties", "oneOf", "x-kubernetes-validations"),
		spec.replaced(specFields),
		status.replaced(statusFields),
	)
}

// annotations constrain nothing, so that losing them changes no verdict.
var annotations = []string{"description", "title", "example", "externalDocs", "id", "$schema"}

// keywordsBeyond warns about n's keywords that are not carried over, and about a type other than the fixed one.
func (n node) keywordsBeyond(where, typ string, carried ...string) []schema.Problem {
	var problems []schema.Problem
	for _, keyword := range crd.Keywords().Names() {
		value, at := n.value(keyword)
		switch {
		case value == nil, slices.Contains(carried, keyword), slices.Contains(annotations, keyword):
		case keyword == "type" && value == typ, keyword == "additionalProperties" && value == false: // so it is anyway
		default:
			problems = append(problems, schema.Warningf(schema.CodeDroppedField, at,
				"Crossplane drops %s %s, so it has no effect", keyword, where).AtKey())
		}
	}
	return problems
}

func (n node) propertiesBeyond(why string, carried ...string) []schema.Problem {
	var problems []schema.Problem
	for _, name := range n.propertyNames() {
		if !slices.Contains(carried, name) {
			problems = append(problems, schema.Warningf(schema.CodeDroppedField, n.property(name).at,
				"%s is dropped: %s", schema.Quote(name), why).AtKey().Suggest(name, carried))
		}
	}
	return problems
}

func (n node) requirementsBeyond(fixed ...any) []schema.Problem {
	var problems []schema.Problem
	required, at := n.value("required")
	for i, name := range schema.Get[[]any](required) {
		if _, isName := name.(string); isName && !slices.Contains(fixed, name) {
			problems = append(problems, schema.Warningf(schema.CodeDroppedField, at.Child(i),
				"Crossplane drops required at the root of the schema, so %s stays optional", schema.Quote(name)))
		}
	}
	return problems
}

func (n node) replaced(own []string) []schema.Problem {
	var problems []schema.Problem
	for _, name := range n.propertyNames() {
		if slices.Contains(own, name) {
			problems = append(problems, schema.Warningf(schema.CodeDroppedField, n.property(name).at,
				"Crossplane replaces %s.%s with a field of its own, so this schema is not used", n.at.Key(), name).AtKey())
		}
	}
	return problems
}

// machinery returns the fields that Crossplane puts into spec and status of an XRD's kinds.
func machinery(xrd schema.Object) (spec, status []string) {
	scope := xpv1.CompositeResourceScope(schema.Get[string](xrd, "spec", "scope"))
	if scope == "" && schema.GVKOf(xrd).Version == "v1" {
		scope = xpv1.CompositeResourceScopeLegacyCluster
	}
	spec = schema.SortedKeys(xcrd.CompositeResourceSpecProps(scope, nil))
	if schema.Get[any](xrd, "spec", "claimNames") != nil {
		spec = append(spec, schema.SortedKeys(xcrd.CompositeResourceClaimSpecProps(nil))...)
	}
	return spec, schema.SortedKeys(xcrd.CompositeResourceStatusProps(scope))
}
