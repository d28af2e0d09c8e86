package kustomize

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// locate finds the step that a failure comes from. Kustomize names none, so it is asked about fewer steps.
func (p *Plan) locate(c *query.Ctx, built outcome) render.Fault {
	cause := built.Failure
	firstLine := func(text string) string { return describeFailure(text, nil) }
	stopped := false
	count := sort.Search(len(p.steps), func(count int) bool {
		if stopped {
			return true
		}
		reply, err := p.run(c, built.filesAt(p.upTo(count)), onlyFailure)
		stopped = err != nil
		return firstLine(reply.Failure) == firstLine(cause)
	})
	at, secrets := document.Place{File: p.folders[0].file}, new(secret.Texts)
	secrets.Merge(p.secrets())
	if count == 0 || stopped {
		return inRoot(faultAt(at, "kustomize build fails: %s", describeFailure(cause, secrets)))
	}
	st := p.steps[count-1]
	if p.isUnfilled(st, st.item) {
		return p.notBuilt("not built", gap{at: st.at, reason: "this is not filled in yet"})
	}
	secrets.Merge(st.secrets())
	f := failure{p, st, given.Cluster.Get(c), p.objectsBefore(c, count-1), document.Place{File: st.folder.file, Path: st.place()}}
	fault, explained := f.explain(cause)
	switch {
	case explained:
	case len(st.patches) == 1:
		fault = faultAt(st.patches[0].place, unexplainedPatch, "this patch")
	case st.isPatch():
		fault = faultAt(f.entry, unexplainedPatch, "one of these patches")
	default:
		fault = faultAt(f.entry, "kustomize build fails: %s", describeFailure(cause, secrets))
	}
	if fault.Message = secrets.HideQuoted(fault.Message); fault.At.File != f.entry.File {
		fault.Entry = f.entry
	}
	return inRoot(fault)
}

// unexplainedPatch quotes no cause: kustomize's would be about nodes, and annotations that nobody wrote.
const unexplainedPatch = "kustomize cannot apply %s, or cannot use the object that it leaves"

func (st *step) isPatch() bool {
	return len(st.patches) > 0 || strings.HasPrefix(st.at[0].(string), "patches")
}

func faultAt(at document.Place, format string, args ...any) render.Fault {
	return render.Fault{At: at, Problem: schema.Errorf(schema.CodeBuildFailed, nil, format, args...)}
}

// A failure is a step that kustomize cannot take, and the objects that it is taken on.
type failure struct {
	plan    *Plan
	step    *step
	cluster *schema.Cluster
	objects []candidate
	entry   document.Place
}

// A candidate is an object as a step finds it.
type candidate struct {
	json  []byte
	value schema.Object
	// origin is zero for what a plugin has generated.
	origin  document.Place
	written document.Identity
}

func newCandidate(encoded []byte, from *origin) candidate {
	o := candidate{json: encoded}
	_ = kubejson.Unmarshal(encoded, &o.value) // it came from JSON
	if from != nil {
		o.origin, o.written = from.Place, from.identity()
	}
	return o
}

func (o candidate) String() string {
	id := document.IdentityOf(o.value)
	return id.Kind + " " + schema.Quote(id.Name)
}

// objectsBefore returns nil if they cannot be built.
func (p *Plan) objectsBefore(c *query.Ctx, index int) []candidate {
	reply, err := p.before(index).build(c, withObjects)
	if err != nil || reply.Failure != "" {
		return nil
	}
	objects, origins := []candidate{}, p.origins()
	for _, built := range reply.Objects {
		objects = append(objects, newCandidate(built.JSON, origins[built.Origin]))
	}
	return objects
}

// scalable are the kinds whose replicas a kustomization sets.
var scalable = []string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"}

// explain says in our own words why a step fails, if it can.
func (f failure) explain(cause string) (render.Fault, bool) {
	st := f.step
	switch {
	case st.isPatch():
		return f.explainPatches()
	case st.at[0] == "replicas":
		name, workloads := schema.Get[string](st.item, "name"), f.names(scalable...)
		return suggesting(faultAt(f.entry.Child("name"), "no workload is named %s", schema.Quote(name)), name, workloads), isMissingWorkload(cause)
	case st.origins != nil && st.resources == "":
		i := slices.IndexFunc(schema.Get[[]any](st.item, "literals"), func(literal any) bool { return strings.Index(fmt.Sprint(literal), "=") < 1 })
		return faultAt(f.entry.Child("literals", i), "a literal must be KEY=VALUE"), i >= 0
	case st.resources != "" && isRepeatedObject(cause):
		return f.explainRepeat()
	}
	return render.Fault{}, false
}

func suggesting(fault render.Fault, written string, candidates []string) render.Fault {
	fault.Problem = fault.Suggest(written, candidates)
	fault.Certain = false // a patch may serve several builds
	return fault
}

// names returns those of the objects of some kinds.
func (f failure) names(kinds ...string) (names []string) {
	for _, kind := range kinds {
		for _, o := range f.objects {
			if id := document.IdentityOf(o.value); id.Kind == kind {
				names = append(names, id.Name)
			}
		}
	}
	return names
}

func (f failure) explainRepeat() (render.Fault, bool) {
	for _, id := range schema.SortedKeys(f.step.origins) {
		again := f.step.origins[id].Place
		for _, first := range f.objects {
			if document.IdentityOf(first.value) == again.Object && first.origin.File != again.File {
				other := relativeTo(again.File, first.origin.File)
				return faultAt(again.Child("metadata", "name"), "the build already has the %s, from %s", first, other), true
			}
		}
	}
	return render.Fault{}, false
}
