package crd

import (
	"reflect"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/apply"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// isPlainMetadata recognises the usual metadata, which coercion leaves as it
// is. Skipping that round trip through JSON saves a fifth of the time.
func isPlainMetadata(metadata any) bool {
	fields, ok := metadata.(schema.Object)
	for key, value := range fields {
		switch value := value.(type) {
		case string:
			ok = ok && value != "" && (key == "name" || key == "namespace")
		case schema.Object:
			ok = ok && (key == "labels" || key == "annotations")
			for _, entry := range value {
				ok = ok && schema.TypeOf(entry) == "string"
			}
		default:
			return false
		}
	}
	return ok
}

// coerceMetadata reads the metadata of one resource as ObjectMeta.
// It takes out what does not fit, and returns the unknown paths.
func coerceMetadata(stored schema.Object) (unknown []string, problems []schema.Problem) {
	for {
		err, paths := objectmeta.CoerceWithOptions(nil, stored, nil, true, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
		unknown = append(unknown, paths...)
		if err == nil {
			return unknown, problems
		}
		// Coercion stops at its first fault, so remove that and ask again.
		at := verdict.Path(stored, err.Field)
		value, found := at.Find(stored)
		if !found {
			return unknown, append(problems, verdict.Problem(stored, at, err))
		}
		target := reflect.TypeFor[string]()
		if at.Key() == "metadata" {
			target = reflect.TypeFor[metav1.ObjectMeta]()
		}
		refused := inspect(value, target, at, strict).illTyped
		if len(refused) == 0 {
			refused = []schema.Problem{verdict.Problem(stored, at, err)}
		}
		removeAll(stored, refused)
		problems = append(problems, refused...)
	}
}

// eachEmbedded visits the values that a schema marks as x-kubernetes-embedded-resource.
func eachEmbedded(value any, s *structuralschema.Structural, at schema.Path, visit func(schema.Path, schema.Object)) {
	if s == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachEmbedded(item, s.Items, append(at, i), visit)
		}
	case schema.Object:
		if s.XEmbeddedResource {
			visit(at, value)
		}
		for key, child := range value {
			eachEmbedded(child, structuralChild(s, key), append(at, key), visit)
		}
	}
}

// admitMetadata does to metadata what kubectl and the server do before
// validation. It reports whether it had to generate the name.
func admitMetadata(object schema.Object, namespaced bool) (generated bool) {
	metadata := schema.Get[schema.Object](object, "metadata")
	if metadata == nil {
		metadata = schema.Object{}
		object["metadata"] = metadata
	}
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields"} {
		delete(metadata, key)
	}
	if !namespaced {
		delete(metadata, "namespace")
	} else if metadata["namespace"] == nil {
		metadata["namespace"] = metav1.NamespaceDefault
	}
	prefix, _ := metadata["generateName"].(string)
	if prefix == "" || metadata["name"] != nil {
		return false
	}
	// The server's suffix is random; a verdict must not be.
	metadata["name"] = apply.GeneratedName(prefix)
	return true
}

// blameGenerateName moves the problems of a generated name to its prefix.
func blameGenerateName(problems []schema.Problem) []schema.Problem {
	name, prefix := schema.Path{"metadata", "name"}, schema.Path{"metadata", "generateName"}
	if slices.ContainsFunc(problems, on(prefix)) {
		return slices.DeleteFunc(problems, on(name))
	}
	return schema.Relocate(problems, func(at schema.Path) schema.Path {
		if at.Equal(name) {
			return prefix
		}
		return at
	})
}

func on(at schema.Path) func(schema.Problem) bool {
	return func(p schema.Problem) bool { return p.Path.Equal(at) }
}
