package admission

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/internal/policy"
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
	// lacksNamespace means that others have Pod Security, and that this one's Namespace is not here.
	lacksNamespace bool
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

// addedByTools are what kubectl, Helm, Flux and Argo CD add to the metadata of what they apply.
var addedByTools = map[string][]string{
	"labels": {
		"app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace",
		"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace",
	},
	"annotations": {"kubectl.kubernetes.io/last-applied-configuration", "meta.helm.sh/release-name", "meta.helm.sh/release-namespace", "argocd.argoproj.io/tracking-id"},
}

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
		if r.nearby = in.around(namespace); namespace == "" || marks.AreIn(namespace) {
			unknowns, namespace = append(unknowns, namespacePath), ""
		}
		isNamespace := func(e *entry) bool { return e.Kind == namespaceKind }
		r.lacksNamespace = in.restrictsPods && runsPods(kind.GroupKind()) && !slices.ContainsFunc(r.nearby, isNamespace)
	}
	r.request = policy.Request{Object: asSent(kind, object, namespace), Plural: kind.Plural, Unknown: unknowns, Secret: secret.Paths(r.Value)}
	if schema.GVKOf(r.Old) == s.GVK {
		r.request.Old = asSent(kind, marks.Aligned(kind, r.Old, object), namespace)
	}
	for _, e := range r.nearby {
		r.request.Nearby = append(r.request.Nearby, e.Item)
	}
	return r
}

// unknownsOfTool returns the places in which the cluster gets the object otherwise than we have it.
func (r *review) unknownsOfTool() (places []schema.Path) {
	for _, field := range schema.SortedKeys(addedByTools) {
		for _, key := range addedByTools[field] {
			if at := (schema.Path{"metadata", field, key}); r.IsApplied && schema.Get[any](r.Value, at...) == nil {
				places = append(places, at)
			}
		}
	}
	if r.Built != nil && r.Built.Abridged {
		places = append(places, schema.Path{"spec", "versions"})
	} else if r.Built != nil {
		places = append(places, r.Built.Invented...)
	}
	return places
}

// verdicts has one for each different request: most objects come out of many builds, and stay the same when their file is edited.
var verdicts = query.DefinePart[uint64, verdict]("admission.verdicts")

func (r *review) run(c *query.Ctx) {
	if r.Value == nil {
		return
	}
	key := query.Stamp(r.in.set.Stamp, stampOfEntries(r.nearby), string(r.request.Object), string(r.request.Old), r.request.Plural, r.request.Unknown)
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
		v.outcomes, v.failure = judge.Review(c.Context(), &r.in.set, request)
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
