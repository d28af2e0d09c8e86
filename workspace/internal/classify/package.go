package classify

import (
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// InPackage reports whether a file is among the CRDs or webhooks of a Crossplane package.
func InPackage(c *query.Ctx, path string) bool {
	folder, _ := files.Split(path)
	if name := filepath.Base(folder); name != "crds" && name != "webhookconfigurations" {
		return false
	}
	return files.Stat.Get(c, filepath.Join(filepath.Dir(folder), "crossplane.yaml")).Exists()
}

// AsInstalled returns an object of a Crossplane package with the service that the package manager gives its webhooks.
func AsInstalled(object schema.Object) schema.Object {
	var hooks []schema.Path
	if schema.Get[string](object, "spec", "conversion", "strategy") == "Webhook" {
		hooks = append(hooks, schema.Path{"spec", "conversion", "webhook"})
	}
	for i := range schema.Get[[]any](object, "webhooks") {
		hooks = append(hooks, schema.Path{"webhooks", i})
	}
	if hooks == nil {
		return object
	}
	object = runtime.DeepCopyJSON(object)
	for _, hook := range hooks {
		service := hook.Child("clientConfig", "service")
		for _, at := range []schema.Path{hook, service.Parent(), service} {
			if schema.Get[any](object, at...) == nil {
				at.Set(object, schema.Object{})
			}
		}
		service.Child("name").Set(object, "provider")
		service.Child("namespace").Set(object, "crossplane-system")
	}
	return object
}
