package classify

import (
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

func annotation(object any, key string) string {
	return schema.Get[string](object, "metadata", "annotations", key)
}

// IsLocalConfig reports whether an object is marked as the input of a tool, which no cluster gets.
func IsLocalConfig(object any) bool {
	mark := annotation(object, "config.kubernetes.io/local-config")
	return mark != "" && mark != "false"
}

// IsMerged reports whether an object is marked for a server-side apply that may change only a part of one that exists.
func IsMerged(object schema.Object) bool {
	argo := annotation(object, "argocd.argoproj.io/sync-options")
	if strings.Contains(argo, "ServerSideApply=true") && strings.Contains(argo, "Validate=false") {
		return true
	}
	for key, value := range schema.Get[schema.Object](object, "metadata", "annotations") {
		if policy, _ := value.(string); strings.HasSuffix(key, ".toolkit.fluxcd.io/ssa") && strings.EqualFold(policy, "merge") {
			return true
		}
	}
	return false
}

// IsNeverUpdated reports whether an object is marked to be made anew, as a hook is, or to be left alone once it exists.
func IsNeverUpdated(object schema.Object) bool {
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range schema.Get[schema.Object](object, "metadata", field) {
			_, name, _ := strings.Cut(key, ".toolkit.fluxcd.io/")
			if mark := name + "=" + strings.ToLower(schema.Get[string](value)); mark == "force=enabled" || mark == "ssa=ifnotpresent" {
				return true
			}
		}
	}
	return annotation(object, "helm.sh/hook")+annotation(object, "argocd.argoproj.io/hook") != "" ||
		strings.Contains(annotation(object, "argocd.argoproj.io/sync-options"), "Force=true")
}

func inPatchFolder(path string) bool {
	folder, _ := files.Split(path)
	return filepath.Base(folder) == "patches" || filepath.Base(folder) == "patch"
}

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
