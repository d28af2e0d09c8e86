package composition

import (
	"github.com/crd-ls/crd-ls/schema"
)

// kindProblems resolves a kind that code writes. place moves a problem to where its apiVersion or kind is written.
func kindProblems(gvk schema.GVK, kinds schema.Resolver, place func(key string, p schema.Problem) schema.Problem) (kind *schema.Kind, problems []schema.Problem) {
	kind, unresolved := resolve(gvk, kinds)
	for _, p := range unresolved {
		p.Unknown = gvk
		problems = append(problems, place(p.Path.Key(), p))
	}
	return kind, problems
}

// resolve looks a kind up, unless its name is not written in full.
func resolve(gvk schema.GVK, kinds schema.Resolver) (*schema.Kind, []schema.Problem) {
	if gvk.Kind == "" || gvk.Version == "" {
		return nil, nil
	}
	return kinds.Resolve(gvk)
}
