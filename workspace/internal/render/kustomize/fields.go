package kustomize

import (
	"reflect"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
)

// fields describes a Kustomization and a Component, which have the same fields.
var fields = sync.OnceValue(func() *schema.Field {
	root := gotype.Describe(reflect.TypeFor[types.Kustomization]())
	root.Description = "Tells kustomize which objects to read and how to change them."
	for name, field := range root.Properties {
		field.Description = descriptions[name]
		if successor := successors[name]; successor != "" {
			field.Deprecated, field.Description = true, "The old form of `"+successor+"`."
		}
	}
	behaviors := []any{"create", "merge", "replace"}
	root.Child("apiVersion").Enum = []any{types.KustomizationVersion, types.ComponentVersion}
	root.Child("kind").Enum = []any{types.KustomizationKind, types.ComponentKind}
	root.At(schema.Path{"buildMetadata", 0}).Enum = []any{types.OriginAnnotations, types.TransformerAnnotations, types.ManagedByLabelOption}
	root.At(schema.Path{"configMapGenerator", 0, "behavior"}).Enum = behaviors
	root.At(schema.Path{"secretGenerator", 0, "behavior"}).Enum = behaviors
	root.At(schema.Path{"sortOptions", "order"}).Enum = []any{string(types.LegacySortOrder), string(types.FIFOSortOrder)}
	return root
})

var successors = map[string]string{
	"bases":                       "resources",
	"commonLabels":                "labels",
	"helmChartInflationGenerator": "helmCharts",
	"imageTags":                   "images",
	"patchesJson6902":             "patches",
	"patchesStrategicMerge":       "patches",
	"vars":                        "replacements",
}

var descriptions = map[string]string{
	"apiVersion":         "The version of this file's format. Optional.",
	"kind":               "A Kustomization builds by itself; a Component changes the kustomization that lists it. Optional for a Kustomization.",
	"metadata":           "Notes about this file. They reach no object.",
	"resources":          "Manifest files in or below this folder, and folders that have a kustomization.",
	"components":         "Folders with a Component, applied in order to what has been read so far.",
	"namespace":          "The namespace to put every namespaced object in.",
	"namePrefix":         "Text to put before every name. References to the names follow.",
	"nameSuffix":         "Text to put after every name. References to the names follow.",
	"labels":             "Labels for every object, and on request for selectors and pod templates.",
	"commonAnnotations":  "Annotations for every object and pod template.",
	"patches":            "Strategic-merge or JSON patches, each from a `path` or written inline as `patch`, with an optional `target`.",
	"images":             "New names, tags or digests for container images.",
	"replicas":           "New replica counts for workloads, by name.",
	"replacements":       "Values to copy from a field of one object to fields of others.",
	"configMapGenerator": "ConfigMaps to make from files and literals. Each name gets a hash of the content.",
	"secretGenerator":    "Secrets to make from files and literals. Each name gets a hash of the content.",
	"generatorOptions":   "Labels, annotations and naming for every ConfigMap and Secret generated here.",
	"helmCharts":         "Helm charts to render. Needs `kustomize build --enable-helm`.",
	"helmGlobals":        "Where the charts of `helmCharts` and Helm's own settings are kept.",
	"generators":         "Configs of plugins that make objects, as paths or inline.",
	"transformers":       "Configs of plugins that change objects, as paths or inline. They run after the other fields.",
	"validators":         "Configs of plugins that check objects without changing them.",
	"configurations":     "Files that tell kustomize which more fields hold names, labels or images.",
	"crds":               "OpenAPI definitions that tell kustomize which fields of custom kinds hold names or labels.",
	"openapi":            "The schema that says how patches merge lists: a `path`, or a built-in `version`.",
	"sortOptions":        "The order of the objects that come out.",
	"buildMetadata":      "Notes on its origin to add to every object.",
}
