package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"sort"
	"time"

	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// Render builds an overlay, or as much of it as is possible offline. A Component is only vetted.
func (Renderer) Render(c *query.Ctx, root render.Root) *render.Output {
	dir := filepath.Dir(root.File)
	p := newPlan(c, cmp.Or(files.Stat.Get(c, dir).Resolved, dir))
	if len(p.faults) > 0 || p.folders[0].component || slices.ContainsFunc(p.folders, func(f *folder) bool { return f.file == "" }) {
		return &render.Output{Faults: p.faults, Partial: true}
	}
	if i := slices.IndexFunc(p.gaps, func(g gap) bool { return !g.adds }); i >= 0 {
		return failed(p.notBuilt("not built", p.gaps[i]))
	}
	reply, err := p.run(c, p.fileSystem(len(p.steps)), false)
	switch {
	case err != nil:
		return failed(p.stopped(err))
	case reply.Failure != "" && len(p.gaps) > 0: // what was left out may be what it lacks
		return failed(p.notBuilt("not built", p.gaps[0]))
	case reply.Failure != "":
		return failed(p.locate(c, reply.Failure))
	}
	if fault, found := p.findEndless(c, reply.Objects); found {
		return failed(fault)
	}
	output, origins := &render.Output{Built: schema.SortedKeys(p.sources), Partial: len(p.gaps) > 0}, p.origins()
	for _, built := range reply.Objects {
		output.Objects = append(output.Objects, p.object(built, origins[built.Origin]))
	}
	if output.Partial {
		output.Faults = []render.Fault{p.notBuilt("built only in part", p.gaps[0])}
	}
	return output
}

func failed(fault render.Fault) *render.Output {
	return &render.Output{Faults: []render.Fault{fault}, Partial: true}
}

func (p *plan) notBuilt(outcome string, g gap) render.Fault {
	problem := schema.Errorf(schema.CodeNotBuilt, g.at, "%s: %s; the files are still checked one by one", outcome, g.reason)
	problem.Severity = schema.Info
	return render.Fault{File: p.folders[0].file, Problem: problem}
}

// stopped is the fault of a build that was killed. It is a warning, as for any limit: kustomize itself may never finish.
func (p *plan) stopped(err error) render.Fault {
	fault := p.notBuilt("not built", gap{reason: err.Error()})
	fault.Severity = schema.Warning
	return fault
}

// run builds the overlay from some files.
func (p *plan) run(c *query.Ctx, fs vettedFiles, onlyFailure bool) (buildReply, error) {
	request := buildRequest{Dir: p.folders[0].dir, Files: fs, Restricted: p.restricted, OnlyFailure: onlyFailure}
	reply, err := buildJob.Run(c.Context(), request, p.timeLimit())
	if err != nil && !errors.Is(err, worker.ErrTooLarge) { // a second try may be quicker, but would need as much memory
		c.Volatile()
	}
	return reply, err
}

// timeLimit is far beyond what a build of the plan's size needs.
func (p *plan) timeLimit() time.Duration {
	const perObject, longest = 100 * time.Millisecond, 2 * time.Minute
	return min(leastTime+time.Duration(p.objects)*perObject, longest)
}

// leastTime is the time limit of the smallest build. Tests shorten it.
var leastTime = 30 * time.Second

// locate finds the step that a failure comes from. Kustomize names none, so it is asked about fewer steps.
func (p *plan) locate(c *query.Ctx, cause string) render.Fault {
	firstLine := func(text string) string { return describeFailure(text, nil) }
	stopped := false
	count := sort.Search(len(p.steps), func(count int) bool {
		if stopped {
			return true
		}
		reply, err := p.run(c, p.fileSystem(count), true)
		stopped = err != nil
		return firstLine(reply.Failure) == firstLine(cause)
	})
	fault, secrets := render.Fault{File: p.folders[0].file, InRoot: true}, new(secret.Texts)
	secrets.Merge(p.secrets())
	var at schema.Path
	if count > 0 && !stopped {
		st := p.steps[count-1]
		fault.File, at = st.folder.file, st.place()
		secrets.Merge(st.secrets())
	}
	fault.Problem = schema.Errorf(schema.CodeBuildFailed, at, "kustomize build fails: %s", describeFailure(cause, secrets))
	return fault
}

// place is where a step's fault is shown.
func (st *step) place() schema.Path {
	if _, named := (schema.Path{"path"}).Find(st.item); named {
		return st.at.Child("path")
	}
	return st.at
}

func (p *plan) object(built builtObject, from *origin) *render.Object {
	if from == nil {
		from = &origin{Place: document.Place{File: p.folders[0].file}}
	}
	m := sourceMap{p, from}
	o := &render.Object{JSON: built.JSON, Origin: from.Place, SourceMap: m}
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
