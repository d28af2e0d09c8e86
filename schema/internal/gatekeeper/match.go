package gatekeeper

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// unmatchedKinds warns of each kind in a constraint's match that none of the groups beside it has.
// Admission sees kinds that are not listed, such as Scale, so it takes a sign that another was meant.
func unmatchedKinds(constraint schema.Object, kinds schema.Resolver) (problems []schema.Problem) {
	for i, entry := range schema.Get[[]any](constraint, "spec", "match", "kinds") {
		groups := schema.Get[[]any](entry, "apiGroups")
		if len(groups) == 0 || kinds == nil {
			continue
		}
		var theirs []string
		known, homes, named := map[any]bool{}, map[string][]string{}, schema.Get[[]any](entry, "kinds")
		for _, listed := range kinds.Listings() {
			if slices.Contains(groups, any(listed.Group)) {
				known[listed.Group], theirs = true, append(theirs, listed.Kind)
			} else if !listed.Derived && slices.Contains(named, any(listed.Kind)) && !slices.Contains(homes[listed.Kind], schema.Quote(listed.Group)) {
				homes[listed.Kind] = append(homes[listed.Kind], schema.Quote(listed.Group))
			}
		}
		if slices.ContainsFunc(groups, func(group any) bool { name, isText := group.(string); return !isText || !known[name] }) {
			continue
		}
		for j, written := range named {
			kind, _ := written.(string)
			if slices.Contains(theirs, kind) {
				continue
			}
			problem := schema.Warningf(schema.CodeUnresolvedReference, schema.Path{"spec", "match", "kinds", i, "kinds", j}, "these apiGroups have no kind %s, so it is never matched", schema.Quote(kind))
			if homes[kind] != nil {
				problem.Message += "; it is in " + strings.Join(homes[kind], " and ")
			} else {
				problem = problem.Suggest(kind, theirs)
			}
			if homes[kind] != nil || problem.Suggestion != "" {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}
