package ide

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
)

// Skeleton returns a snippet for a new object in a file at from, or "" for an unknown kind.
func Skeleton(c *query.Ctx, from string, gvk schema.GVK) string {
	if choice := scope.FirstChoice(registry.View(c, from), gvk); choice.Kind != nil {
		var d draft.Draft
		d.Skeleton(choice.Kind, 0)
		d.Text("\n")
		return d.Snippet()
	}
	return ""
}

// KnownKinds lists the preferred version of every kind, those of the workspace first.
func KnownKinds(c *query.Ctx) []schema.Listing {
	return preferred(registry.View(c, files.Root(c)).Listings(), nil)
}
