package admission

import "github.com/crd-ls/crd-ls/schema"

// addedByTools are what kubectl, Helm, Flux and Argo CD add to the metadata of what they apply.
var addedByTools = map[string][]string{
	"labels": {
		"app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
		"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace",
	},
	"annotations": {"kubectl.kubernetes.io/last-applied-configuration", "meta.helm.sh/release-name", "meta.helm.sh/release-namespace", "argocd.argoproj.io/tracking-id"},
}

// unknownsOfTool returns the places in which the cluster gets the object otherwise than we have it.
func (r *review) unknownsOfTool() (places []schema.Path) {
	for _, field := range schema.SortedKeys(addedByTools) {
		for _, key := range addedByTools[field] {
			if at := (schema.Path{"metadata", field, key}); r.IsApplied && schema.Get[any](r.Value, at...) == nil {
				places = append(places, at)
			}
		}
	}
	if r.Built != nil && r.Built.Abridged {
		places = append(places, schema.Path{"spec", "versions"})
	} else if r.Built != nil {
		places = append(places, r.Built.Invented...)
	}
	return places
}
