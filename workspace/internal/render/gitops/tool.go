package gitops

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

// Tool has the methods of a renderer that are the same for every deployer.
type Tool struct{}

// Sources implements [classify.Tool]. A deployer sees only what git has, and the scan lists that.
func (Tool) Sources(*query.Ctx) []string { return nil }

// Format implements [classify.Tool]. Its build files are manifests.
func (Tool) Format() *classify.Format { return nil }

// Reads implements [classify.Tool].
func (Tool) Reads(schema.GVK) bool { return false }

// MayMend says what kustomize does, which it builds with.
func (Tool) MayMend(role classify.Role, object schema.Object, p schema.Problem) bool {
	return kustomize.Renderer{}.MayMend(role, object, p)
}
