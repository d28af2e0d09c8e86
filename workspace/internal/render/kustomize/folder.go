package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A folder is one vetted kustomization. It does not lead to other folders but by name, so cycles are harmless here.
type folder struct {
	dir, file string
	// empty means that it says nothing, which kustomize refuses.
	component, restricted, empty bool
	// spec is the kustomization as kustomize decodes it, without the lists that became steps.
	spec  schema.Object
	steps []*step
	// links are the answers to all that kustomize may ask about paths, and texts the files that it may read as they are.
	links  map[string]files.Info
	texts  map[string][]byte
	faults []render.Fault
	gaps   []gap
}

// A step is one item of one of a kustomization's lists.
type step struct {
	folder *folder
	at     schema.Path
	// item is what kustomize is given in its place; nil if nothing.
	item any
	// child is the folder, or resources the file, that the step brings in.
	child, resources string
	// named are the local paths that it leads to.
	named []namedPath
	// source is the file of resources without the schemas of its CRDs.
	source  *source
	origins map[string]*origin
	patches []patchText
	// given is what a chart or the caller has built for it, reads the files of that, and refused the objects that kustomize cannot read.
	given   *render.Output
	reads   map[string]classify.Role
	refused []*render.Object
	// data are the texts of its other files, and plugins the configs that it holds.
	data    [][]byte
	plugins []any
	// endless marks the item that it would go on creating for ever, if there may be one.
	endless string
	// pins are what it needs from elsewhere.
	pins []pin.Pin
	// namesSchemas means that a file of the step may reach into the schema of a CRD.
	namesSchemas bool
}

// A namedPath is a reference that leads somewhere.
type namedPath struct {
	reference
	path  string
	isDir bool
}

// A gap is something that cannot be done offline.
type gap struct {
	at     schema.Path
	reason string
	// adds means that it only adds objects, so that the others can be built without it.
	adds bool
	// isStale means that it was fetched, and no longer holds.
	isStale bool
}

// stepFields are the lists of a kustomization, in the order in which kustomize applies them.
var stepFields = []string{
	"resources", "bases", "configurations", "configMapGenerator", "secretGenerator", "generators", chartsField, "components",
	"patchesStrategicMerge", "patches", "labels", "patchesJson6902", "replicas", "images", "replacements",
	"transformers", "validators", "vars",
}

// isRestricted says whether kustomize's load restrictor is on, as it is by default.
var isRestricted = query.DefineProbe("kustomize.isRestricted", func(c *query.Ctx, _ query.All) bool {
	return given.Settings.Get(c).LoadRestrictor != "none"
}, query.BoolStamp)

type folderKey struct {
	// Dir has no links.
	Dir        string
	Restricted bool
}

// folders gives the kustomization in a folder.
var folders = query.Define("kustomize.folders", func(c *query.Ctx, key folderKey) *folder {
	f := newFolder(key)
	if f.read(c) {
		vet(c, f)
	}
	return f
})

func newFolder(key folderKey) *folder {
	return &folder{
		dir: key.Dir, restricted: key.Restricted,
		links: map[string]files.Info{key.Dir: {Resolved: key.Dir, IsDir: true}}, texts: map[string][]byte{},
	}
}

// read decodes the folder's kustomization, and reports whether it could.
func (f *folder) read(c *query.Ctx) bool {
	found := kustomizationsIn(c, f.dir)
	if len(found) == 0 {
		return false // whoever names the folder says so
	}
	f.file = found[0]
	if len(found) > 1 {
		f.fail(schema.CodeBuildFailed, nil, "kustomize refuses a folder with both %s and %s", filepath.Base(found[0]), filepath.Base(found[1]))
		return false
	}
	text, err := readYAML(c, f.file)
	if err == nil {
		err = f.decode(text)
	}
	if err != nil {
		f.failToRead(nil, f.file, text, err)
	}
	return err == nil
}

// readYAML returns a file as kubectl decodes it, so that a build sees the documents that findings are placed in.
func readYAML(c *query.Ctx, path string) ([]byte, error) {
	content, err := files.Text(c, path)
	return []byte(content), err
}

// decode reads the kustomization through kustomize's own type, so that what is vetted is what kustomize would see.
func (f *folder) decode(text []byte) (err error) {
	var k types.Kustomization
	if panicked := bug.Expect(func() { err = k.Unmarshal(text) }); panicked != nil || err != nil {
		return errors.Join(panicked, err)
	}
	if text, err = json.Marshal(k); err != nil {
		return err
	}
	if problems := checkDecoded(&k); len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	f.component, f.empty = k.Kind == types.ComponentKind, k.CheckEmpty() != nil
	return json.Unmarshal(text, &f.spec)
}

func (st *step) noteSchemas(text []byte) {
	st.namesSchemas = st.namesSchemas || bytes.Contains(text, []byte(schemaKey))
}

func (f *folder) fail(code schema.Code, at schema.Path, format string, args ...any) {
	f.faults = append(f.faults, render.FaultIn(f.file, schema.Errorf(code, at, format, args...)))
}

func (f *folder) failToRead(at schema.Path, file string, text []byte, err error) {
	if errors.Is(err, errAliases) {
		f.gaps = append(f.gaps, gap{at: at, reason: fmt.Sprintf("%s cannot be read: %v", filepath.Base(file), err)})
		return
	}
	f.fail(schema.CodeBuildFailed, at, "kustomize cannot read %s: %s", filepath.Base(file), describeFailure(causeOf(err), secretsIn(text)))
	f.faults[len(f.faults)-1].Unreadable = file
}
