package kustomize

import (
	"cmp"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A collector gathers objects as they are written. It builds nothing, so it works while a kustomization is half typed.
type collector struct {
	c       *query.Ctx
	seen    map[string]bool
	objects []schema.Object
}

// objectsFor returns the objects that a kustomization changes. Those of a Component are listed by its users.
func objectsFor(c *query.Ctx, file string, value any) []schema.Object {
	all := collector{c: c, seen: map[string]bool{file: true}}
	all.addListed(file, value)
	if schema.Get[string](value, "kind") == types.ComponentKind {
		for _, user := range GraphOf(c).users[file] {
			all.add(user)
		}
	}
	return all.objects
}

// WrittenIn returns the objects that a folder's kustomization lists, or without one those of all files below it.
func WrittenIn(c *query.Ctx, dir string) []schema.Object {
	all := collector{c: c, seen: map[string]bool{}}
	if file := FileIn(c, dir); file != "" {
		all.add(file)
	} else if dir != "" {
		for _, path := range files.Below.Get(c, dir) {
			all.add(path)
		}
	}
	return all.objects
}

func (all *collector) addListed(file string, kustomization any) {
	for _, r := range pathsIn(kustomization) {
		if target := r.in(filepath.Dir(file)); r.use == asResource || r.use == asComponent {
			all.add(cmp.Or(FileIn(all.c, target), target))
		}
	}
}

func (all *collector) add(path string) {
	resolved := files.Stat.Get(all.c, path).Resolved // links may form a circle
	if all.seen[resolved] || len(all.objects) > maxObjects {
		return
	}
	all.seen[resolved] = true
	for _, value := range valuesIn(all.c, path) {
		if isKustomizationFile(path) {
			all.addListed(path, value)
			continue
		}
		for _, item := range document.Items(value) {
			if schema.GVKOf(item.Value).Kind != "" {
				all.objects = append(all.objects, schema.Get[schema.Object](item.Value))
			}
		}
	}
}
