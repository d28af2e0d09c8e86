package admission

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A set is the policies that are in force for a group in all of its namespaces, and their parameters.
type set struct {
	policy.Set
	// entries go with the items.
	entries []*entry
	rules   []reachRule
	// references has the paramRefs of its bindings, by the kinds that they name.
	references map[schema.GroupKind][]any
}

var sets = query.Define("admission.sets", func(c *query.Ctx, where group) *set {
	all := inForce(c, where, schema.GroupKind{})
	templates := map[string][]*entry{}
	for _, e := range all {
		if e.ID.Kind == templateKind {
			templates[e.ID.Name] = append(templates[e.ID.Name], e)
		}
	}
	s := new(set)
	for _, e := range all {
		if e.ID.Kind.Group == constraintsGroup {
			e = e.withTemplate(templates[strings.ToLower(e.ID.Kind.Kind)])
		}
		if !e.isNearby() && e.ID.Kind != templateKind {
			s.entries, s.rules = append(s.entries, e), append(s.rules, reachRulesOf(e.value(), len(e.Unknown) > 0)...)
		}
	}
	s.references = referencesOf(s.entries)
	for _, kind := range slices.SortedFunc(maps.Keys(s.references), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) }) {
		s.entries = append(s.entries, slices.DeleteFunc(inForce(c, where, kind), func(e *entry) bool { return !s.mayName(e) })...)
	}
	for _, e := range s.entries {
		s.Items, s.Stamp = append(s.Items, e.Item), query.Stamp(s.Stamp, e.Stamp, string(e.Template), e.IsUncertain)
	}
	return s
})

// setOf returns the listed set, unless a group changes it.
func setOf(c *query.Ctx, where group, changes []*entry) *set {
	listed := sets.Get(c, group{})
	differs := slices.ContainsFunc(changes, func(e *entry) bool { return !e.isNearby() })
	for kind := range listed.references {
		differs = differs || slices.ContainsFunc(changesOf(c, where, kind), listed.mayName)
	}
	if differs {
		return sets.Get(c, where)
	}
	return listed
}

// withTemplate returns a constraint with the template that is in force beside it. If none or several are, the one that defines its kind counts.
func (e *entry) withTemplate(inForce []*entry) *entry {
	with := *e
	isOwn := func(template *entry) bool { return bytes.Equal(template.JSON, e.Template) }
	if len(inForce) == 1 {
		with.Template, with.DoubtsTemplate, with.Parts = inForce[0].JSON, inForce[0].IsUncertain, []document.Place{e.Parts[0], inForce[0].Parts[0]}
	} else if len(inForce) > 1 && !slices.ContainsFunc(inForce, isOwn) {
		with.DoubtsTemplate = true
	}
	with.IsUncertain = with.IsUncertain || with.DoubtsTemplate || with.Template == nil
	return &with
}

// referencesOf leaves out Secrets, whose values must reach no message.
func referencesOf(entries []*entry) map[schema.GroupKind][]any {
	kinds, references := map[identity]schema.GroupKind{}, map[schema.GroupKind][]any{}
	native := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.ID.Kind.Group != nativeGroup })
	for _, e := range native {
		kinds[e.ID] = schema.GVKOf(schema.Get[any](e.value(), "spec", "paramKind")).GroupKind()
	}
	for _, binding := range native {
		spec := binding.value()["spec"]
		of := identity{Kind: schema.GroupKind{Group: nativeGroup, Kind: strings.TrimSuffix(binding.ID.Kind.Kind, "Binding")}, Name: schema.Get[string](spec, "policyName")}
		if kind := kinds[of]; kind.Kind != "" && kind != (schema.GroupKind{Kind: "Secret"}) && !isPolicy(kind) {
			references[kind] = append(references[kind], schema.Get[any](spec, "paramRef"))
		}
	}
	return references
}

// mayName reports whether a binding may take an object as its parameters.
func (s *set) mayName(e *entry) bool {
	return slices.ContainsFunc(s.references[e.ID.Kind], func(reference any) bool {
		if schema.Get[any](reference, "selector") == nil {
			return e.ID.Name == schema.Get[string](reference, "name")
		}
		labels := schema.Get[schema.Object](e.value(), "metadata", "labels")
		for key, value := range schema.Get[schema.Object](reference, "selector", "matchLabels") {
			if labels[key] != value {
				return false
			}
		}
		return true
	})
}
