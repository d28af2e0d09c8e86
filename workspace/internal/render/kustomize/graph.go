package kustomize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
)

// A Graph says which kustomization names what.
type Graph struct {
	roles map[string]classify.Role
	// inFolder has the kustomization of each folder.
	inFolder map[string]string
	// near are the folders that hold a kustomization or a patch.
	near map[string]bool
	// users are the kustomizations that name a file; for a kustomization, its folder.
	users    map[string][]string
	overlays []string
	// weights count the files below each overlay.
	weights      map[string]int
	patchedKinds map[string]string
	// chartUsers are the kustomizations that render the chart in a folder.
	chartUsers map[string][]string
	// sources are the kustomizations, and the resources and patches that exist.
	sources []string
}

// GraphOf returns the graph of a workspace.
func GraphOf(c *query.Ctx) *Graph { return graph.Get(c, query.Whole) }

var graph = query.Define("kustomize.graph", func(c *query.Ctx, _ query.All) *Graph {
	g := &Graph{
		roles: map[string]classify.Role{}, inFolder: map[string]string{}, near: map[string]bool{},
		users: map[string][]string{}, patchedKinds: map[string]string{}, chartUsers: map[string][]string{},
	}
	kustomizations := findKustomizations(c)
	g.sources = schema.SortedKeys(kustomizations)
	for _, file := range g.sources {
		g.inFolder[filepath.Dir(file)], g.near[filepath.Dir(file)] = file, true
	}
	below := map[string][]string{}
	for _, file := range schema.SortedKeys(kustomizations) {
		below[file] = g.link(file, kustomizations[file])
	}
	g.findOverlays(kustomizations, below)
	g.weights = make(map[string]int, len(g.overlays))
	for _, overlay := range g.overlays {
		reached := map[string]bool{}
		spread(reached, below, overlay)
		g.weights[overlay] = len(reached)
	}
	for _, k := range kustomizations {
		for _, path := range k.parked {
			g.roles[path] = max(g.roles[path], classify.UnusedPatch)
		}
	}
	return g
})

// link adds what a kustomization names, and returns the resources and kustomizations among that.
func (g *Graph) link(file string, k *listing) (below []string) {
	for _, chart := range k.charts {
		g.chartUsers[chart] = append(g.chartUsers[chart], file)
	}
	for _, t := range k.targets {
		role := t.use.role()
		if t.exists && role != classify.Input {
			g.sources = append(g.sources, t.resolved)
		}
		// A link and its target have the same role.
		for _, path := range slices.Compact([]string{t.resolved, t.named}) {
			path = cmp.Or(g.inFolder[path], path)
			g.users[path], g.roles[path] = append(g.users[path], file), max(g.roles[path], role)
			if role == classify.Patch {
				g.near[filepath.Dir(path)] = true
			}
			if selector := schema.Get[schema.Object](k.value, t.Path.Parent().Child("target")...); selector != nil {
				g.aim(path, schema.Get[string](selector, "kind"))
			}
			if role == classify.Resource {
				below = append(below, path)
			}
		}
	}
	return below
}

// findOverlays also tells the bases from the resources that nothing changes.
func (g *Graph) findOverlays(kustomizations map[string]*listing, below map[string][]string) {
	paths := schema.SortedKeys(kustomizations)
	altered, reached := map[string]bool{}, map[string]bool{}
	for _, file := range paths {
		if alters(kustomizations[file].value) {
			spread(altered, below, file)
		}
		if len(g.users[file]) == 0 {
			g.overlays = append(g.overlays, file)
			spread(reached, below, file)
		}
	}
	for _, file := range paths {
		if !reached[file] && g.roles[file] == classify.Resource { // only a cycle names it
			g.overlays = append(g.overlays, file)
			spread(reached, below, file)
		}
	}
	for file := range altered {
		if g.roles[file] == classify.Resource {
			g.roles[file] = classify.Base
		}
	}
	for _, file := range paths {
		g.roles[file] = classify.BuildFile
	}
}

// aim notes that a patch has a target, of a kind or of any.
func (g *Graph) aim(patch, kind string) {
	if earlier := g.patchedKinds[patch]; kind == "" || earlier != "" && earlier != kind {
		kind = ".*"
	}
	g.patchedKinds[patch] = kind
}

// PatchedKind returns the pattern for the kinds that a patch is aimed at, or "" if it names its own object.
func (g *Graph) PatchedKind(patch string) string { return g.patchedKinds[patch] }

func (u use) role() classify.Role {
	switch u {
	case asResource, asComponent:
		return classify.Resource
	case asPatch:
		return classify.Patch
	}
	return classify.Input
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
func (g *Graph) Role(path string) classify.Role {
	if role := g.roles[path]; role != classify.Plain || len(g.near) == 0 {
		return role
	}
	dir := filepath.Dir(path)
	holdsOnlyPatches := g.near[dir] && g.inFolder[dir] == ""
	switch {
	case g.near[dir] && saysPatch(path), (g.near[filepath.Dir(dir)] || holdsOnlyPatches) && saysPatch(dir):
		return classify.UnusedPatch
	case g.near[dir]:
		return classify.Beside
	}
	return classify.Plain
}

// patchWord finds the word in a name such as size-patch, sizePatches or jsonpatch6902, and not in dispatcher.
var patchWord = regexp.MustCompile(`(?:(?:^|[^A-Za-z]|json|merge)[Pp]atch(?:es|ed)?|Patch(?:es|ed)?|(?:^|[^A-Za-z])PATCH(?:ES|ED)?)(?:$|[^a-z])`)

func saysPatch(path string) bool { return patchWord.MatchString(filepath.Base(path)) }

// Overlays returns the kustomizations that no other one names. Only these are worth a build.
func (g *Graph) Overlays() []string { return g.overlays }

// OverlaysOf returns the overlays that are among some files or use one of them.
func (g *Graph) OverlaysOf(paths []string) []string {
	using := map[string]bool{}
	for _, path := range paths {
		if g.roles[path] != classify.Plain || g.users[path] != nil {
			spread(using, g.users, path)
		}
		if len(g.chartUsers) == 0 {
			continue
		}
		for chart := range files.FoldersAbove(path) {
			for _, file := range g.chartUsers[chart] {
				if helm.IsPartOf(chart, path) {
					spread(using, g.users, file)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(g.overlays), func(overlay string) bool { return !using[overlay] })
}
