// Package admission has the workspace's policies judge its objects. It decides which are in force where; the cluster's [policy.Judge] runs them.
//
// Invariants:
//   - A refusal is an error only if the setting `policies` has put the policy in force.
//   - A policy that cannot decide gives a note, and no problem.
package admission

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// Check implements [check.LateCheck] and [check.Searcher].
type Check struct{ check.OnlyGroups }

const filterName = "policies"

// Filter implements [check.Searcher].
func (Check) Filter() files.Filter {
	return files.Filter{Name: filterName, Match: func(_ *files.File, content string) bool { return mentionsPolicy(content) }}
}

// Picks implements [check.LateCheck].
func (Check) Picks(c *query.Ctx) func(check.Unit) bool {
	hasListed, folders := len(listedPaths.Get(c, query.Whole)) > 0, map[string]bool{}
	for _, path := range classify.Matching(c, filterName) {
		folders[folderOf(path)] = true
	}
	if !hasListed && len(folders) == 0 || policy.JudgeOf(given.Cluster.Get(c)) == nil {
		return nil
	}
	return func(unit check.Unit) bool {
		return unit.File == "" || unit.IsLoose && (hasListed || folders[folderOf(unit.File)])
	}
}

func folderOf(path string) string {
	folder, _ := files.Split(path)
	return folder
}

// Rules implements [check.LateCheck].
func (Check) Rules(c *query.Ctx, path string) (rules []document.Identity, reachOthers bool) {
	if !files.Matches(c, path, filterName) {
		return nil, false
	}
	for d := range document.Open(c, path).Documents(mentionsPolicy) {
		for _, item := range document.Items(d.Value) {
			if kind := schema.GVKOf(item.Value).GroupKind(); isPolicy(kind) && kind != configKind || kind == namespaceKind && restrictsPods(item.Value) {
				rules = append(rules, document.IdentityOf(item.Value))
			}
		}
	}
	return rules, rules != nil && isListed(c, path)
}

// RunLate implements [check.LateCheck].
func (Check) RunLate(pass *check.LatePass) (result check.LateResult) {
	c, where := pass.Ctx, group{Folder: folderOf(pass.File)}
	if pass.File == "" {
		where = group{Group: render.SureGroup.Get(c, pass.Root)}
	}
	in := scopes.Get(c, where)
	if in.isEmpty() {
		return result
	}
	var reviews []*review
	marks := document.DialectOf(c).Marks()
	for _, s := range pass.Subjects {
		view, namespace := registry.View(c, s.File), s.Namespace
		if marks.AreIn(namespace) || namespace == "default" { // a chart may have been given that for want of another
			namespace = ""
		}
		if kind, _ := view.Resolve(s.GVK); kind != nil && in.mayJudge(kind, namespace) {
			reviews = append(reviews, newReview(c, in, s, kind))
		}
		registry.Record(c, view.Reads())
	}
	c.Each(len(reviews), func(i int) { reviews[i].run(c) })
	links := linker{c, map[string]*document.File{}}
	for _, r := range reviews {
		r.report(links, &result)
	}
	return result
}

// report adds a review's outcomes to a result.
func (r *review) report(links linker, result *check.LateResult) {
	if r.failure != nil {
		result.Problems = append(result.Problems, r.problem("", schema.Warningf(schema.CodeInternalError, schema.Path{"kind"}, "not judged by the policies: %v", r.failure)))
	}
	for _, stop := range r.stopped {
		e := r.entry(stop.Policy)
		problem := r.problem(e.title(), schema.Warningf(schema.CodeLimitExceeded, schema.Path{"kind"}, "not judged by %s: %v", e.title(), stop.Err))
		problem.Elsewhere = links.to(e, e, nil)
		result.Problems = append(result.Problems, problem)
	}
	if r.lacksNamespace {
		result.Notes = append(result.Notes, check.Note{Subject: r.subject, Rule: "Pod Security", Outcome: check.Undecided, Need: string(policy.NeedsNamespace)})
	}
	for _, o := range r.outcomes {
		e, binding := r.entry(o.Policy), r.entry(o.Binding)
		note := check.Note{Subject: r.subject, Rule: o.Title, Parts: e.Parts, Outcome: outcomes[o.Effect], Need: string(o.Need)}
		if binding != e {
			note.Parts = slices.Concat(e.Parts, binding.Parts)
		}
		if result.Notes = append(result.Notes, note); o.Effect > policy.Undecided {
			problem := r.problem(o.Title, r.word(o, e.IsListed && binding.IsListed))
			problem.Elsewhere = links.to(e, binding, o.Rule)
			result.Problems = append(result.Problems, problem)
		}
	}
}

var outcomes = map[policy.Effect]check.Outcome{
	policy.Undecided: check.Undecided, policy.Audits: check.Warned, policy.Warns: check.Warned, policy.MayRefuse: check.Warned, policy.Refuses: check.Refused,
}

func (r *review) problem(rule string, p schema.Problem) check.LateProblem {
	return check.LateProblem{Problem: check.Problem{Problem: p, OfCluster: true}, Subject: r.subject, Rule: rule}
}

// longestMessage leaves room for the list of images or labels that a policy may print.
const longestMessage = 600

// word makes a problem of an objection.
func (r *review) word(o policy.Outcome, isListed bool) schema.Problem {
	message, what := secret.Of(r.Value).Distinctive().Hide(o.Message), "this"
	if r.Built != nil {
		message = r.Built.Secrets().Hide(message)
	}
	if o.OfPods {
		what = "its pods"
	}
	verb := map[policy.Effect]string{policy.Audits: "audits", policy.Warns: "warns of", policy.MayRefuse: "may refuse", policy.Refuses: "refuses"}[o.Effect]
	p := schema.Warningf(schema.CodePolicyWarning, o.At.Existing(r.Value), "%s %s %s: %s", o.Title, verb, what, schema.Shorten(strings.Join(strings.Fields(message), " "), longestMessage))
	if o.Effect == policy.Refuses && o.OfPods {
		p.Code = schema.CodePodRefused
	} else if o.Effect == policy.Refuses {
		if p.Code = schema.CodePolicyDenied; isListed {
			p.Severity = schema.Error
		}
	}
	switch schema.Get[any](r.Value, p.Path...).(type) {
	case schema.Object, []any:
		p.OnKey = true
	}
	if len(p.Path) == 0 {
		p.Path, p.OnKey = schema.Path{"kind"}, false
	}
	return p
}

// A linker finds the places of policies, and parses each of their files once.
type linker struct {
	c    *query.Ctx
	open map[string]*document.File
}

func (l linker) to(e, binding *entry, rule schema.Path) []document.Related {
	related := []document.Related{{Location: l.locate(e.Parts[0].Child(rule...)), Message: "the policy is here"}}
	if binding != e {
		related = append(related, document.Related{Location: l.locate(binding.Parts[0]), Message: "it is bound here"})
	}
	for _, template := range e.Parts[1:] {
		related = append(related, document.Related{Location: l.locate(template.Child("spec", "targets")), Message: "its code is here"})
	}
	return related
}

func (l linker) locate(place document.Place) document.Location {
	if l.open[place.File] == nil {
		l.open[place.File] = document.Open(l.c, place.File)
	}
	d, item, isFound := l.open[place.File].Find(place.Object)
	if !isFound { // a text template has printed it
		return document.LineLocation(place.File, 0)
	} else if place.Path == nil {
		place.Path = schema.Path{"metadata", "name"}
	}
	return d.Location(d.Find(item.Path.Child(place.Path...)).Name().Span)
}
