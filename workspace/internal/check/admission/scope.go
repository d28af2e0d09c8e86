package admission

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A scope is all that is in force for a group.
type scope struct {
	*set
	// listed are the Namespaces and LimitRanges of the setting, and own the group's changes to them.
	listed, own *neighbourhood
	// hasDefaultPriority means that a PriorityClass is given to the pods that name none.
	hasDefaultPriority bool
}

var scopes = query.Define("admission.scopes", func(c *query.Ctx, where group) *scope {
	changes := changesOf(c, where, schema.GroupKind{})
	s := &scope{set: setOf(c, where, changes), listed: listedNeighbourhood.Get(c, query.Whole), own: newNeighbourhood(changes)}
	s.hasDefaultPriority = s.reach().names(podKind, "pods", "") && slices.ContainsFunc(inForce(c, where, priorityKind), func(e *entry) bool { return e.value()["globalDefault"] == true })
	return s
})

// A neighbourhood is some Namespaces and LimitRanges.
type neighbourhood struct {
	byNamespace map[string][]*entry
	// restrictsPods and hasLimits say whether any namespace has Pod Security, or a LimitRange.
	restrictsPods, hasLimits bool
	// hasHomelessLimits means that the namespace of a LimitRange is not known.
	hasHomelessLimits bool
}

var listedNeighbourhood = query.Define("admission.listedNeighbourhood", func(c *query.Ctx, _ query.All) *neighbourhood {
	return newNeighbourhood(found.Get(c, search{}).entries)
})

func (e *entry) isNearby() bool { return e.ID.Kind == namespaceKind || e.ID.Kind == limitRangeKind }

func newNeighbourhood(entries []*entry) *neighbourhood {
	n := &neighbourhood{byNamespace: map[string][]*entry{}}
	for _, e := range entries {
		switch e.ID.Kind {
		case namespaceKind:
			n.byNamespace[e.ID.Name], n.restrictsPods = append(n.byNamespace[e.ID.Name], e), n.restrictsPods || e.RestrictsPods
		case limitRangeKind:
			n.byNamespace[e.ID.Namespace], n.hasLimits = append(n.byNamespace[e.ID.Namespace], e), true
			n.hasHomelessLimits = n.hasHomelessLimits || e.ID.Namespace == "" || slices.ContainsFunc(e.Unknown, namespacePath.Equal)
		}
	}
	return n
}

func (s *scope) restrictsPods() bool { return s.listed.restrictsPods || s.own.restrictsPods }
func (s *scope) hasLimits() bool     { return s.listed.hasLimits || s.own.hasLimits }

// around returns the copies of a Namespace, and the LimitRanges in it. What names no namespace goes with what lies beside it and names none either.
func (s *scope) around(namespace, folder string) []*entry {
	entries := changed(s.listed.byNamespace[namespace], s.own.byNamespace[namespace])
	return slices.DeleteFunc(entries, func(e *entry) bool { return namespace == "" && folderOf(e.Parts[0].File) != folder })
}

// mayHaveOtherLimits reports whether a LimitRange may be in a namespace without [scope.around] having it.
func (s *scope) mayHaveOtherLimits(isNamed bool, around []*entry) bool {
	hasOwn := slices.ContainsFunc(around, func(e *entry) bool { return e.ID.Kind == limitRangeKind })
	return !hasOwn && (s.listed.hasHomelessLimits || s.own.hasHomelessLimits || !isNamed && s.hasLimits())
}
