package kustomize

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// Render implements [render.Renderer].
func (Renderer) Render(c *query.Ctx, root render.Root) *render.Output {
	output := NewPlan(c, Options{Dir: filepath.Dir(root.File), Unrestricted: root.Unconfined}).Build(c)
	for _, o := range output.Objects {
		o.MayBePartial = root.Undeployed
	}
	return output
}

// Build builds an overlay, or as much of it as is possible offline. A Component is only vetted.
func (p *Plan) Build(c *query.Ctx) *render.Output {
	output := p.build(c)
	output.Faults = slices.Clone(output.Faults)
	p.findIdle(c, output)
	p.addGiven(output)
	for i := range output.Faults {
		fault := &output.Faults[i]
		fault.At, fault.Entry = p.written(fault.At), p.written(fault.Entry)
	}
	return output
}

func (p *Plan) build(c *query.Ctx) *render.Output {
	if len(p.faults) > 0 || p.folders[0].component && p.options.Edit == nil || slices.ContainsFunc(p.folders, func(f *folder) bool { return f.file == "" }) {
		return &render.Output{Faults: p.faults, Partial: true}
	}
	if i := slices.IndexFunc(p.gaps, func(g gap) bool { return !g.adds }); i >= 0 {
		return failed(p.notBuilt("not built", p.gaps[i]))
	}
	reply, err := p.upTo(len(p.steps)).build(c, withObjects)
	switch {
	case err != nil:
		return failed(p.stopped(err))
	case reply.Failure != "" && len(p.gaps) > 0: // what was left out may be what it lacks
		return failed(p.notBuilt("not built", p.gaps[0]))
	case reply.Failure != "":
		return failed(p.locate(c, reply))
	}
	if fault, found := p.findEndless(c, reply.Objects); found {
		return failed(fault)
	}
	output, origins := &render.Output{Built: schema.SortedKeys(p.sources), Partial: len(p.gaps) > 0}, p.origins()
	for _, built := range reply.Objects {
		output.Objects = append(output.Objects, p.object(built, origins[built.Origin]))
	}
	for _, built := range reply.Objects { // only now, as a base that is used twice gives two objects of one origin
		delete(origins, built.Origin)
	}
	for _, id := range schema.SortedKeys(origins) {
		output.Dropped = append(output.Dropped, origins[id].Place)
	}
	if output.Partial {
		output.Faults = []render.Fault{p.notBuilt("built only in part", p.gaps[0])}
	}
	return output
}

func failed(fault render.Fault) *render.Output {
	return &render.Output{Faults: []render.Fault{fault}, Partial: true}
}

func inRoot(fault render.Fault) render.Fault {
	fault.InRoot = true
	return fault
}

func (p *Plan) notBuilt(outcome string, g gap) render.Fault {
	problem := schema.Errorf(schema.CodeNotBuilt, g.at, "%s: %s; the files are still checked one by one", outcome, g.reason)
	if problem.Severity = schema.Info; g.isStale {
		problem.Code = schema.CodeStalePin
	}
	return render.FaultIn(p.folders[0].file, problem)
}

// stopped is the fault of a build that was killed. It is a warning, as for any limit: kustomize itself may never finish.
func (p *Plan) stopped(err error) render.Fault {
	fault := p.notBuilt("not built", gap{reason: err.Error()})
	fault.Severity = schema.Warning
	return fault
}

// run builds the overlay from some files.
func (p *Plan) run(c *query.Ctx, fs vettedFiles, wanted detail) (buildReply, error) {
	request := buildRequest{Dir: fs.top, Files: fs, Restricted: p.restricted, Detail: wanted}
	reply, err := buildJob.Run(c.Context(), request, p.timeLimit())
	if err != nil && !errors.Is(err, worker.ErrTooLarge) { // a second try may be quicker, but would need as much memory
		c.Volatile()
	}
	return reply, err
}

// timeLimit is far beyond what a build of the plan's size needs.
func (p *Plan) timeLimit() time.Duration {
	const perObject, longest = 100 * time.Millisecond, 2 * time.Minute
	return min(leastTime+time.Duration(p.objects)*perObject, longest)
}

// leastTime is the time limit of the smallest build. Tests shorten it.
var leastTime = 30 * time.Second

// place is where a step's fault is shown.
func (st *step) place() schema.Path {
	if _, named := (schema.Path{"path"}).Find(st.item); named {
		return st.at.Child("path")
	}
	return st.at
}

func (p *Plan) object(built builtObject, from *origin) *render.Object {
	if from == nil {
		from = &origin{Place: p.written(document.Place{File: p.folders[0].file})}
	}
	m := sourceMap{p, from}
	o := &render.Object{JSON: built.JSON, Origin: from.Place, WrittenName: from.identity().Name, SourceMap: m}
	if o.Abridged = from.Object.Kind == crdKind && bytes.Contains(o.JSON, []byte(anySchema)); from.given != nil {
		o.Abridged = false
		o.NeverUpdated = from.given.NeverUpdated
	}
	switch at := built.RefusedKey; {
	case built.Failure == "":
	case at == nil:
		secrets := secret.Of(o.Value())
		secrets.Merge(m.Secrets())
		o.Refusal = new(schema.Errorf(schema.CodeBuildFailed, nil, "kustomize cannot write this object: %s", describeFailure(built.Failure, secrets)))
	case built.IsDuplicate:
		o.Refusal = new(schema.Errorf(schema.CodeDuplicateKey, at, "duplicate key %s; kustomize refuses it", schema.Quote(at.Key())).AtKey())
	default:
		o.Refusal = new(schema.Errorf(schema.CodeBuildFailed, at, "kustomize takes only strings as keys; quote %s", at.Key()).AtKey())
	}
	return o
}
