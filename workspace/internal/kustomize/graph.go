package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/schema"
)

// A Role is what kustomizations make of a file. Of several, the last here counts.
type Role int

const (
	// Unrelated files have nothing to do with kustomize.
	Unrelated Role = iota
	// Beside files are named by no kustomization but lie beside one, so they may be patches that fell out of use.
	Beside
	// UnusedPatch files are such files with "patch" in their name or their folder's.
	UnusedPatch
	// Input files are no manifests: generator inputs, plugin configs, replacements.
	Input
	// Patch files hold parts of objects.
	Patch
	// Resource files come out of every build as they are written.
	Resource
	// Base files are resources that a build may change, so only what comes out can be judged.
	Base
	// Kustomization files say what is built.
	Kustomization
)

// AwaitsBuild reports whether a problem of an object, in a file with this role, may be gone from what is built.
func (r Role) AwaitsBuild(object schema.Object, p schema.Problem) bool {
	if r < Patch || p.Severity != schema.Error || schema.GVKOf(object).Kind == "CustomResourceDefinition" && slices.Contains(p.Path, any(schemaKey)) {
		return false
	}
	switch p.Code {
	case schema.CodeMissingField:
		return true
	case schema.CodeWrongType:
		// To kustomize, yes and on are strings, and so is every annotation.
		_, isBool := schema.Get[any](object, p.Path...).(bool)
		return r == Base || isBool || p.Path.HasPrefix("metadata", "annotations", schema.Any)
	case schema.CodeInvalidValue, schema.CodeDuplicateValue, schema.CodeForbiddenField, schema.CodeRuleFailed:
		return r == Base
	}
	return false
}

// A Graph says which kustomization names what. It never looks at the disk. A nil Graph is empty.
type Graph struct {
	roles map[string]Role
	// inFolder has the kustomization of each folder.
	inFolder map[string]string
	// near are the folders that hold a kustomization or a patch.
	near map[string]bool
	// users are the kustomizations that name a file; for a kustomization, its folder.
	users        map[string][]string
	overlays     []string
	patchedKinds map[string]string
}

// NewGraph links kustomizations, given by path. It asks for the documents of plugin configs, which name files too.
func NewGraph(kustomizations map[string]any, documents func(path string) []any) *Graph {
	g := &Graph{roles: map[string]Role{}, near: map[string]bool{}, users: map[string][]string{}}
	g.inFolder, g.patchedKinds = map[string]string{}, map[string]string{}
	files := schema.SortedKeys(kustomizations)
	for _, file := range files {
		g.inFolder[filepath.Dir(file)], g.near[filepath.Dir(file)] = file, true
	}
	below := map[string][]string{}
	for _, file := range files {
		dir := filepath.Dir(file)
		for _, r := range withPlugins(PathsIn(kustomizations[file]), dir, documents) {
			target := r.In(dir)
			if kustomization, isFolder := g.inFolder[target]; isFolder {
				target = kustomization
			}
			g.users[target] = append(g.users[target], file)
			g.roles[target] = max(g.roles[target], r.use.role())
			g.near[filepath.Dir(target)] = g.near[filepath.Dir(target)] || r.use == asPatch
			if selector := schema.Get[schema.Object](kustomizations[file], r.Path.Parent().Child("target")...); selector != nil {
				g.aim(target, schema.Get[string](selector, "kind"))
			}
			if r.use.role() == Resource {
				below[file] = append(below[file], target)
			}
		}
	}
	altered, reached := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if alters(kustomizations[file]) {
			spread(altered, below, file)
		}
		if len(g.users[file]) == 0 {
			g.overlays = append(g.overlays, file)
			spread(reached, below, file)
		}
	}
	for _, file := range files {
		if !reached[file] && g.roles[file] == Resource { // only a cycle names it
			g.overlays = append(g.overlays, file)
			spread(reached, below, file)
		}
	}
	for file := range altered {
		if g.roles[file] == Resource {
			g.roles[file] = Base
		}
	}
	for _, file := range files {
		g.roles[file] = Kustomization
	}
	return g
}

// aim notes that a patch has a target, of a kind or of any.
func (g *Graph) aim(patch, kind string) {
	if earlier := g.patchedKinds[patch]; kind == "" || earlier != "" && earlier != kind {
		kind = ".*"
	}
	g.patchedKinds[patch] = kind
}

// PatchedKind returns the pattern for the kinds that a patch is aimed at, or "" if it names its own object.
func (g *Graph) PatchedKind(patch string) string {
	if g == nil {
		return ""
	}
	return g.patchedKinds[patch]
}

func (u use) role() Role {
	switch u {
	case asResource, asComponent:
		return Resource
	case asPatch:
		return Patch
	}
	return Input
}

// withPlugins adds the files that the plugin configs among references name.
func withPlugins(references []Reference, dir string, documents func(string) []any) []Reference {
	for _, r := range references {
		if r.use != asPlugin {
			continue
		}
		for _, config := range documents(r.In(dir)) {
			references = append(references, slices.DeleteFunc(referencesIn(config, pluginSites), Reference.isNoFile)...)
		}
	}
	return references
}

// alters reports whether a kustomization does more than list objects.
func alters(kustomization any) bool {
	for key := range schema.Get[schema.Object](kustomization) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "resources", "bases", "sortOptions"}, key) {
			return true
		}
	}
	return schema.Get[string](kustomization, "kind") == types.ComponentKind
}

// spread marks a file and all that the edges lead to from it.
func spread(marked map[string]bool, edges map[string][]string, file string) {
	if !marked[file] {
		marked[file] = true
		for _, next := range edges[file] {
			spread(marked, edges, next)
		}
	}
}

// Role returns the role of a file.
func (g *Graph) Role(path string) Role {
	if g == nil {
		return Unrelated
	}
	if role := g.roles[path]; role != Unrelated {
		return role
	}
	dir := filepath.Dir(path)
	named := func(path string) bool { return strings.Contains(strings.ToLower(filepath.Base(path)), "patch") }
	switch {
	case g.near[dir] && named(path), named(dir) && (g.near[filepath.Dir(dir)] || g.near[dir] && g.inFolder[dir] == ""):
		return UnusedPatch
	case g.near[dir]:
		return Beside
	}
	return Unrelated
}

// Overlays returns the kustomizations that no other one names. Only these are worth a build.
func (g *Graph) Overlays() []string {
	if g == nil {
		return nil
	}
	return g.overlays
}

// OverlaysOf returns the overlays that are among some files or use one of them.
func (g *Graph) OverlaysOf(files []string) []string {
	if g == nil {
		return nil
	}
	using := map[string]bool{}
	for _, file := range files {
		spread(using, g.users, file)
	}
	return slices.DeleteFunc(slices.Clone(g.overlays), func(overlay string) bool { return !using[overlay] })
}
