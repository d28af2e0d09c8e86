package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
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

// A Plan is the tree of kustomizations below one overlay.
type Plan struct {
	options    Options
	dir        string
	edits      []edit
	restricted bool
	// folders has each folder once, the overlay first; steps has their steps in the order in which they are first taken.
	folders []*folder
	steps   []*step
	// above has the folders through which each is first reached, itself last.
	above map[*folder][]*folder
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

// NewPlan reads and vets all that a build needs, and renders its helmCharts. Kustomize's build is not run yet.
func NewPlan(c *query.Ctx, options Options) *Plan {
	p := &Plan{
		options: options, restricted: !options.Unrestricted && isRestricted.Get(c, query.Whole),
		sources: map[string]*source{}, above: map[*folder][]*folder{},
	}
	p.dir = cmp.Or(files.Stat.Get(c, options.Dir).Resolved, options.Dir)
	p.secrets = sync.OnceValue(p.findSecrets)
	p.visit(c, p.top(c, folderKey{p.dir, p.restricted}), nil, nil)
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
func (p *Plan) visit(c *query.Ctx, f *folder, via schema.Path, above []*folder) {
	if p.visits++; p.visits > maxFolderVisits {
		return
	}
	first := !slices.ContainsFunc(p.folders, f.is)
	above = append(slices.Clip(above), f)
	if first {
		p.folders, p.faults, p.above[f] = append(p.folders, f), append(p.faults, f.faults...), above
		if f.empty && (len(above) > 1 || !p.options.MayBeEmpty) {
			p.faults = append(p.faults, render.FaultIn(f.file, schema.Errorf(schema.CodeMissingField, nil, "kustomize refuses an empty kustomization; write at least `resources: []`")))
		}
		if p.options.NoCharts && slices.ContainsFunc(f.steps, func(st *step) bool { return st.at[0] == chartsField }) {
			refused := schema.Errorf(schema.CodeBuildFailed, schema.Path{chartsField}, "what deploys this builds without helmCharts; use a HelmRelease")
			p.faults = append(p.faults, inRoot(render.FaultIn(f.file, refused.AtKey())))
		}
		for _, g := range f.gaps {
			if via != nil {
				g.at = via
			}
			p.gaps = append(p.gaps, g)
		}
	}
	for _, st := range f.steps {
		p.objects += len(st.origins)
		if len(above) == 1 {
			via = st.at
		}
		if first {
			p.add(c, st, via)
		}
		if st.child == "" {
			continue
		}
		child := folders.Get(c, folderKey{st.child, p.restricted})
		if first && child.spec != nil && child.component != (st.at[0] == "components") {
			p.faults = append(p.faults, render.FaultIn(f.file, misplaced(st, child)))
		}
		if !slices.ContainsFunc(above, child.is) {
			p.visit(c, child, via, above)
		} else if first {
			cycle := schema.Errorf(schema.CodeBuildFailed, st.at, "%s leads back to this kustomization; kustomize refuses a cycle", schema.Quote(st.item))
			p.faults = append(p.faults, render.FaultIn(f.file, cycle))
		}
	}
}

func misplaced(st *step, child *folder) schema.Problem {
	if child.component {
		return schema.Errorf(schema.CodeBuildFailed, st.at, "%s is a Component; list it under components, not among resources", schema.Quote(st.item))
	}
	return schema.Errorf(schema.CodeBuildFailed, st.at, "%s is no Component; list it under resources, or give it kind: Component", schema.Quote(st.item))
}

func (p *Plan) add(c *query.Ctx, st *step, via schema.Path) {
	if p.options.Decrypts && slices.ContainsFunc(st.patches, patchText.hidesItsKind) {
		p.gaps = append(p.gaps, gap{at: via, reason: "a patch is encrypted", adds: true})
		return
	}
	p.steps = append(p.steps, st)
	p.schemaTargets = append(p.schemaTargets, st.schemaTargets()...)
	if p.options.Absent == nil {
		return
	}
	for _, n := range st.named {
		reason := p.options.Absent(n.path, n.isDir)
		if reason == "" && st.child != "" {
			reason = p.options.Absent(FileIn(c, st.child), false)
		}
		if reason != "" {
			fault := render.FaultIn(st.folder.file, schema.Errorf(schema.CodeMissingFile, n.Path, "%s %s", schema.Quote(n.Target), reason))
			p.faults = append(p.faults, inRoot(fault))
		}
	}
}

func (patch patchText) hidesItsKind() bool { return bytes.Contains(patch.text, []byte("kind: ENC[")) }

func (f *folder) is(other *folder) bool { return f.dir == other.dir }

// origins returns, by the annotation that names it, the origin of every object.
func (p *Plan) origins() map[string]*origin {
	origins := map[string]*origin{}
	for _, st := range p.steps {
		maps.Copy(origins, st.origins)
		if st.resources != "" {
			maps.Copy(origins, p.sources[st.resources].origins)
		}
	}
	return origins
}

// Reads returns the files that the build reads, with their roles. Its edits may make bases of its resources.
func (p *Plan) Reads() map[string]classify.Role {
	reads := map[string]classify.Role{}
	for _, st := range p.steps {
		for path, role := range st.reads {
			reads[path] = max(reads[path], role)
		}
		for _, n := range st.named {
			if !n.isDir {
				reads[n.path] = max(reads[n.path], n.use.role())
			}
		}
	}
	for i, f := range p.folders {
		if f.file != "" && (i > 0 || p.options.Generated == nil) {
			reads[f.file] = classify.BuildFile
		}
	}
	return reads
}

// Holds reports whether the build reads or generates a wanted object, by its name as it is written.
func (p *Plan) Holds(wanted func(document.Identity) bool) bool {
	for _, st := range p.steps {
		for _, o := range st.origins {
			if wanted(o.identity()) {
				return true
			}
		}
	}
	return false
}

// Names returns, in order, those that the objects of a kind have where the build reads or generates them.
func (p *Plan) Names(kind string) (names []string) {
	p.Holds(func(id document.Identity) bool {
		if id.Kind == kind {
			names = append(names, id.Name)
		}
		return false
	})
	slices.Sort(names)
	return names
}
