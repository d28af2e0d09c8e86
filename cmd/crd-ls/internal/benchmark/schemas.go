//go:build linux

package main

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

type object = map[string]any

// writeBuiltInSchemas gives the peers the schemas that they would download: one strict,
// self-contained file for each kind, made from the OpenAPI document of the linked Kubernetes.
func writeBuiltInSchemas(folder string) {
	module := output("go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes")
	var swagger struct{ Definitions map[string]object }
	orPanic(json.Unmarshal([]byte(read(filepath.Join(module, "api", "openapi-spec", "swagger.json"))), &swagger))
	for _, definition := range swagger.Definitions {
		kinds, _ := definition["x-kubernetes-group-version-kind"].([]any)
		if len(kinds) != 1 {
			continue
		}
		gvk := kinds[0].(object)
		group, _, _ := strings.Cut(gvk["group"].(string), ".")
		name := strings.ReplaceAll(strings.ToLower(path.Join(gvk["kind"].(string), group, gvk["version"].(string))), "/", "-")
		write(filepath.Join(folder, name+".json"), string(must(json.Marshal(standalone(definition, swagger.Definitions, nil)))))
	}
}

// standalone returns a schema with its references replaced, and unknown fields refused.
func standalone(schema object, definitions map[string]object, inside []string) object {
	if reference, ok := schema["$ref"].(string); ok {
		switch name := path.Base(reference); {
		case slices.Contains(inside, name):
			return object{}
		case strings.HasSuffix(name, ".IntOrString"), strings.HasSuffix(name, ".Quantity"):
			return object{"type": []string{"string", "number"}}
		default:
			return standalone(definitions[name], definitions, append(slices.Clip(inside), name))
		}
	}
	schema = maps.Clone(schema)
	for _, keyword := range []string{"items", "additionalProperties"} {
		if below, ok := schema[keyword].(object); ok {
			schema[keyword] = standalone(below, definitions, inside)
		}
	}
	if properties, ok := schema["properties"].(object); ok {
		fields := object{}
		for name, field := range properties {
			fields[name] = standalone(field.(object), definitions, inside)
		}
		schema["properties"], schema["additionalProperties"] = fields, false
	}
	return schema
}
