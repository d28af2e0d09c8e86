package workspace

import (
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/check/admission"
	"github.com/crd-ls/crd-ls/workspace/internal/check/breaking"
	"github.com/crd-ls/crd-ls/workspace/internal/check/conflict"
	"github.com/crd-ls/crd-ls/workspace/internal/check/crossplane"
	"github.com/crd-ls/crd-ls/workspace/internal/check/gator"
	"github.com/crd-ls/crd-ls/workspace/internal/check/packages"
	"github.com/crd-ls/crd-ls/workspace/internal/check/references"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/argo"
	"github.com/crd-ls/crd-ls/workspace/internal/render/flux"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/render/modeline"
)

// These are the only lists of what is behind the seams.
var (
	renderers = classify.Tools{kustomize.Renderer{}, helm.Renderer{}, flux.Deployer{}, flux.Releaser{}, argo.Deployer{}, modeline.Renderer{}}
	finders   = []render.Finder{kustomize.Renderer{}, helm.Renderer{}, modeline.Renderer{}}
	checks    = []check.Check{conflict.Check{}, breaking.Check{}, crossplane.Check{}, packages.Check{}, references.Check{}, kustomize.Unlisted{}, admission.Check{}, gator.Check{}}
)
