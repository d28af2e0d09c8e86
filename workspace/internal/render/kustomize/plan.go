package kustomize

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// Bases that are listed twice at each of many levels multiply, and kustomize's time grows with the square of its objects.
const (
	maxFolderVisits = 2_000
	maxObjects      = 10_000
)

// A plan is the tree of kustomizations below one overlay.
type plan struct {
	restricted bool
	// folders has each folder once, the overlay first; steps has their steps in the order in which they are first taken.
	folders []*folder
	steps   []*step
	// sources are by path.
	sources map[string]*source
	faults  []render.Fault
	// schemaTargets select the CRDs that are built with their schemas.
	schemaTargets []schema.Object
	// gaps have paths in the overlay's own kustomization.
	gaps []gap

	// secrets are the distinctive ones of all steps.
	secrets func() *secret.Texts

	visits, objects int
}

func newPlan(c *query.Ctx, dir string) *plan {
	p := &plan{restricted: isRestricted.Get(c, query.Whole), sources: map[string]*source{}}
	p.secrets = sync.OnceValue(p.findSecrets)
	p.visit(c, folders.Get(c, dir), nil, nil)
	for _, st := range p.steps {
		if st.resources != "" {
			p.sources[st.resources] = p.sourceOf(c, st)
		}
	}
	if p.visits > maxFolderVisits || p.objects > maxObjects {
		reason := fmt.Sprintf("it has more than %d objects or %d folders", maxObjects, maxFolderVisits)
		p.gaps = []gap{{reason: reason}}
	}
	return p
}

// visit adds a folder that the overlay reaches by its entry at via, through the folders above.
func (p *plan) visit(c *query.Ctx, f *folder, via schema.Path, above []*folder) {
	if p.visits++; p.visits > maxFolderVisits {
		return
	}
	first := !slices.ContainsFunc(p.folders, f.is)
	if first {
		p.folders, p.faults = append(p.folders, f), append(p.faults, f.faults...)
		for _, g := range f.gaps {
			if via != nil {
				g.at = via
			}
			p.gaps = append(p.gaps, g)
		}
	}
	above = append(above, f)
	for _, st := range f.steps {
		p.objects += len(st.origins)
		if first {
			p.steps = append(p.steps, st)
			p.schemaTargets = append(p.schemaTargets, st.schemaTargets()...)
		}
		if st.child == "" {
			continue
		}
		if len(above) == 1 {
			via = st.at
		}
		if child := folders.Get(c, st.child); !slices.ContainsFunc(above, child.is) {
			p.visit(c, child, via, above)
		} else if first {
			cycle := schema.Errorf(schema.CodeBuildFailed, st.at, "%s leads back to this kustomization; kustomize refuses a cycle", schema.Quote(st.item))
			p.faults = append(p.faults, render.Fault{File: f.file, Problem: cycle})
		}
	}
}

func (f *folder) is(other *folder) bool { return f.dir == other.dir }

// origins returns, by the annotation that names it, the origin of every object.
func (p *plan) origins() map[string]*origin {
	origins := map[string]*origin{}
	for _, st := range p.steps {
		maps.Copy(origins, st.origins)
		if st.resources != "" {
			maps.Copy(origins, p.sources[st.resources].origins)
		}
	}
	return origins
}

// fileSystem returns all that kustomize may see, with only the first count steps in the kustomizations.
func (p *plan) fileSystem(count int) vettedFiles {
	fs := vettedFiles{Links: map[string]files.Info{}, Texts: map[string][]byte{}}
	lists := map[*folder]map[string][]any{}
	for _, f := range p.folders {
		lists[f] = map[string][]any{"resources": {}} // so that it is never empty
	}
	for _, st := range p.steps[:count] {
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
