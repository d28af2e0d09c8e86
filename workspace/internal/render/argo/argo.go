// Package argo finds what Argo CD deploys from this repository, and builds it as its repository server does.
//
// Invariants:
//   - An Application that has a parent is taken from what that builds, never from its file.
//   - A plugin may change any text, so placeholders stay unknown.
package argo

import (
	"cmp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
)

const (
	name  = "argo"
	group = "argoproj.io"
	// skipMarker anywhere in a file keeps it out of a directory source.
	skipMarker = "+argocd:skip-file-rendering"
)

var (
	applicationKind = schema.GroupKind{Group: group, Kind: "Application"}
	setKind         = schema.GroupKind{Group: group, Kind: "ApplicationSet"}
)

// Deployer implements [render.Deployer].
type Deployer struct{ gitops.Tool }

// Name implements [classify.Tool].
func (Deployer) Name() string { return name }

// Noun implements [render.Renderer].
func (Deployer) Noun() string { return "application" }

// Filter implements [classify.Tool].
func (Deployer) Filter() files.Filter {
	return files.Filter{Name: name, Match: func(f *files.File, content string) bool {
		declares := files.Mentions(content, group+"/v1") && strings.Contains(content, applicationKind.Kind)
		return f.Standing == files.Member && (declares || strings.Contains(content, skipMarker) || strings.Contains(content, noRestrictor))
	}}
}

// Use implements [classify.Tool].
func (Deployer) Use(c *query.Ctx, path string) classify.Use {
	if isSkipped(c, path) {
		return classify.Use{Role: classify.Input}
	}
	return classify.Use{}
}

func isSkipped(c *query.Ctx, path string) bool {
	if !files.Matches(c, path, name) {
		return false
	}
	content, _ := files.Text(c, path) // an unreadable file has a finding of its own
	return strings.Contains(content, skipMarker)
}

// Deployments implements [render.Deployer].
func (Deployer) Deployments(c *query.Ctx) (deployments []render.Deployment) {
	firstFile := map[string]string{}
	for _, app := range discovered.Get(c, query.Whole).applications {
		destination := schema.Get[schema.Object](app.Manifest, "spec", "destination")
		d := render.Deployment{
			Root: app.root, Title: app.Title(), Reads: app.reads(),
			Cluster: schema.Get[string](destination, "server") + schema.Get[string](destination, "name"),
		}
		// Each Argo CD has a cluster of this name, and the repository may serve several.
		if strings.Contains(d.Cluster, "kubernetes.default.svc") || d.Cluster == "in-cluster" || strings.Contains(d.Cluster, "{{") {
			top := app.top().root
			firstFile[top.Params] = cmp.Or(firstFile[top.Params], top.File)
			d.Cluster, d.Apart = top.Params, firstFile[top.Params] != top.File // namesakes belong to different ones
		}
		if app.plan.isBuilt() {
			d.Folder = app.settings.Dir
		}
		deployments = append(deployments, d)
	}
	return deployments
}
