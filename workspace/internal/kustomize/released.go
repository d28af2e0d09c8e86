// Package kustomize holds the types that the deprecated Snapshot.Kustomizations
// has released under this import path. The renderer is in render/kustomize.
package kustomize

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

// A Graph says which kustomization names what. A nil Graph is empty.
type Graph struct{ graph *kustomize.Graph }

// A Role is what kustomizations make of a file.
type Role classify.Role

// GraphOf returns nil for a workspace without kustomizations.
func GraphOf(c *query.Ctx) *Graph {
	if len(kustomize.Renderer{}.Sources(c)) == 0 {
		return nil
	}
	return &Graph{kustomize.GraphOf(c)}
}

func (g *Graph) orEmpty() *kustomize.Graph {
	if g == nil {
		return new(kustomize.Graph)
	}
	return g.graph
}

// Role returns the role of a file.
func (g *Graph) Role(path string) Role { return Role(g.orEmpty().Role(path)) }

// PatchedKind returns the pattern for the kinds that a patch is aimed at, or "" if it names its own object.
func (g *Graph) PatchedKind(patch string) string { return g.orEmpty().PatchedKind(patch) }

// Overlays returns the kustomizations that no other one names.
func (g *Graph) Overlays() []string { return g.orEmpty().Overlays() }

// OverlaysOf returns the overlays that are among some files or use one of them.
func (g *Graph) OverlaysOf(files []string) []string { return g.orEmpty().OverlaysOf(files) }

// AwaitsBuild reports whether a problem of an object, in a file with this role, may be gone from what is built.
func (r Role) AwaitsBuild(object schema.Object, p schema.Problem) bool {
	return kustomize.Renderer{}.MayMend(classify.Role(r), object, p)
}
