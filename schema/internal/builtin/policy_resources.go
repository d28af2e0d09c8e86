package builtin

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// unmatchedResources warns of each resource in a policy's rules that is a slip for one of the rule's groups.
func unmatchedResources(policy schema.Object, kinds schema.Resolver) (problems []schema.Problem) {
	rules := schema.Path{"spec", "matchConstraints", "resourceRules"}
	for i, rule := range schema.Get[[]any](policy, rules...) {
		groups := textsAt(rule, "apiGroups")
		var plurals []string
		for _, listing := range served(kinds, groups) {
			plurals = append(plurals, listing.Plural)
		}
		for j, resource := range textsAt(rule, "resources") {
			problem := schema.Warningf(schema.CodeUnresolvedReference, rules.Child(i, "resources", j), "these apiGroups have no resource %s, so it is never matched", schema.Quote(resource)).Suggest(resource, plurals)
			if isOneGroup := len(groups) == 1 && groups[0] != wildcard; isOneGroup && problem.Suggestion != "" && !slices.Contains(plurals, resource) && !strings.ContainsAny(resource, "*/") {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}
