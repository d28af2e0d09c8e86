package kustomize

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// patchesOf returns the patches of a kustomization, and those of the plugin configs that it names.
func patchesOf(c *query.Ctx, file string) (patches []classify.AimedPatch) {
	dir := filepath.Dir(file)
	var collect func(holder document.Place, value any, sites []site, followsPlugins bool)
	collect = func(holder document.Place, value any, sites []site, followsPlugins bool) {
		for _, r := range referencesIn(value, sites) {
			patch := classify.AimedPatch{Place: holder.Child(r.Path...), Target: targetOf(schema.Get[any](value, r.Path.Parent()...))}
			switch {
			case r.use == asInlinePatch:
				patches = append(patches, patch)
			case r.isNoFile():
			case r.use == asPatch:
				patch.Place = document.Place{File: listedName(c, r.in(dir))}
				patches = append(patches, patch)
			case r.use == asPlugin && followsPlugins:
				for _, config := range slices.DeleteFunc(valuesIn(c, r.in(dir)), isForeignPlugin) {
					collect(document.Place{File: listedName(c, r.in(dir)), Object: document.IdentityOf(config)}, config, pluginSites, false)
				}
			}
		}
	}
	collect(document.Place{File: file}, append(valuesIn(c, file), nil)[0], kustomizationSites, true)
	return patches
}

func isForeignPlugin(config any) bool {
	return schema.Get[string](config, "apiVersion") != konfig.BuiltinPluginApiVersion
}

// listedName returns the name that a file has in the workspace, so that a link and its target are one file.
func listedName(c *query.Ctx, path string) string {
	if resolved := files.Stat.Get(c, path).Resolved; resolved != "" && files.Within(files.Root(c), resolved) {
		return resolved
	}
	return path
}

func targetOf(entry any) *classify.Target {
	target := schema.Get[schema.Object](entry, "target")
	if target == nil {
		return nil
	}
	pattern := func(key string) string { return schema.Get[string](target, key) }
	return &classify.Target{Group: pattern("group"), Version: pattern("version"), Kind: pattern("kind"), Name: pattern("name")}
}
