package argo

import (
	"path/filepath"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

// A writtenSource is the source that a spot lies in. It has no dir unless it may be this repository.
type writtenSource struct {
	at       schema.Path
	top, dir string
}

func sourceAt(c *query.Ctx, spot guide.Spot) (s writtenSource) {
	switch schema.GVKOf(spot.Value).GroupKind() {
	case applicationKind:
		s.at = schema.Path{"spec"}
	case setKind:
		s.at = schema.Path{"spec", "template", "spec"}
	default:
		return s
	}
	switch {
	case spot.Path.HasPrefix(s.at.Child("source")...):
		s.at = spot.Path[:len(s.at)+1]
	case spot.Path.HasPrefix(s.at.Child("sources", schema.Any)...):
		s.at = spot.Path[:len(s.at)+2]
	default:
		return s
	}
	text := func(key string) string { return schema.Get[string](spot.Value, s.at.Child(key)...) }
	if checkout := files.CheckoutOf(c); text("repoURL") == "" || gitops.KinshipOf(checkout, text("repoURL"), "") != gitops.Foreign {
		s.top, s.dir = checkout.Top, gitops.Join(checkout.Top, text("path"))
	}
	return s
}

func (s writtenSource) objects(c *query.Ctx) func() []schema.Object {
	return func() []schema.Object { return kustomize.WrittenIn(c, s.dir) }
}

// Offers implements [guide.Guide].
func (Deployer) Offers(c *query.Ctx, spot guide.Spot) []schema.Offer {
	switch s := sourceAt(c, spot); {
	case s.dir == "":
		return nil
	case spot.Is(s.at.Child("path")...):
		return guide.Paths(c, spot, s.top, nil)
	case spot.Is(s.at.Child("kustomize", "components", schema.Any)...):
		return guide.Paths(c, spot, s.dir, nil)
	case spot.Is(s.at.Child("kustomize", "images", schema.Any)...):
		return kustomize.ImageOffers(s.objects(c)())
	default:
		return kustomize.EditOffers(spot, s.at.Child("kustomize"), s.objects(c))
	}
}

// Link implements [guide.Guide].
func (Deployer) Link(c *query.Ctx, spot guide.Spot) *document.Place {
	switch s := sourceAt(c, spot); {
	case s.dir == "":
	case spot.Is(s.at.Child("path")...):
		return gitops.LinkTo(c, s.dir)
	case spot.Is(s.at.Child("kustomize", "components", schema.Any)...):
		return gitops.LinkTo(c, filepath.Join(s.dir, filepath.FromSlash(spot.Text())))
	}
	return nil
}

// Aim implements [guide.Guide].
func (Deployer) Aim(c *query.Ctx, spot guide.Spot) *guide.Aim {
	s := sourceAt(c, spot)
	if s.at == nil {
		return nil
	}
	return kustomize.EditAim(spot, s.at.Child("kustomize"), s.objects(c))
}
