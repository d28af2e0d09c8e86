package builtin

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

// wildcard stands for all in the rules of RBAC and of admission.
const wildcard = rbacv1.ResourceAll

// Upstream has no constants for verbs: each is written where it is asked about.
var (
	resourceVerbs = []string{
		"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection",
		"bind", "escalate", "impersonate", "approve", "sign", "attest", "use",
	}
	urlVerbs = []string{"get", "head", "post", "put", "patch", "delete"}
)

// subresources are those that rules often name, by their resource and its group.
var subresources = map[string][]string{
	"pods":                   {"log", "exec", "attach", "portforward", "eviction", "ephemeralcontainers", "status"},
	"nodes":                  {"metrics", "proxy", "stats", "status"},
	"services":               {"proxy", "status"},
	"serviceaccounts":        {"token"},
	"persistentvolumeclaims": {"status"},

	"deployments.apps":  {"scale", "status"},
	"replicasets.apps":  {"scale", "status"},
	"statefulsets.apps": {"scale", "status"},
	"daemonsets.apps":   {"status"},
	"jobs.batch":        {"status"},
	"cronjobs.batch":    {"status"},

	"ingresses.networking.k8s.io":                    {"status"},
	"certificatesigningrequests.certificates.k8s.io": {"approval", "status"},
}

// ruleOf returns the rule that has a path as an item of one of its lists.
func ruleOf(object schema.Object, at schema.Path) schema.Object {
	return schema.Get[schema.Object](object, at.Parent().Parent()...)
}

// orWildcard adds the wildcard to the words for the only item of a list. Beside a wildcard, none is of use.
func orWildcard(object schema.Object, at schema.Path, offers []schema.Offer) []schema.Offer {
	switch list := schema.Get[[]any](object, at.Parent()...); {
	case len(list) <= 1:
		return append(offers, schema.Offer{Text: wildcard, Detail: "all", Free: true})
	case slices.Contains(list, any(wildcard)):
		return nil
	}
	return offers
}

func verbs(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	known := resourceVerbs
	if ruleOf(object, at)["nonResourceURLs"] != nil {
		known = urlVerbs
	}
	return orWildcard(object, at, words.Free(known...))
}

func apiGroups(object schema.Object, at schema.Path, kinds schema.Resolver) []schema.Offer {
	offers := []schema.Offer{{Text: "", Detail: "the core group", Free: true}}
	for _, l := range served(kinds, nil) {
		offers = append(offers, schema.Offer{Text: l.Group, Detail: l.System, Free: true})
	}
	return orWildcard(object, at, offers)
}

func apiVersions(object schema.Object, at schema.Path, kinds schema.Resolver) []schema.Offer {
	var versions []string
	for _, l := range served(kinds, textsAt(ruleOf(object, at), "apiGroups")) {
		versions = append(versions, l.Version)
	}
	return orWildcard(object, at, words.Free(versions...))
}

func resources(object schema.Object, at schema.Path, kinds schema.Resolver) []schema.Offer {
	var whole, parts []schema.Offer
	groups := textsAt(ruleOf(object, at), "apiGroups")
	for _, l := range served(kinds, groups) {
		detail := l.Kind + " in " + cmp.Or(l.Group, "the core group")
		whole = append(whole, schema.Offer{Text: l.Plural, Detail: detail, Free: true})
		names := subresources[strings.TrimSuffix(l.Plural+"."+l.Group, ".")]
		if l.Derived && slices.Contains(groups, l.Group) { // or all templates would be derived
			names = declaredSubresources(l.GVK, kinds)
		}
		for _, name := range names {
			parts = append(parts, schema.Offer{Text: l.Plural + "/" + name, Detail: detail, Free: true})
		}
	}
	return orWildcard(object, at, append(whole, parts...))
}

func declaredSubresources(gvk schema.GVK, kinds schema.Resolver) []string {
	kind, _ := kinds.Resolve(gvk)
	if kind == nil || kind.Definition == nil {
		return nil
	}
	var names []string
	for _, version := range kind.Definition.CRD.Spec.Versions {
		if version.Name != gvk.Version || version.Subresources == nil {
			continue
		}
		if version.Subresources.Scale != nil {
			names = append(names, "scale")
		}
		if version.Subresources.Status != nil {
			names = append(names, "status")
		}
	}
	return names
}

// served lists the kinds that have a resource in one of the groups. No groups mean any.
func served(kinds schema.Resolver, groups []string) []schema.Listing {
	anyGroup := len(groups) == 0 || slices.Contains(groups, wildcard)
	return slices.DeleteFunc(slices.Clone(kinds.Listings()), func(l schema.Listing) bool {
		return l.Plural == "" || !anyGroup && !slices.Contains(groups, l.Group)
	})
}

func subjectGroups(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	if schema.Get[string](object, at.Parent().Child("kind")...) == rbacv1.ServiceAccountKind {
		return words.Closed("")
	}
	return words.Closed(rbacv1.GroupName)
}
