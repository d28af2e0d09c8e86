package apply

import "k8s.io/apiserver/pkg/storage/names"

// GeneratedName is the name that the server makes of a generateName. Its suffix is random; a verdict must not be.
func GeneratedName(prefix string) string {
	return prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + "xxxxx"
}
