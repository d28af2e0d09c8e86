package classify

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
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
