package builtin

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
)

// volumesOf returns the path of the pod's volumes, if an error says that a container names none of them.
func volumesOf(at schema.Path, err *field.Error) schema.Path {
	const depth = 5 // containers[0].volumeMounts[0].name
	n := len(at)
	if err.Type != field.ErrorTypeNotFound || n <= depth || !strings.HasPrefix(at[:n-2].Key(), "volume") {
		return nil
	}
	return at[:n-depth].Child("volumes")
}

// volumeNames returns what a container can mount, with "" for a volume that has no name.
func (l locator) volumeNames(volumes schema.Path) []string {
	names := l.claimNames()
	for _, volume := range schema.Get[[]any](l.object, volumes...) {
		names = append(names, schema.Get[string](volume, "name"))
	}
	return names
}

// claimNames returns the distinct names of a StatefulSet's claim templates.
func (l locator) claimNames() []string {
	var names []string
	for _, claim := range schema.Get[[]any](l.object, "spec", "volumeClaimTemplates") {
		names = append(names, schema.Get[string](claim, "metadata", "name"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l locator) unknownVolume(at schema.Path, name string, volumes schema.Path) schema.Problem {
	names := l.volumeNames(volumes)
	problem := schema.Errorf(schema.CodeInvalidValue, at, "the pod has no volume named %s", schema.Quote(name))
	if names == nil && l.written(volumes) {
		problem.Related = []schema.Related{{Path: volumes, Message: "no volume is listed here"}}
	}
	return problem.Suggest(name, names)
}

// renumberVolume corrects the path of an error in a StatefulSet's volumes. The
// server validates a list that starts with a volume for each claim template, in
// any order, and leaves out the written volumes that these replace.
func (l locator) renumberVolume(serverPath string) string {
	const volumes = "spec.template.spec.volumes[%d]"
	var index int
	if _, err := fmt.Sscanf(serverPath, volumes, &index); err != nil || l.gvk.Kind != "StatefulSet" {
		return serverPath
	}
	claims := l.claimNames()
	if index < len(claims) {
		return "spec.volumeClaimTemplates.metadata.name"
	}
	_, rest, _ := strings.Cut(serverPath, "]")
	next := len(claims)
	for i, volume := range schema.Get[[]any](l.object, "spec", "template", "spec", "volumes") {
		if slices.Contains(claims, schema.Get[string](volume, "name")) {
			continue
		}
		if next == index {
			return fmt.Sprintf(volumes, i) + rest
		}
		next++
	}
	return serverPath
}
