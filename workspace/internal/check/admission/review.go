package admission

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/internal/workload"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// A review is that of one object.
type review struct {
	subject *check.Subject
	check.Manifest
	in      *scope
	nearby  []*entry
	request policy.Request
	// homeless has the titles of Pod Security and LimitRanges that are undecided, as the object's Namespace is not known.
	homeless []string
	verdict
}

// A verdict is what the judge has said.
type verdict struct {
	outcomes []policy.Outcome
	stopped  []*policy.Stopped
	failure  error
}

func (r *review) entry(number int) *entry {
	if number < len(r.in.entries) {
		return r.in.entries[number]
	}
	return r.nearby[number-len(r.in.entries)]
}

var namespacePath = schema.Path{"metadata", "namespace"}

func newReview(c *query.Ctx, in *scope, s *check.Subject, kind *schema.Kind) *review {
	r := &review{subject: s, Manifest: s.Read(), in: in}
	if r.Value == nil {
		return r
	}
	marks, namespace := document.DialectOf(c).Marks(), document.IdentityOf(r.Value).Namespace
	if r.Built != nil {
		marks.None, namespace = r.Built.Literal, cmp.Or(namespace, r.Built.Namespace)
	}
	object, unknowns := marks.StandIns(kind, r.Value)
	unknowns = append(unknowns, r.unknownsOfTool()...)
	if slices.ContainsFunc(unknowns, namespacePath.Equal) && !marks.AreIn(namespace) { // it is invented
		namespace = ""
	}
	if kind.Namespaced {
		if r.nearby = in.around(namespace, folderOf(s.File)); namespace == "" || marks.AreIn(namespace) {
			unknowns, namespace = append(unknowns, namespacePath), ""
		}
	}
	if runsPods(kind.GroupKind()) {
		unknowns = append(unknowns, r.doubtPod(workload.PodTemplate(kind.GroupKind()), namespace != "")...)
	}
	r.request = policy.Request{Object: asSent(kind, object, namespace), Plural: kind.Plural, Unknown: unknowns, Secret: append(secret.Paths(r.Value), secret.Paths(r.Old)...)}
	if schema.GVKOf(r.Old) == s.GVK {
		_, wasUnknown := marks.StandIns(kind, r.Old)
		r.request.Old, r.request.Unknown = asSent(kind, marks.Aligned(kind, r.Old, object), namespace), append(unknowns, wasUnknown...)
	}
	for _, e := range r.nearby {
		r.request.Nearby = append(r.request.Nearby, e.Item)
	}
	return r
}

// doubtPod notes the policies that may be those of a pod's namespace, and returns the places that the cluster may fill in.
func (r *review) doubtPod(pod schema.Path, hasNamespace bool) (places []schema.Path) {
	if r.in.restrictsPods() && !slices.ContainsFunc(r.nearby, func(e *entry) bool { return e.ID.Kind == namespaceKind }) {
		r.homeless = append(r.homeless, "Pod Security")
	}
	if r.in.mayHaveOtherLimits(hasNamespace, r.nearby) {
		r.homeless, places = append(r.homeless, "a LimitRange"), append(places, pod.Child("spec", "containers", 0, "resources"))
	}
	if class := pod.Child("spec", "priorityClassName"); r.in.hasDefaultPriority && schema.Get[any](r.Value, class...) == nil {
		places = append(places, class, pod.Child("spec", "priority"))
	}
	return places
}

// verdicts has one for each different request: most objects come out of many builds, and stay the same when their file is edited.
var verdicts = query.DefinePart[uint64, verdict]("admission.verdicts")

func (r *review) run(c *query.Ctx) {
	if r.Value == nil {
		return
	}
	key := query.Stamp(r.in.Stamp, stampOfEntries(r.nearby), string(r.request.Object), string(r.request.Old), r.request.Plural, r.request.Unknown)
	r.verdict = verdicts.Get(c, key, r.ask)
}

// ask goes on without each policy that is stopped.
func (r *review) ask(c *query.Ctx) (v verdict) {
	judge, request, stops := policy.JudgeOf(given.Cluster.Get(c)), r.request, stopCounts.Get(c.Untracked(), query.Whole)
	for number := range len(r.in.entries) {
		if stops.isHopeless(r.entry(number)) {
			request.Skip = append(request.Skip, number)
		}
	}
	for {
		v.outcomes, v.failure = judge.Review(c.Context(), &r.in.Set, request)
		stopped, isStopped := errors.AsType[*policy.Stopped](v.failure)
		if !isStopped || slices.Contains(request.Skip, stopped.Policy) {
			break
		}
		stops.add(r.entry(stopped.Policy))
		v.stopped, request.Skip = append(v.stopped, stopped), append(request.Skip, stopped.Policy)
	}
	if v.failure != nil || v.stopped != nil || slices.ContainsFunc(v.outcomes, func(o policy.Outcome) bool { return o.Need == policy.NeedsRoom }) {
		c.Volatile()
	}
	return v
}

// mostStops is how often a policy may pass a limit before the remaining objects are spared it.
const mostStops = 2

// stopCounts starts afresh in each revision.
var stopCounts = query.Define("admission.stopCounts", func(c *query.Ctx, _ query.All) *stopCount {
	c.Volatile()
	return &stopCount{byStamp: map[uint64]int{}}
})

type stopCount struct {
	mu      sync.Mutex
	byStamp map[uint64]int
}

func (s *stopCount) add(e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byStamp[e.Stamp]++
}

func (s *stopCount) isHopeless(e *entry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byStamp[e.Stamp] >= mostStops
}
