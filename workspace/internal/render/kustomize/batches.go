package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Kustomize's time grows with the square of its objects, so a large build goes in batches where that cannot change it.
// Unless a step copies fields or gives new names, an object bears only on those that have its name in their text. So each
// batch is built with the objects that it names, and with those that the steps name.

// batchSize is a variable for the sake of tests.
var batchSize = 100

// runAll builds the overlay with all its steps.
func (p *Plan) runAll(c *query.Ctx) (buildReply, error) {
	fs := p.fileSystem(len(p.steps))
	if p.objects > 3*batchSize && p.isDivisible() {
		if objects, ok := p.runInBatches(c, fs); ok {
			return buildReply{Objects: objects}, nil
		}
	}
	return p.run(c, fs, false)
}

// renames matches a patch that may give an object another name or kind.
var renames = regexp.MustCompile(`allow(Name|Kind)Change|/(metadata|metadata/name|kind|apiVersion)\\?(["'\s,}]|\\n|$)|path\W+(""|'')`)

// isDivisible also needs each object to come once, so that the steps give their order.
func (p *Plan) isDivisible() bool {
	count := 0
	for _, st := range p.steps {
		isLocal := !slices.Contains([]any{"replacements", "vars", "transformers", "generators", "validators", "configurations"}, st.at[0])
		isOdd := st.resources != "" && p.sources[st.resources].ids == nil && len(p.sources[st.resources].text) > 0
		if count += len(st.origins); !isLocal || isOdd || renames.Match(st.text()) {
			return false
		}
	}
	return count == p.objects && count == len(p.origins()) && !slices.ContainsFunc(p.folders, func(f *folder) bool {
		affixes := schema.Get[string](f.spec, "namePrefix") + schema.Get[string](f.spec, "nameSuffix")
		return f.spec["sortOptions"] != nil || strings.ContainsFunc(affixes, isNoNameCharacter)
	})
}

// text returns all that a step says, but for its objects.
func (st *step) text() []byte {
	text, _ := json.Marshal(st.item) // it came from JSON
	for _, patch := range st.patches {
		text = append(append(text, '\n'), patch.text...)
	}
	return text
}

// runInBatches gives up at any failure, which the whole build then tells in its own words.
func (p *Plan) runInBatches(c *query.Ctx, fs vettedFiles) (objects []builtObject, ok bool) {
	origins := p.origins()
	order, names := p.order(origins), p.newNameIndex(origins)
	always := map[string]bool{}
	for _, st := range p.steps {
		if st.resources == "" && st.child == "" {
			names.addNamedIn(always, st.text())
		}
	}
	if len(order) != len(origins) {
		return nil, false
	}
	batches, requests, total := slices.Collect(slices.Chunk(order, batchSize)), []vettedFiles{}, 0
	for _, batch := range batches {
		taken := maps.Clone(always)
		for _, id := range batch {
			taken[id] = true
			names.addNamedIn(taken, []byte(origins[id].identity().Name))
			names.addNamedIn(taken, origins[id].text)
		}
		if total += len(taken) * len(taken); total > len(order)*len(order)/2 { // too little is saved
			return nil, false
		}
		requests = append(requests, p.withOnly(fs, taken))
	}
	replies := make([]buildReply, len(batches))
	c.Each(len(batches), func(i int) {
		var err error
		if replies[i], err = p.run(c, requests[i], false); err != nil {
			replies[i].Failure = err.Error()
		}
	})
	seen := map[document.Identity]bool{}
	for i, reply := range replies {
		if reply.Failure != "" {
			return nil, false
		}
		for _, o := range reply.Objects {
			if origins[o.Origin] == nil {
				return nil, false
			} else if !slices.Contains(batches[i], o.Origin) {
				continue
			}
			id := o.identity()
			if seen[id] { // two may have come to have one name
				return nil, false
			}
			seen[id], objects = true, append(objects, o)
		}
	}
	return objects, true
}

func (o builtObject) identity() document.Identity {
	var head struct {
		Kind     string
		Metadata struct{ Name, Namespace string }
	}
	_ = json.Unmarshal(o.JSON, &head) // what has another type stays empty
	return document.Identity{Kind: head.Kind, Namespace: cmp.Or(head.Metadata.Namespace, "default"), Name: head.Metadata.Name}
}

// order returns the ids of the origins in the order in which kustomize gathers them.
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
				ids = slices.Insert(ids, placeOfGenerated(origins[id], ids, origins), id)
			}
		}
	}
	gather(p.folders[0])
	return ids
}

// placeOfGenerated is the end, or the place of the object that it is merged into.
func placeOfGenerated(made *origin, ids []string, origins map[string]*origin) int {
	if behavior := schema.Get[string](made.generator.item, "behavior"); behavior == "merge" || behavior == "replace" {
		for i, id := range slices.Backward(ids) {
			if earlier := origins[id].identity(); earlier.Kind == made.identity().Kind && earlier.Name == made.identity().Name {
				return i
			}
		}
	}
	return len(ids)
}

// withOnly returns the files with only some of the objects that are read from them.
func (p *Plan) withOnly(fs vettedFiles, taken map[string]bool) vettedFiles {
	fs.Texts = maps.Clone(fs.Texts)
	for path, s := range p.sources {
		var text []byte
		for _, id := range s.ids {
			if taken[id] {
				text = append(text, s.origins[id].text...)
			}
		}
		fs.Texts[path] = text
	}
	return fs
}
