package flux

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

func isKustomization(spot guide.Spot) bool {
	return schema.GVKOf(spot.Value).GroupKind() == kustomizationKind
}

// foldersOf returns the root of the source of the Kustomization at a spot, and the folder that it builds.
// The root is the one that was last found, so only the first request waits for builds.
func foldersOf(c *query.Ctx, spot guide.Spot) (root, dir string) {
	found, isKnown := discovered.Latest(c, query.Whole)
	if !isKnown {
		found = discovered.Get(c, query.Whole)
	}
	root = files.CheckoutOf(c).Top
	path := schema.Get[string](spot.Value, "spec", "path")
	for _, app := range found.applications {
		if a := app.settings.Artifact; a.Dir != "" && app.Origin.File == spot.File && app.Origin.Object.Name == document.IdentityOf(spot.Value).Name {
			if root = a.Root; strings.Contains(path, "${") {
				return root, a.Dir
			}
		}
	}
	return root, gitops.Join(root, path)
}

func objectsOf(c *query.Ctx, spot guide.Spot) func() []schema.Object {
	return func() []schema.Object {
		_, dir := foldersOf(c, spot)
		return kustomize.WrittenIn(c, dir)
	}
}

// Offers implements [guide.Guide].
func (Deployer) Offers(c *query.Ctx, spot guide.Spot) (offers []schema.Offer) {
	switch {
	case !isKustomization(spot):
		return nil
	case spot.Is("spec", "path"):
		root, _ := foldersOf(c, spot)
		return guide.Paths(c, spot, root, nil)
	case spot.Is("spec", "components", schema.Any):
		_, dir := foldersOf(c, spot)
		return guide.Paths(c, spot, dir, nil)
	}
	for _, place := range nameable(c, spot) {
		offers = append(offers, schema.Offer{Text: place.name, Detail: files.Relative(c, place.File), Free: true})
	}
	return append(offers, kustomize.EditOffers(spot, schema.Path{"spec"}, objectsOf(c, spot))...)
}

// Link implements [guide.Guide].
func (Deployer) Link(c *query.Ctx, spot guide.Spot) *document.Place {
	if link := linkOfVariable(c, spot); link != nil || !isKustomization(spot) {
		return link
	}
	switch {
	case spot.Is("spec", "path"):
		_, dir := foldersOf(c, spot)
		return gitops.LinkTo(c, dir)
	case spot.Is("spec", "components", schema.Any):
		_, dir := foldersOf(c, spot)
		return gitops.LinkTo(c, filepath.Join(dir, filepath.FromSlash(spot.Text())))
	}
	for _, place := range nameable(c, spot) {
		if place.name == spot.Text() {
			return &place.Place
		}
	}
	return nil
}

// Aim implements [guide.Guide].
func (Deployer) Aim(c *query.Ctx, spot guide.Spot) *guide.Aim {
	if !isKustomization(spot) {
		return nil
	}
	return kustomize.EditAim(spot, schema.Path{"spec"}, objectsOf(c, spot))
}

// A named is where the name of an object is written.
type named struct {
	name string
	document.Place
}

// nameable returns the objects that the reference at a spot may name. Clusters repeat names, so the nearest come first.
func nameable(c *query.Ctx, spot guide.Spot) (found []named) {
	reference := schema.Get[schema.Object](spot.Value, spot.Path.Parent()...)
	kinds := []schema.GroupKind{{Kind: schema.Get[string](reference, "kind")}}
	switch {
	case spot.Is("spec", "dependsOn", schema.Any, "name"):
		kinds[0] = kustomizationKind
	case spot.Is("spec", "sourceRef", "name") && kinds[0].Kind == externalArtifact:
		found = generatedArtifacts(c)
		fallthrough
	case spot.Is("spec", "sourceRef", "name"):
		kinds[0].Group = sourceGroup
	case !spot.Is("spec", "postBuild", "substituteFrom", schema.Any, "name"):
		return nil
	}
	namespace := schema.Get[string](reference, "namespace")
	for _, o := range index.List(c, kinds...) {
		isItself := o.Origin.File == spot.File && o.Origin.Object == document.IdentityOf(spot.Value)
		if !isItself && o.Name != "" && (namespace == "" || o.Namespace == "" || o.Namespace == namespace) {
			found = append(found, named{o.Name, o.Origin.Child("metadata", "name")})
		}
	}
	depthShared := func(n named) int {
		folders := gitops.Ancestors(files.Root(c), spot.File)
		return len(slices.DeleteFunc(folders, func(folder string) bool { return !files.Within(folder, n.File) }))
	}
	slices.SortStableFunc(found, func(a, b named) int { return depthShared(b) - depthShared(a) })
	return found
}

func generatedArtifacts(c *query.Ctx) (found []named) {
	for _, o := range index.List(c, schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: artifactGenerator}) {
		_, item, _ := document.Open(c, o.Origin.File).Find(o.Origin.Object) // the index has just read it
		for i, made := range schema.Get[[]any](item.Value, "spec", "artifacts") {
			found = append(found, named{schema.Get[string](made, "name"), o.Origin.Child("spec", "artifacts", i, "name")})
		}
	}
	return found
}
