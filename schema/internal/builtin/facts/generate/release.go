package main

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema/internal/gomodule"
)

// A release is what one version of k8s.io/kubernetes says about its API.
type release struct {
	minor       int
	dir         string
	definitions map[string]*definition
	// resources are keyed by "apiVersion kind".
	resources map[string]*resource
}

type definition struct {
	Ref                         string `json:"$ref"`
	Type                        string
	Required                    []string
	Properties                  map[string]*definition
	Items, AdditionalProperties *definition
	Kinds                       []gvk `json:"x-kubernetes-group-version-kind"`
}

type gvk struct{ Group, Version, Kind string }

func (k gvk) key() string { return path.Join(k.Group, k.Version) + " " + k.Kind }

type resource struct {
	plural, definition    string
	shortNames            []string
	namespaced, creatable bool
}

type operation struct {
	Kind gvk `json:"x-kubernetes-group-version-kind"`
}

func readRelease(version string) *release {
	r := &release{
		minor:     must(strconv.Atoi(strings.Split(version, ".")[1])),
		dir:       must(gomodule.Download("k8s.io/kubernetes@" + version)),
		resources: map[string]*resource{},
	}
	var swagger struct {
		Definitions map[string]*definition
		Paths       map[string]struct{ Get, Post *operation }
	}
	readJSON(filepath.Join(r.dir, "api/openapi-spec/swagger.json"), &swagger)
	r.definitions = swagger.Definitions
	for url, methods := range swagger.Paths {
		if strings.Contains(url, "{name}") || strings.Contains(url, "/watch/") {
			continue
		}
		for _, op := range []*operation{methods.Get, methods.Post} {
			if op == nil || op.Kind.Kind == "" {
				continue
			}
			if r.resources[op.Kind.key()] == nil {
				r.resources[op.Kind.key()] = &resource{plural: path.Base(url)}
			}
			res := r.resources[op.Kind.key()]
			res.namespaced = res.namespaced || strings.Contains(url, "{namespace}")
			res.creatable = res.creatable || op == methods.Post
		}
	}
	for name, d := range r.definitions {
		for _, kind := range d.Kinds {
			if res := r.resources[kind.key()]; res != nil {
				res.definition = name
			}
		}
	}
	r.readShortNames()
	return r
}

func (r *release) readShortNames() {
	for _, file := range must(filepath.Glob(filepath.Join(r.dir, "api/discovery/api*__v*.json"))) {
		var list struct {
			GroupVersion string
			Resources    []struct {
				Name, Kind string
				ShortNames []string
			}
		}
		readJSON(file, &list)
		for _, listed := range list.Resources {
			if res := r.resources[list.GroupVersion+" "+listed.Kind]; res != nil && res.plural == listed.Name {
				res.shortNames = listed.ShortNames
			}
		}
	}
}

func (r *release) resolve(d *definition) *definition {
	if d != nil && d.Ref != "" {
		return r.definitions[path.Base(d.Ref)]
	}
	return d
}

func readJSON(file string, into any) {
	check(json.Unmarshal(must(os.ReadFile(file)), into))
}
