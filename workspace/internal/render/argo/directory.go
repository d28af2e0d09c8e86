package argo

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
)

// A directory is a source whose files are applied as they are written.
type directory struct{ paths []string }

func newDirectory(c *query.Ctx, dir string, src source) *directory {
	given := schema.Get[schema.Object](src.value, "directory")
	matcher := func(key string, ifUnset bool) func(string) bool {
		pattern := schema.Get[string](given, key)
		compiled, err := glob.Compile(pattern)
		return func(path string) bool {
			return pattern == "" && ifUnset || pattern != "" && err == nil && compiled.Match(path)
		}
	}
	isExcluded, isIncluded, d := matcher("exclude", false), matcher("include", true), new(directory)
	for _, path := range files.Below.Get(c, dir) {
		names, _ := files.Names(dir, path)
		relative, isManifest := strings.Join(names, "/"), slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
		isReached := len(names) == 1 || given["recurse"] == true
		if isManifest && isReached && !isExcluded(relative) && isIncluded(relative) && !isSkipped(c, path) {
			d.paths = append(d.paths, path)
		}
	}
	return d
}

func (d *directory) build(c *query.Ctx) *render.Output {
	output := new(render.Output)
	type identity struct {
		document.Identity
		group string
	}
	last := map[identity]int{}
	for _, path := range d.paths {
		f := gitops.Written.Get(c, path)
		content, _ := files.Text(c, path) // it has just been read
		if filepath.Ext(path) == ".json" && f.Others > 0 && !classify.LooksLikeManifest(content) {
			problem := schema.Errorf(schema.CodeBuildFailed, nil, "Argo CD takes each JSON file here for a manifest, and this has no kind; name it in directory.exclude")
			output.Faults = append(output.Faults, render.Fault{Problem: problem, At: document.Place{File: path}, InRoot: true})
		}
		if f.Broken > 0 {
			output.Partial = true
		} else {
			output.Built = append(output.Built, path)
		}
		for _, o := range f.Objects {
			id := identity{o.Origin.Object, schema.GVKOf(o.Value()).Group}
			if id.group == "kustomize.config.k8s.io" {
				problem := schema.Errorf(schema.CodeBuildFailed, nil, "Argo CD applies this file as a manifest, since its source is a directory; name this folder as the path, without directory options")
				output.Faults = append(output.Faults, render.Fault{Problem: problem, At: o.Origin.Child("kind"), InRoot: true})
				continue
			}
			if i, isRepeated := last[id]; isRepeated && id.Name != "" {
				problem := schema.Warningf(schema.CodeDuplicateValue, nil, "Argo CD drops this %s for another of its name, in %s", id.Kind, files.Relative(c, path))
				output.Faults = append(output.Faults, render.Fault{Problem: problem, At: output.Objects[i].Origin.Child("metadata", "name"), InRoot: true})
				output.Objects[i] = o
				continue
			}
			last[id], output.Objects = len(output.Objects), append(output.Objects, o)
		}
	}
	return output
}
