package kustomize

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// A stage is a build with all of a plan's steps, or with only the first ones.
type stage struct {
	*Plan
	top   *folder
	taken []*step
	// unfinished folders lack what kustomize does only after their steps so far: names, labels and annotations.
	unfinished []*folder
	// labelled is one of those whose labels and annotations are due already, or nil.
	labelled *folder
}

// upTo returns the overlay with only its first count steps.
func (p *Plan) upTo(count int) stage {
	return stage{Plan: p, top: p.folders[0], taken: p.steps[:count]}
}

// before returns the stage that builds what the step at an index gets to see, and then takes some other steps.
func (p *Plan) before(index int, instead ...*step) stage {
	s := stage{Plan: p, taken: slices.Concat(p.steps[:index], instead), unfinished: p.above[p.steps[index].folder]}
	for i, f := range slices.Backward(s.unfinished) {
		if !f.component { // a Component works on what its parent has
			s.unfinished = s.unfinished[i:]
			break
		}
	}
	if st := p.steps[index]; slices.Index(stepFields, st.at[0].(string)) > slices.Index(stepFields, "labels") {
		s.labelled = st.folder
	}
	s.top = s.unfinished[0]
	return s
}

// has reports whether kustomize is given a step under a field.
func (s stage) has(field string) bool {
	return slices.ContainsFunc(s.taken, func(st *step) bool { return st.at[0] == field && st.item != nil })
}

func (s stage) stepsByFolder() map[*folder][]*step {
	steps := map[*folder][]*step{}
	for _, st := range s.taken {
		steps[st.folder] = append(steps[st.folder], st)
	}
	return steps
}

// files returns all that kustomize may see.
func (s stage) files() vettedFiles {
	fs, steps := newVettedFiles(s.top), s.stepsByFolder()
	for _, st := range s.taken {
		if st.resources != "" {
			fs.Texts[st.resources] = s.sources[st.resources].text
		}
	}
	for _, f := range s.folders {
		fs.addNamedBy(f)
	}
	for _, f := range s.folders { // last, so that no file as it is written can stand in for one
		fs.Links[f.file], fs.Texts[f.file] = files.Info{Resolved: f.file}, s.kustomization(f, steps[f])
	}
	return fs
}

// kustomization returns that of a folder with some steps.
func (s stage) kustomization(f *folder, steps []*step) []byte {
	spec := maps.Clone(f.spec)
	if slices.Contains(s.unfinished, f) {
		maps.DeleteFunc(spec, func(field string, _ any) bool {
			return strings.HasPrefix(field, "name") || strings.HasPrefix(field, "common") && f != s.labelled
		})
	}
	spec["resources"] = []any{} // so that it is never empty
	for _, st := range steps {
		field, items := st.served(len(s.gaps) > 0)
		spec[field] = append(schema.Get[[]any](spec, field), items...)
	}
	text, _ := json.Marshal(spec) // it came from JSON
	return text
}

// served returns what kustomize is given for a step. In a partial build the object of a patch may be among
// those left out, so each patch gets a target: kustomize lets a target match nothing.
func (st *step) served(partial bool) (field string, items []any) {
	field = st.at[0].(string)
	if field == chartsField {
		field = "resources"
	}
	if st.item == nil {
		return field, nil
	}
	untargeted := field == "patchesStrategicMerge" || field == "patches" && schema.Get[schema.Object](st.item, "target") == nil
	if !partial || !untargeted || len(st.patches) != 1 {
		return field, []any{st.item}
	}
	patches, err := factory().SliceFromBytes(st.patches[0].text)
	if err != nil {
		return field, []any{st.item}
	}
	for _, patch := range patches {
		text, _ := patch.RNode.String() // an empty text fails the build
		items = append(items, schema.Object{"patch": text, "target": schema.Object{
			"kind":      regexp.QuoteMeta(patch.GetKind()),
			"name":      regexp.QuoteMeta(patch.GetName()),
			"namespace": regexp.QuoteMeta(patch.GetNamespace()),
		}})
	}
	return "patches", items
}
