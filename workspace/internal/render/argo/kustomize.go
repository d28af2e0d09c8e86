package argo

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

// options are those of a source with a kustomization, which Argo CD changes with `kustomize edit`.
func (s settings) options(c *query.Ctx, src source) kustomize.Options {
	options := kustomize.Options{Dir: s.Dir, Unrestricted: s.Unrestricted, Unfilled: true}
	if given := schema.Get[schema.Object](src.value, "kustomize"); len(given) > 0 {
		options.Edit = func(e *kustomize.Editor) {
			for _, field := range []string{"namePrefix", "nameSuffix", "namespace"} {
				if text := schema.Get[string](given, field); text != "" {
					e.Set(schema.Path{field}, text, src.placeOf("kustomize", field))
				}
			}
			src.setImages(e, given)
			src.setReplicas(e, given)
			src.addMetadata(e, given)
			e.AppendPatches(given["patches"], src.placeOf("kustomize", "patches"))
			e.AppendComponents(c, s.Dir, given, src.placeOf("kustomize", "components"))
		}
	}
	return options
}

// setImages reads entries such as OLD=NEW:TAG@DIGEST, in which * keeps what the kustomization has.
func (src source) setImages(e *kustomize.Editor, given schema.Object) {
	for i, written := range schema.Get[[]any](given, "images") {
		text, _ := written.(string)
		name, reference, isRenamed := strings.Cut(text, "=")
		if !isRenamed {
			reference = text
		}
		newName, digest, _ := strings.Cut(reference, "@")
		var tag string
		if colon := strings.LastIndex(newName, ":"); colon > strings.LastIndex(newName, "/") {
			newName, tag = newName[:colon], newName[colon+1:]
		}
		if !isRenamed {
			name, newName = newName, ""
		}
		image := schema.Object{"name": name, "newName": newName, "newTag": tag, "digest": digest}
		for key, value := range image {
			if value == "*" {
				image[key] = e.Get("images", e.Named("images", name), key)
			}
		}
		if name != "" {
			e.SetNamed("images", image, src.placeOf("kustomize", "images", i))
		}
	}
}

func (src source) setReplicas(e *kustomize.Editor, given schema.Object) {
	for i, written := range schema.Get[[]any](given, "replicas") {
		if count, err := strconv.Atoi(fmt.Sprint(schema.Get[any](written, "count"))); err == nil {
			e.SetNamed("replicas", schema.Object{"name": schema.Get[string](written, "name"), "count": float64(count)}, src.placeOf("kustomize", "replicas", i))
		}
	}
}

func (src source) addMetadata(e *kustomize.Editor, given schema.Object) {
	for _, field := range []string{"commonLabels", "commonAnnotations"} {
		written := schema.Get[schema.Object](given, field)
		if len(written) == 0 {
			continue
		}
		at := schema.Path{field}
		if field == "commonLabels" && given["labelWithoutSelector"] == true {
			at = schema.Path{"labels", len(schema.Get[[]any](e.Get("labels"))), "pairs"}
			e.Append("labels", schema.Object{"includeTemplates": given["labelIncludeTemplates"] == true}, src.placeOf("kustomize", field))
		}
		if e.Get(at...) == nil {
			e.Set(at, schema.Object{}, src.placeOf("kustomize", field))
		}
		for _, key := range schema.SortedKeys(written) {
			e.Set(at.Child(key), fmt.Sprint(written[key]), src.placeOf("kustomize", field, key))
		}
	}
}
