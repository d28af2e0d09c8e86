// Package flux finds what Flux deploys from this repository, and builds it as kustomize-controller does.
//
// Invariants:
//   - A Kustomization that has a parent is taken from what that builds, never from its file.
//   - What is not in the repository is unknown, and causes no error.
package flux

import (
	"path/filepath"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
)

const name = "flux"

var kustomizationKind = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}

// Deployer implements [render.Deployer].
type Deployer struct{ gitops.Tool }

// Name implements [classify.Tool].
func (Deployer) Name() string { return name }

// Noun implements [render.Renderer].
func (Deployer) Noun() string { return kustomizationKind.Kind }

// Filter implements [classify.Tool].
func (Deployer) Filter() files.Filter {
	return files.Filter{Name: name, Names: []string{sourceignore.IgnoreFile}, Match: func(f *files.File, content string) bool {
		return isIgnoreFile(f.Path) || f.Standing == files.Member && (files.Mentions(content, kustomizationKind.Group+"/v1") || mayHoldInstance(content) || files.Mentions(content, "kind: "+gitRepository))
	}}
}

func isIgnoreFile(path string) bool { return filepath.Base(path) == sourceignore.IgnoreFile }

// Use implements [classify.Tool].
func (Deployer) Use(_ *query.Ctx, path string) classify.Use {
	if isIgnoreFile(path) {
		return classify.Use{Role: classify.Input}
	}
	return classify.Use{}
}

// Deployments implements [render.Deployer].
func (Deployer) Deployments(c *query.Ctx) (deployments []render.Deployment) {
	for _, app := range discovered.Get(c, query.Whole).applications {
		d := render.Deployment{Root: app.root, Title: app.Title(), Reads: app.reads(), Apart: isApart(app.Manifest)}
		if app.plan != nil {
			d.Folder = app.settings.Artifact.Dir
		}
		if app.cluster.entry != nil {
			d.Cluster, d.Exhaustive = app.cluster.name, true
		}
		deployments = append(deployments, d)
	}
	return deployments
}

func isApart(manifest schema.Object) bool {
	return schema.Get[bool](manifest, "spec", "suspend") || schema.Get[any](manifest, "spec", "kubeConfig") != nil
}
