package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/schema"
)

// A folder is one vetted kustomization. It does not lead to other folders but by name, so cycles are harmless here.
type folder struct {
	dir, file string
	component bool
	// spec is the kustomization as kustomize decodes it, without the lists that became steps.
	spec  schema.Object
	steps []*step
	// links are the answers to all that kustomize may ask about paths, and texts the files that it may read as they are.
	links map[string]link
	texts map[string][]byte
	// inputs are the paths that were looked at, found or not.
	inputs []string
	faults []Fault
	gaps   []gap
}

type link struct {
	resolved string
	isDir    bool
}

// A step is one item of one of a kustomization's lists.
type step struct {
	folder *folder
	at     schema.Path
	// item is what kustomize is given in its place; nil if nothing.
	item any
	// child is the folder, or resources the file, that the step brings in.
	child, resources string
	origins          map[string]*origin
	patches          []patchText
	// namesSchemas means that a file of the step may reach into the schema of a CRD.
	namesSchemas bool
}

// A gap is something that cannot be done offline.
type gap struct {
	at     schema.Path
	reason string
	// adds means that it only adds objects, so that the others can be built without it.
	adds bool
}

// stepFields are the lists of a kustomization, in the order in which kustomize applies them.
var stepFields = []string{
	"resources", "bases", "configurations", "configMapGenerator", "secretGenerator", "generators", "components",
	"patchesStrategicMerge", "patches", "labels", "patchesJson6902", "replicas", "images", "replacements",
	"transformers", "validators", "vars",
}

// kustomizationsIn returns the files in a folder that kustomize would take for its kustomization.
func (s *Session) kustomizationsIn(dir string, inputs *[]string) (files []string) {
	for _, path := range FilesIn(dir) {
		*inputs = append(*inputs, path)
		if _, isDir, err := s.files.Resolve(path); err == nil && !isDir {
			files = append(files, path)
		}
	}
	return files
}

func (s *Session) folder(dir string) *folder {
	return s.folders.get(dir, func() *folder {
		f := &folder{dir: dir, links: map[string]link{dir: {dir, true}}, texts: map[string][]byte{}}
		files := s.kustomizationsIn(dir, &f.inputs)
		if len(files) == 0 {
			return f // it vanished; whoever names the folder says so
		}
		f.file = files[0]
		if len(files) > 1 {
			f.fail(schema.CodeBuildFailed, nil, "kustomize refuses a folder with both %s and %s", filepath.Base(files[0]), filepath.Base(files[1]))
		} else if err := f.decode(s.files); err != nil {
			f.failToRead(nil, f.file, err)
		} else {
			s.vet(f)
		}
		return f
	})
}

// decode reads the kustomization through kustomize's own type, so that what is vetted is what kustomize would see.
func (f *folder) decode(files Files) error {
	text, err := files.Read(f.file)
	if err != nil {
		return err
	}
	var k types.Kustomization
	if panicked := schema.Guard(func() { err = k.Unmarshal(text) }); panicked != nil || err != nil {
		return errors.Join(panicked, err)
	}
	if text, err = json.Marshal(k); err != nil {
		return err
	}
	if problems := checkDecoded(&k); len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	f.component = k.Kind == types.ComponentKind
	return json.Unmarshal(text, &f.spec)
}

// vet turns the lists of a kustomization into steps that name only local files that exist.
func (s *Session) vet(f *folder) {
	references := referencesIn(f.spec, kustomizationSites)
	steps := map[string]*step{}
	for _, field := range stepFields {
		for i, item := range schema.Get[[]any](f.spec, field) {
			st := &step{folder: f, at: schema.Path{field, i}, item: item}
			f.steps, steps[st.at.String()] = append(f.steps, st), st
			if strings.HasSuffix(field, "Generator") {
				st.markGenerated()
			}
		}
		delete(f.spec, field)
	}
	for _, r := range references {
		st := steps[r.Path[:2].String()]
		if st == nil { // a field that kustomize is not given
			st = &step{folder: f, at: r.Path[:2]}
		}
		s.follow(st, r)
	}
	for _, field := range []string{"helmCharts", "helmChartInflationGenerator"} {
		if f.spec[field] != nil {
			f.gaps = append(f.gaps, gap{schema.Path{field}, "it renders a Helm chart", true})
		}
		delete(f.spec, field)
	}
	if at := (schema.Path{"openapi", "path"}); schema.Get[string](f.spec, at...) != "" {
		f.gaps = append(f.gaps, gap{at, "it merges patches by an OpenAPI schema of its own", false})
	}
	// Kustomize keeps the schema in a global, follows the references in crds with no end, and is slow to
	// write build metadata. None of the last two decides whether an object is valid.
	for _, field := range []string{"openapi", "crds", "buildMetadata"} {
		delete(f.spec, field)
	}
}

// markGenerated makes a generator's entry the origin of its object.
func (st *step) markGenerated() {
	generator, _ := st.item.(schema.Object)
	id := st.folder.file + "#" + st.at.String()
	for _, key := range []string{"options", "annotations"} {
		if generator[key] == nil {
			generator[key] = schema.Object{}
		}
		generator = generator[key].(schema.Object)
	}
	generator[originKey] = id
	st.origins = map[string]*origin{id: {Place: Place{File: st.folder.file, Path: st.at}}}
}

func (st *step) noteSchemas(text []byte) {
	st.namesSchemas = st.namesSchemas || bytes.Contains(text, []byte(schemaKey))
}

func (f *folder) fail(code schema.Code, at schema.Path, format string, args ...any) {
	f.faults = append(f.faults, Fault{File: f.file, Problem: schema.Errorf(code, at, format, args...)})
}

func (f *folder) failToRead(at schema.Path, file string, err error) {
	if errors.Is(err, errAliases) {
		f.gaps = append(f.gaps, gap{at: at, reason: fmt.Sprintf("%s cannot be read: %v", filepath.Base(file), err)})
		return
	}
	f.fail(schema.CodeBuildFailed, at, "kustomize cannot read %s: %s", filepath.Base(file), causeOf(err))
	f.faults[len(f.faults)-1].Unreadable = file
}
