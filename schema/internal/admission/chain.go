package admission

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/native"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

// A chain takes requests through some rules.
type chain struct {
	rules []*request.Rule
	skip  []int
	// mountsToken is for a pod that leaves that to its ServiceAccount.
	mountsToken bool
	// overdue has the policy that ran out of time. No other runs after it.
	overdue []int
	said    []saying
}

// A saying is what a rule has said about a request.
type saying struct {
	request.Answer
	rule *request.Rule
	on   *request.Request
}

// admit takes a request through all steps, and then the pod that its object leads to.
func (c *chain) admit(r *request.Request) {
	if r.Old != nil { // it is stored as admission has left it
		earlier, created := chain{rules: c.rules, skip: c.skip, mountsToken: c.mountsToken}, r.With(r.Old)
		created.Old, r = nil, new(*r)
		created, _ = earlier.mutate(native.Received(created, c.mountsToken))
		r.Old, c.overdue = builtin.Prepared(created.Object), earlier.overdue
	}
	r, need := c.mutate(native.Received(r, c.mountsToken))
	r = r.With(builtin.Prepared(r.Object))
	c.validate(r, need)
	expansions, doubt := c.expand(r)
	for _, expanded := range expansions {
		expanded, own := c.mutate(expanded)
		c.validate(expanded, cmp.Or(need, doubt, own))
	}
	if pod := native.PodOf(r); pod != nil && need == "" {
		c.admit(pod)
	}
}

// matching calls run for each rule of a sort that applies to the request as it then is. It returns whether any may apply without having been run.
func (c *chain) matching(r **request.Request, isOfSort func(*request.Rule) bool, run func(context.Context, *request.Rule) []request.Answer) (isInDoubt bool) {
	for _, rule := range c.rules {
		if !isOfSort(rule) || (*r).Expansion != nil && !rule.SeesExpansions || c.overdue != nil || c.hasJudgedExpansion(rule, *r) {
			continue
		}
		matches, need := rule.Match(*r)
		if !matches {
			continue
		}
		var answers []request.Answer
		switch {
		case need != "":
			answers = request.Needing(need)
		case !rule.Policy.IsKnown() || !rule.Binding.IsKnown():
			answers = request.Needing(policy.NeedsPolicy)
		case slices.Contains(c.skip, rule.Policy.Number):
			answers = request.Needing(policy.NeedsRoom)
		case !withinLimits(rule, func(ctx context.Context) { answers = run(ctx, rule) }):
			c.overdue = []int{rule.Policy.Number}
		}
		for _, answer := range append(answers, request.Answer{Effect: policy.Allows}) {
			c.said, isInDoubt = append(c.said, saying{answer, rule, *r}), isInDoubt || answer.Effect == policy.Undecided
		}
	}
	return isInDoubt
}

// withinLimits runs a rule's code, and reports whether that ended in time.
func withinLimits(rule *request.Rule, run func(context.Context)) bool {
	ctx, stop := context.WithTimeout(context.Background(), ruleTime)
	defer stop()
	worker.Step(rule.Policy.Number, killTime, func() { run(ctx) })
	return ctx.Err() == nil
}

// hasJudgedExpansion spares saying of a workload's pods what Gatekeeper has said of its template.
func (c *chain) hasJudgedExpansion(rule *request.Rule, r *request.Request) bool {
	return r.OfPods && rule.Validate != nil && slices.ContainsFunc(c.said, func(s saying) bool {
		return s.rule == rule && s.on.Expansion != nil && s.on.Origin.Equal(r.Origin)
	})
}

// mutate returns the request after all mutations. With a need, the object may have become another.
func (c *chain) mutate(r *request.Request) (_ *request.Request, need policy.Need) {
	var last *request.Rule
	before := r
	run := func(ctx context.Context, rule *request.Rule) []request.Answer {
		object, answers := rule.Mutate(ctx, r)
		if !reflect.DeepEqual(object, r.Object) {
			r, last = r.With(object), rule
		}
		return answers
	}
	isInDoubt := c.matching(&r, func(rule *request.Rule) bool { return rule.Mutate != nil }, run)
	if last != nil {
		isInDoubt = c.matching(&r, func(rule *request.Rule) bool { return rule.Repeats }, run) || isInDoubt
	}
	if isInDoubt {
		return r, policy.NeedsMutation
	}
	if last != nil && r.Expansion == nil && builtin.IsBuiltIn(schema.GVKOf(r.Object)) && !schema.HasErrors(builtin.Validate(before.Object)) {
		for _, p := range builtin.Validate(r.Object) {
			if p.Severity == schema.Error && !r.IsUnknown(p.Path) {
				c.said = append(c.said, saying{request.Answer{Effect: policy.Refuses, Message: "after what it fills in, " + p.Message, At: p.Path}, last, r})
			}
		}
	}
	return r, ""
}

// expand returns the objects that Gatekeeper makes of the request's. With a need, it may make others.
func (c *chain) expand(r *request.Request) (expansions []*request.Request, need policy.Need) {
	isInDoubt := c.matching(&r, func(rule *request.Rule) bool { return rule.Expand != nil }, func(_ context.Context, rule *request.Rule) []request.Answer {
		expansions = rule.Expand(r)
		return nil
	})
	if isInDoubt {
		need = policy.NeedsPolicy
	}
	return expansions, need
}

// validate turns objections into a need, if there is one.
func (c *chain) validate(r *request.Request, need policy.Need) {
	c.matching(&r, func(rule *request.Rule) bool { return rule.Validate != nil }, func(ctx context.Context, rule *request.Rule) []request.Answer {
		answers := rule.Validate(ctx, r)
		if need != "" && len(answers) > 0 {
			return request.Needing(need)
		}
		return answers
	})
}
