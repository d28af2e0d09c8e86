package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

const name = "kustomize"

// Renderer is both the [render.Renderer] and the [render.Finder] of kustomizations.
type Renderer struct{}

// Name implements [classify.Tool].
func (Renderer) Name() string { return name }

// Noun implements [render.Renderer].
func (Renderer) Noun() string { return "overlay" }

// Filter implements [classify.Tool].
func (Renderer) Filter() files.Filter {
	return files.Filter{
		Name: name, Names: konfig.RecognizedKustomizationFileNames(),
		Match: func(f *files.File, _ string) bool { return isKustomizationFile(f.Path) },
	}
}

// Use implements [classify.Tool].
func (Renderer) Use(c *query.Ctx, path string) classify.Use {
	g := GraphOf(c)
	use := classify.Use{Role: g.Role(path), PatchedKind: g.PatchedKind(path)}
	// Before the scan it may be a patch of a kustomization that is not known yet.
	if use.Role != classify.BuildFile && !files.Current.Get(c).Scanned() && isBelowKustomization(c, path) {
		use.Role = classify.Input
	}
	return use
}

func isBelowKustomization(c *query.Ctx, path string) bool {
	for dir := range files.FoldersAbove(path) {
		if !files.Within(files.Root(c), dir) {
			break
		}
		if len(kustomizationsIn(c, dir)) > 0 {
			return true
		}
	}
	return false
}

// Sources implements [classify.Tool].
func (Renderer) Sources(c *query.Ctx) []string { return GraphOf(c).sources }

// Format implements [classify.Tool].
func (Renderer) Format() *classify.Format {
	return &classify.Format{Fields: fields, Check: checkKustomization, Patches: patchesOf, Secrets: secretPaths, Names: namesIn, Inputs: inputsOf}
}

// Reads implements [classify.Tool].
func (Renderer) Reads(gvk schema.GVK) bool {
	switch gvk.GroupVersion().String() {
	case konfig.BuiltinPluginApiVersion:
		return true
	case "": // a kustomization needs no apiVersion
		return gvk.Kind == types.KustomizationKind || gvk.Kind == types.ComponentKind
	}
	return gvk.Group == group || gvk.Group == "viaduct.ai" // the plugin that decrypts SOPS files
}

// Roots implements [render.Finder].
func (Renderer) Roots(c *query.Ctx, using []string) (roots []render.Root) {
	for _, file := range GraphOf(c).OverlaysOf(using) {
		roots = append(roots, RootOf(file, false))
	}
	return roots
}

// Weight implements [render.Weigher].
func (Renderer) Weight(c *query.Ctx, root render.Root) int { return GraphOf(c).weights[root.File] }

// BaseIn implements [render.BaseFinder].
func (Renderer) BaseIn(c *query.Ctx, folder string) (render.Root, bool) {
	graph := GraphOf(c)
	file := graph.inFolder[folder]
	return RootOf(file, false), file != "" && len(graph.users[file]) > 0
}

// RootOf returns the root of the overlay with a kustomization.
func RootOf(file string, unconfined bool) render.Root {
	return render.Root{Renderer: name, File: file, Unconfined: unconfined}
}

// MayMend implements [render.Renderer].
func (Renderer) MayMend(role classify.Role, object schema.Object, p schema.Problem) bool {
	inCRDSchema := schema.GVKOf(object).Kind == "CustomResourceDefinition" && slices.Contains(p.Path, any(schemaKey))
	if role < classify.Patch || p.Severity != schema.Error || inCRDSchema {
		return false
	}
	switch p.Code {
	case schema.CodeMissingField:
		return true
	case schema.CodeWrongType:
		// To kustomize, yes and on are strings, and so is every annotation.
		_, isBool := schema.Get[any](object, p.Path...).(bool)
		return role == classify.Base || isBool || p.Path.HasPrefix("metadata", "annotations", schema.Any)
	case schema.CodeInvalidValue, schema.CodeDuplicateValue, schema.CodeForbiddenField, schema.CodeRuleFailed:
		return role == classify.Base
	}
	return false
}
