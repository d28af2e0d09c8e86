package crossplane

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// repair reports the faults of an XRD that Crossplane names no place for, or that
// the API server would word in terms of a CRD. It takes them out of xrd, so that
// they hide no other fault and are not found twice.
func repair(xrd schema.Object) []schema.Problem {
	spec, written := xrd["spec"].(schema.Object)
	if !written {
		return []schema.Problem{schema.MissingField(schema.Path{"spec"})}
	}
	return slices.Concat(repairSchemas(xrd), repairReferenceable(spec), repairClaimNames(spec))
}

func repairSchemas(xrd schema.Object) []schema.Problem {
	var problems []schema.Problem
	for i := range schema.Get[[]any](xrd, "spec", "versions") {
		at := crd.SchemaPath(i)
		openAPI, _ := at.Find(xrd)
		if openAPI == nil {
			problems = append(problems, schema.Errorf(schema.CodeMissingField, at,
				"this version has no schema.openAPIV3Schema, so Crossplane would never create its CRD"))
			at.Parent().Set(xrd, schema.Object{"openAPIV3Schema": schema.Object{}})
			continue
		}
		for _, fault := range crd.KeywordTypeFaults(openAPI, at) {
			problems = append(problems, fault)
			fault.Path.Set(xrd, nil)
		}
	}
	return problems
}

// repairReferenceable leaves exactly one referenceable version, which becomes the CRDs' storage version.
func repairReferenceable(spec schema.Object) []schema.Problem {
	at := schema.Path{"spec", "versions"}
	versions := schema.Get[[]any](spec, "versions")
	var problems []schema.Problem
	var first schema.Object
	for i := range versions {
		version := schema.Get[schema.Object](versions, i)
		switch {
		case version["referenceable"] != true:
		case first != nil:
			problems = append(problems, schema.Errorf(schema.CodeInvalidTemplate, at.Child(i, "referenceable"),
				"only one version can be referenceable, and %s already is", schema.Quote(first["name"])))
			version["referenceable"] = false
		default:
			if first = version; version["served"] == false {
				problems = append(problems, schema.Errorf(schema.CodeInvalidTemplate, at.Child(i, "served"),
					"the referenceable version must be served, or Crossplane can never watch the kind"))
			}
		}
	}
	if first == nil {
		schema.Path{0, "referenceable"}.Set(versions, true)
		return []schema.Problem{schema.Errorf(schema.CodeInvalidTemplate, at,
			"no version is referenceable; exactly one must have referenceable: true").AtKey()}
	}
	return problems
}

// repairClaimNames drops a claim that shares a name with its composite resource.
// Kinds clash with kinds, and the lower-case names with each other.
func repairClaimNames(spec schema.Object) []schema.Problem {
	var problems []schema.Problem
	composite := namesOf(spec["names"])
	for _, name := range namesOf(spec["claimNames"]) {
		clashes := func(other writtenName) bool { return other.text == name.text && other.isKind == name.isKind }
		at := schema.Path{"spec", "claimNames"}.Child(name.at...)
		if slices.ContainsFunc(composite, clashes) {
			problems = cascade.Merge(problems, []schema.Problem{schema.Errorf(schema.CodeInvalidTemplate, at,
				"the composite resource is already called %s; the claim needs a name of its own", schema.Quote(name.text))})
		}
	}
	if problems != nil {
		delete(spec, "claimNames")
	}
	return problems
}

type writtenName struct {
	text   string
	isKind bool
	at     schema.Path
}

// namesOf returns the names that a CRD would take. Those that default from the kind are placed there.
func namesOf(names any) []writtenName {
	var found []writtenName
	add := func(isKind bool, fallback string, at ...any) {
		if text := schema.Get[string](names, at...); text != "" {
			found = append(found, writtenName{text, isKind, at})
		} else if fallback != "" {
			found = append(found, writtenName{fallback, isKind, schema.Path{"kind"}})
		}
	}
	if kind := schema.Get[string](names, "kind"); kind != "" {
		add(true, "", "kind")
		add(true, kind+"List", "listKind")
		add(false, strings.ToLower(kind), "singular")
	}
	add(false, "", "plural")
	for i := range schema.Get[[]any](names, "shortNames") {
		add(false, "", "shortNames", i)
	}
	return found
}
