package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// renames matches, also in JSON's escapes, a patch that may give an object another name or kind: by its options, by
// the path of such a field, or by the empty path of the whole object. A harmless match costs only time.
var renames = regexp.MustCompile(`allow(Name|Kind)Change|/(metadata|metadata/name|kind|apiVersion)\\?(["'\s,}]|\\n|$)|path\W+(""|'')`)

// divisibleSteps are the fields whose steps treat each object by itself.
var divisibleSteps = []any{
	"resources", "bases", "components", "configMapGenerator", "secretGenerator",
	"patchesStrategicMerge", "patches", "patchesJson6902", "labels", "replicas", "images",
}

// isDivisible reports whether batches give the objects of the whole build, in its order.
func (p *Plan) isDivisible() bool {
	count := 0
	for _, st := range p.steps {
		isUnsplit := st.resources != "" && p.sources[st.resources].ids == nil && len(p.sources[st.resources].text) > 0
		if count += len(st.origins); !slices.Contains(divisibleSteps, st.at[0]) || isUnsplit || renames.Match(st.text()) {
			return false
		}
	}
	for _, f := range p.folders {
		for path := range f.texts {
			if p.sources[path] != nil { // a generator must get all of the file
				return false
			}
		}
		affixes := schema.Get[string](f.spec, "namePrefix") + schema.Get[string](f.spec, "nameSuffix")
		if f.spec["sortOptions"] != nil || strings.ContainsFunc(affixes, isNoNameCharacter) { // a name must stay one word
			return false
		}
	}
	return count == p.objects && count == len(p.origins()) // no base is used twice
}

// text returns all that a step says, but for its objects.
func (st *step) text() []byte {
	text, _ := json.Marshal(st.item) // it came from JSON
	for _, patch := range st.patches {
		text = append(append(text, '\n'), patch.text...)
	}
	return text
}

// A batch is the ids of some objects, and of all that are built with them.
type batch struct {
	own   []string
	taken map[string]bool
}

// batches returns nil if they would save too little.
func (p *Plan) batches(origins map[string]*origin) (batches []batch) {
	order, names, always := p.order(origins), p.newNameIndex(origins), map[string]bool{}
	if len(order) != len(origins) {
		return nil
	}
	for _, st := range p.steps {
		if st.resources == "" && st.child == "" {
			names.addNamedIn(always, st.text())
		}
	}
	for _, f := range p.folders {
		annotations, _ := json.Marshal(f.spec["commonAnnotations"]) // it came from JSON
		names.addNamedIn(always, annotations)
	}
	if slices.ContainsFunc(p.folders, func(f *folder) bool { return f.spec["namespace"] != nil }) {
		shown := map[string]bool{}
		for _, id := range order {
			written := origins[id].identity()
			if namespace := cmp.Or(written.Namespace, "default"); written.Kind == "Namespace" {
				always[id] = true
			} else if !always[id] && !shown[namespace] { // one that a step names may be deleted
				shown[namespace], always[id] = true, true
			}
		}
	}
	cost := 0
	for own := range slices.Chunk(order, batchSize) {
		taken := maps.Clone(always)
		for _, id := range own {
			taken[id] = true
			names.addNamedIn(taken, []byte(origins[id].identity().Name))
			names.addNamedIn(taken, origins[id].text)
		}
		if cost += len(taken) * len(taken); cost > len(order)*len(order)/2 {
			return nil
		}
		batches = append(batches, batch{own, taken})
	}
	return batches
}

// order returns the ids of the origins in the order in which kustomize gathers them. It lacks those whose place is not known.
func (p *Plan) order(origins map[string]*origin) (ids []string) {
	var gather func(f *folder)
	gather = func(f *folder) {
		for _, st := range f.steps {
			if i := slices.IndexFunc(p.folders, func(child *folder) bool { return child.dir == st.child }); i >= 0 {
				gather(p.folders[i])
			} else if st.resources != "" {
				ids = append(ids, p.sources[st.resources].ids...)
			} else if strings.HasSuffix(st.at[0].(string), "Generator") {
				id := schema.SortedKeys(st.origins)[0]
				if at := placeOfGenerated(origins[id], ids, origins); at >= 0 {
					ids = slices.Insert(ids, at, id)
				}
			}
		}
	}
	gather(p.folders[0])
	return ids
}

// placeOfGenerated is the end, or the place of the object that it is merged into, or -1 if that is written with another name.
func placeOfGenerated(made *origin, ids []string, origins map[string]*origin) int {
	if behavior := schema.Get[string](made.generator.item, "behavior"); behavior == "merge" || behavior == "replace" {
		for i, id := range slices.Backward(ids) {
			if earlier := origins[id].identity(); earlier.Kind == made.identity().Kind && earlier.Name == made.identity().Name {
				return i
			}
		}
		return -1
	}
	return len(ids)
}
