package admission

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A reach is at least the objects that some policies match. It spares the others the way to the judge.
type reach struct {
	Rules []reachRule
	// RestrictsPods and HasLimits say whether any namespace has Pod Security, or a LimitRange.
	RestrictsPods, HasLimits bool
}

// A reachRule has the groups, the kinds or plurals, and the namespaces that a policy names. An empty list takes any.
type reachRule struct{ Groups, Kinds, Plurals, Namespaces []string }

// reachInFolder goes by the policies as they are written, which spares validating those that match nothing there.
// It is kept on disk, so that a later check need not look at the files that are out of reach.
var reachInFolder = query.Define("admission.reachInFolder", func(c *query.Ctx, folder string) (r reach) {
	for _, from := range sourcesOf.Get(c, search{Group: group{Folder: folder}}) {
		for _, one := range candidatesOf(c, from) {
			kind := schema.GVKOf(one.value).GroupKind()
			r.RestrictsPods, r.HasLimits = r.RestrictsPods || kind == namespaceKind && restrictsPods(one.value), r.HasLimits || kind == limitRangeKind
			r.Rules = append(r.Rules, reachRulesOf(one.value, slices.ContainsFunc(stringsAt(one.value, "spec", "match", "namespaces"), one.marks.AreIn))...)
		}
	}
	return r
}).Saved()

func (s *scope) reach() reach { return reach{s.rules, s.restrictsPods(), s.hasLimits()} }

func (r reach) isEmpty() bool { return r.Rules == nil && !r.RestrictsPods && !r.HasLimits }

// has leaves out the policies themselves, which the cluster has before they are in force. The plural and the namespace may be unknown.
func (r reach) has(kind schema.GroupKind, plural, namespace string) bool {
	switch {
	case isPolicy(kind) && kind != limitRangeKind:
		return false
	case runsPods(kind) && (r.RestrictsPods || r.HasLimits || r.names(podKind, "pods", namespace)):
		return true
	case kind.Kind == "CronJob" && r.names(schema.GroupKind{Group: kind.Group, Kind: "Job"}, "jobs", namespace):
		return true
	}
	return r.HasLimits && kind == schema.GroupKind{Kind: "PersistentVolumeClaim"} || r.names(kind, plural, namespace)
}

// names reports whether a rule takes a kind itself.
func (r reach) names(kind schema.GroupKind, plural, namespace string) bool {
	takes := func(list []string, wanted ...string) bool {
		return len(list) == 0 || wanted[0] == "" || slices.ContainsFunc(list, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
	}
	return slices.ContainsFunc(r.Rules, func(rule reachRule) bool {
		isInGroup := len(rule.Groups) == 0 || slices.Contains(rule.Groups, kind.Group) || slices.Contains(rule.Groups, "*")
		return isInGroup && takes(rule.Kinds, kind.Kind) && takes(rule.Plurals, plural, "*/*", plural+"/*") && takes(rule.Namespaces, namespace)
	})
}

func reachRulesOf(policy schema.Object, hasUnknowns bool) (all []reachRule) {
	namespaces := stringsAt(policy, "spec", "match", "namespaces")
	if hasUnknowns || slices.ContainsFunc(namespaces, func(name string) bool { return strings.Contains(name, "*") }) {
		namespaces = nil
	}
	for _, item := range schema.Get[[]any](policy, "spec", "matchConstraints", "resourceRules") {
		all = append(all, reachRule{Groups: stringsAt(item, "apiGroups"), Plurals: stringsAt(item, "resources")})
	}
	for _, item := range schema.Get[[]any](policy, "spec", "applyTo") {
		all = append(all, reachRule{Groups: stringsAt(item, "groups"), Kinds: stringsAt(item, "kinds"), Namespaces: namespaces})
	}
	for _, item := range schema.Get[[]any](policy, "spec", "match", "kinds") {
		all = append(all, reachRule{Groups: stringsAt(item, "apiGroups"), Kinds: stringsAt(item, "kinds"), Namespaces: namespaces})
	}
	if group := schema.GVKOf(policy).Group; all == nil && (group == constraintsGroup || group == mutationsGroup) {
		return []reachRule{{Namespaces: namespaces}}
	}
	return all
}

func stringsAt(value any, at ...any) (texts []string) {
	for _, item := range schema.Get[[]any](value, at...) {
		texts = append(texts, schema.Get[string](item))
	}
	return texts
}
