package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

func references(composition schema.Object, kinds schema.Resolver) []schema.Reference {
	var found []schema.Reference
	var reads []read
	hasUnread := false
	for at, step := range steps(composition) {
		p := programOf(step, at)
		if hasUnread = hasUnread || isUnread(step, p); p != nil {
			reads, found = append(reads, p.reads()...), append(found, p.references(kinds)...)
		}
	}
	if kind, _ := resolve(compositeGVK(composition), kinds); kind != nil {
		// A function that is not read gets all of the composite resource.
		escapes := hasUnread || slices.ContainsFunc(reads, func(r read) bool { return r.field == nil })
		found = append(found, schema.Reference{Path: typeRef.Child("kind"), Within: schema.Range{End: len(kind.Kind)}, Kind: kind.GVK, Escapes: escapes})
		found = append(found, referencesOf(reads, kind)...)
	}
	for _, s := range pathUses(composition) {
		subjects, all := s.subjects(composition, kinds)
		shared := len(subjects) > 1 || !all || s.standsForBothEnds(composition)
		for _, kind := range subjects {
			found = append(found, s.references(kind, shared)...)
		}
	}
	return found
}

// standsForBothEnds reports whether s is the fromFieldPath of a patch with no toFieldPath.
func (s pathUse) standsForBothEnds(composition schema.Object) bool {
	patch := s.at.Parent()
	return patch.Parent().Key() == "patches" && schema.Get[any](composition, patch.Child("toFieldPath")...) == nil
}

// references returns one reference for each key of the path that a kind declares.
func (s pathUse) references(kind *schema.Kind, shared bool) []schema.Reference {
	var found []schema.Reference
	var path schema.Path
	f := kind.Fields()
	for _, segment := range split(s.text) {
		child := segment.below(f)
		if child == nil && !segment.wildcard() {
			return found
		}
		if f.Is("array") {
			segment.step = 0
		}
		if f, path = child, path.Child(segment.step); f == nil {
			break // a wildcard takes all of the fields
		}
		if path.Key() != "" {
			found = append(found, schema.Reference{Path: s.at, Within: segment.Range, Kind: kind.GVK, Field: path, Shared: shared})
		}
	}
	if len(found) > 0 {
		found[len(found)-1].Escapes = holdsFields(f)
	}
	return found
}
