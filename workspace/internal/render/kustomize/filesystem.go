package kustomize

import (
	"cmp"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// vettedFiles are all that one build may see.
type vettedFiles struct {
	Links map[string]files.Info
	Texts map[string][]byte
	// top is the folder to build.
	top string
}

// A fileSystem serves them. A build only resolves and reads; any other call
// panics on the nil interface, which fails that build.
type fileSystem struct {
	filesys.FileSystem
	vettedFiles
}

func (f fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	switch found := f.Links[filepath.Clean(path)]; {
	case !found.Exists():
		return "", "", fs.ErrNotExist
	case found.IsDir:
		return filesys.ConfirmedDir(found.Resolved), "", nil
	default:
		return filesys.ConfirmedDir(filepath.Dir(found.Resolved)), filepath.Base(found.Resolved), nil
	}
}

func (f fileSystem) ReadFile(path string) ([]byte, error) {
	text, known := f.Texts[cmp.Or(f.Links[filepath.Clean(path)].Resolved, path)]
	if !known {
		return nil, fs.ErrNotExist
	}
	return text, nil
}

// fileSystem returns all that kustomize may see, with only the first count steps in the kustomizations.
func (p *Plan) fileSystem(count int) vettedFiles { return p.fileSystemOf(p.steps[:count], nil, nil) }

// before returns the files from which kustomize builds what the step at an index gets to see, and then takes some other steps.
func (p *Plan) before(index int, instead ...*step) vettedFiles {
	unfinished := p.above[p.steps[index].folder]
	for i, f := range slices.Backward(unfinished) {
		if !f.component { // a Component works on what its parent has
			unfinished = unfinished[i:]
			break
		}
	}
	var labelled *folder
	if st := p.steps[index]; slices.Index(stepFields, st.at[0].(string)) > slices.Index(stepFields, "labels") {
		labelled = st.folder
	}
	fs := p.fileSystemOf(slices.Concat(p.steps[:index], instead), unfinished, labelled)
	fs.top = unfinished[0].dir
	return fs
}

// fileSystemOf leaves out what kustomize does to unfinished folders only after their steps so far: names, labels and annotations.
// The labels and annotations of one of them may be due already.
func (p *Plan) fileSystemOf(steps []*step, unfinished []*folder, labelled *folder) vettedFiles {
	fs := vettedFiles{Links: map[string]files.Info{}, Texts: map[string][]byte{}, top: p.folders[0].dir}
	lists := map[*folder]map[string][]any{}
	for _, f := range p.folders {
		lists[f] = map[string][]any{"resources": {}} // so that it is never empty
	}
	for _, st := range steps {
		field, items := st.served(len(p.gaps) > 0)
		lists[st.folder][field] = append(lists[st.folder][field], items...)
		if st.resources != "" {
			fs.Texts[st.resources] = p.sources[st.resources].text
		}
	}
	for _, f := range p.folders {
		maps.Copy(fs.Links, f.links)
		maps.Copy(fs.Texts, f.texts)
	}
	for _, f := range p.folders { // last, so that no file as it is written can stand in for one
		spec := maps.Clone(f.spec)
		if slices.Contains(unfinished, f) {
			maps.DeleteFunc(spec, func(field string, _ any) bool {
				return strings.HasPrefix(field, "name") || strings.HasPrefix(field, "common") && f != labelled
			})
		}
		for field, items := range lists[f] {
			spec[field] = items
		}
		fs.Links[f.file] = files.Info{Resolved: f.file}
		fs.Texts[f.file], _ = json.Marshal(spec) // it came from JSON
	}
	return fs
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
