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

// admit takes a request through all steps, and then what its object's controller makes.
func (c *chain) admit(r *request.Request) {
	var ofCreation policy.Need
	if r.Old != nil {
		// An apply keeps what admission added when the object was created.
		old, need := c.created(r, r.Old)
		now, _ := c.created(r, r.Object)
		r, ofCreation = r.With(now), need
		r.Old = builtin.Prepared(old)
	}
	r, need := c.mutate(native.Received(r, c.mountsToken))
	r, need = r.With(builtin.Prepared(r.Object)), cmp.Or(ofCreation, need)
	c.validate(r, need)
	expansions, ofExpansion := c.expand(r)
	for _, expanded := range expansions {
		_, own := c.mutate(expanded) // Gatekeeper has done it already; this tells whether that was certain
		c.validate(expanded, cmp.Or(need, ofExpansion, own))
	}
	if made := native.MadeBy(r); made != nil && need == "" {
		c.admit(made)
	}
}

// created returns what mutation makes of an object if a request creates that. The rules' answers do not count.
func (c *chain) created(r *request.Request, object schema.Object) (schema.Object, policy.Need) {
	aside := chain{rules: c.rules, skip: c.skip, mountsToken: c.mountsToken, overdue: c.overdue}
	create := r.With(object)
	create.Old = nil
	create, need := aside.mutate(native.Received(create, c.mountsToken))
	c.overdue = aside.overdue
	return create.Object, need
}

// ask runs a rule, if it applies to a request. It reports whether the rule may apply, and has not decided.
func (c *chain) ask(rule *request.Rule, r *request.Request, run func(context.Context) []request.Answer) (isInDoubt bool) {
	if r.Expansion != nil && !rule.SeesExpansions || c.overdue != nil || c.hasJudgedExpansion(rule, r) {
		return false
	}
	var answers []request.Answer
	switch matches, need := rule.Match(r); {
	case !matches:
		return false
	case need != "":
		answers = request.Needing(need)
	case !rule.Policy.IsKnown() || !rule.Binding.IsKnown():
		answers = request.Needing(policy.NeedsPolicy)
	case slices.Contains(c.skip, rule.Policy.Number):
		answers = request.Needing(policy.NeedsRoom)
	case !withinLimits(rule, func(ctx context.Context) { answers = run(ctx) }):
		c.overdue = []int{rule.Policy.Number}
	}
	for _, answer := range append(answers, request.Answer{Effect: policy.Allows}) {
		c.said, isInDoubt = append(c.said, saying{answer, rule, r}), isInDoubt || answer.Effect == policy.Undecided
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
	return r.IsMade && rule.Validate != nil && slices.ContainsFunc(c.said, func(s saying) bool {
		return s.rule == rule && s.on.Expansion != nil && s.on.Origin.Equal(r.Origin)
	})
}

// mutate returns the request after all mutations. With a need, the object may have become another.
func (c *chain) mutate(r *request.Request) (_ *request.Request, need policy.Need) {
	var last *request.Rule
	before := r
	run := func(rule *request.Rule) {
		isInDoubt := c.ask(rule, r, func(ctx context.Context) []request.Answer {
			object, answers := rule.Mutate(ctx, r)
			if !reflect.DeepEqual(object, r.Object) {
				r, last = r.With(object), rule
			}
			return unless(need, answers)
		})
		if isInDoubt {
			need = policy.NeedsMutation
		}
	}
	for _, rule := range c.rules {
		if rule.Mutate != nil {
			run(rule)
		}
	}
	if last == nil || r.Expansion != nil {
		return r, need
	}
	r = r.With(native.Received(r, c.mountsToken).Object) // after a change the server asks its plugins again
	for _, rule := range c.rules {
		if rule.Repeats {
			run(rule)
		}
	}
	switch {
	case need != "":
	case builtin.IsBuiltIn(schema.GVKOf(r.Object)):
		c.validateAgain(before, r, last)
	case !reflect.DeepEqual(before.Object["spec"], r.Object["spec"]): // its CRD may have defaults for what was added
		need = policy.NeedsMutation
	}
	return r, need
}

// validateAgain blames a rule for the errors that an object has only after mutation.
func (c *chain) validateAgain(before, after *request.Request, rule *request.Rule) {
	earlier := builtin.Validate(before.Object)
	for _, p := range builtin.Validate(after.Object) {
		isOld := slices.ContainsFunc(earlier, func(q schema.Problem) bool { return q.Path.Equal(p.Path) })
		if p.Severity == schema.Error && !isOld && !after.IsUnknown(p.Path) {
			c.said = append(c.said, saying{request.Answer{Effect: policy.Refuses, Message: "after what it fills in, " + p.Message, At: p.Path}, rule, after})
		}
	}
}

// expand returns the objects that Gatekeeper makes of the request's. With a need, it may make others.
func (c *chain) expand(r *request.Request) (expansions []*request.Request, need policy.Need) {
	for _, rule := range c.rules {
		run := func(context.Context) (answers []request.Answer) {
			expansions, answers = rule.Expand(r)
			return answers
		}
		if rule.Expand != nil && c.ask(rule, r, run) {
			need = policy.NeedsPolicy
		}
	}
	return expansions, need
}

func (c *chain) validate(r *request.Request, need policy.Need) {
	for _, rule := range c.rules {
		if rule.Validate != nil {
			c.ask(rule, r, func(ctx context.Context) []request.Answer { return unless(need, rule.Validate(ctx, r)) })
		}
	}
}

// unless turns objections into a need, if there is one.
func unless(need policy.Need, answers []request.Answer) []request.Answer {
	if need != "" && len(answers) > 0 {
		return request.Needing(need)
	}
	return answers
}
