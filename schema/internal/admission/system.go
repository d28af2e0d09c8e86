// Package admission says what a cluster's policies make of an object. The API server's and Gatekeeper's own code matches, mutates and evaluates.
// Restated here are the order of the steps, the ServiceAccount and Priority plugins, the pods that controllers make, and Gatekeeper's CEL driver.
//
// Invariants:
//   - What rests on anything that is not known is undecided, and never an objection.
//   - Policies run in a worker. One that passes a limit is named, so that the others can be asked again.
package admission

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/utils/lru"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/admission/webhook"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

const (
	// ruleTime is for one policy on one object. It is the timeout of Gatekeeper's webhook.
	ruleTime = 3 * time.Second
	// killTime ends the worker of a policy that does not stop when it is asked to.
	killTime = ruleTime + time.Second
	// jobTime is for all policies on one object, and for compiling them.
	jobTime = time.Minute
)

// New returns the system that is the cluster's [policy.Judge]. It serves no kind.
func New(options schema.Options) schema.System { return judge{options} }

type judge struct{ options schema.Options }

func (judge) Name() string                         { return "Admission" }
func (judge) Kinds() []*schema.Kind                { return nil }
func (judge) Templates() []schema.GroupKind        { return nil }
func (judge) Outline(schema.Object) schema.Outline { return schema.Outline{} }
func (judge) Derive(schema.Object, schema.Resolver) ([]*schema.Definition, error) {
	return nil, nil
}

type reviewJob struct {
	Options schema.Options
	// Set has no items on the first try, as the worker most likely has them.
	Set     policy.Set
	Size    int
	Request policy.Request
}

type reviewReply struct {
	LacksSet bool
	// Overdue has the policy that ran out of time, if one did.
	Overdue  []int
	Outcomes []policy.Outcome
}

// sets has the rules of the sets that a worker has been sent, by their stamps.
var sets = lru.New(64)

var reviews = worker.Define("admission", func(job reviewJob) reviewReply {
	rules, isKnown := sets.Get(job.Set.Stamp)
	if !isKnown && len(job.Set.Items) < job.Size {
		return reviewReply{LacksSet: true}
	} else if !isKnown {
		emulate(job.Options)
		rules = rulesOf(job.Set.Items)
		sets.Add(job.Set.Stamp, rules)
	}
	return runReview(rules.([]*request.Rule), job.Size, job.Request)
})

// emulate makes a worker the release that its parent is.
func emulate(options schema.Options) {
	if worker.IsWorker() {
		_, _ = builtin.New(options) // the parent has made the same
	}
}

// Review implements [policy.Judge].
func (j judge) Review(ctx context.Context, set *policy.Set, r policy.Request) ([]policy.Outcome, error) {
	reply, err := reviews.Run(ctx, reviewJob{j.options, policy.Set{Stamp: set.Stamp}, len(set.Items), r}, jobTime)
	if reply.LacksSet {
		reply, err = reviews.Run(ctx, reviewJob{j.options, *set, len(set.Items), r}, jobTime)
	}
	if killed, ok := errors.AsType[*worker.StepError](err); ok {
		return nil, &policy.Stopped{Policy: killed.Step, Err: withLimit(killed.Err)}
	} else if reply.Overdue != nil {
		return nil, &policy.Stopped{Policy: reply.Overdue[0], Err: withLimit(worker.ErrTooSlow)}
	}
	return reply.Outcomes, err
}

func withLimit(err error) error {
	if errors.Is(err, worker.ErrTooSlow) {
		return fmt.Errorf("%w (over %v)", err, ruleTime)
	}
	return err
}

type caseJob struct {
	Options schema.Options
	Case    policy.Case
}

var cases = worker.Define("gator", func(job caseJob) policy.CaseResult {
	emulate(job.Options)
	ctx, stop := context.WithTimeout(context.Background(), ruleTime)
	defer stop()
	if result := webhook.RunCase(ctx, job.Case); ctx.Err() == nil {
		return result
	}
	return policy.CaseResult{Need: policy.NeedsRoom}
})

// RunCase implements [policy.Judge].
func (j judge) RunCase(ctx context.Context, c policy.Case) (policy.CaseResult, error) {
	result, err := cases.Run(ctx, caseJob{j.options, c}, 2*killTime) // the worker may have to start
	if result.Need == policy.NeedsRoom {
		err = worker.ErrTooSlow
	}
	return result, err
}
