package admission

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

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
	for _, title := range r.homeless {
		result.Notes = append(result.Notes, check.Note{Subject: r.subject, Rule: title, Outcome: check.Undecided, Need: string(policy.NeedsNamespace)})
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
			for _, number := range o.Parameters {
				problem.Elsewhere = append(problem.Elsewhere, document.Related{Location: links.locate(r.entry(number).Parts[0]), Message: "its parameters are here"})
			}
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
	message, what := secret.Of([]any{r.Value, r.Old}).Distinctive().Hide(o.Message), "this"
	if r.Built != nil {
		message = r.Built.Secrets().Hide(message)
	}
	if o.Made != "" {
		what = "its " + strings.Replace(o.Made, "Pod", "pod", 1) + "s"
	}
	verb := map[policy.Effect]string{policy.Audits: "audits", policy.Warns: "warns of", policy.MayRefuse: "may refuse", policy.Refuses: "refuses"}[o.Effect]
	p := schema.Warningf(schema.CodePolicyWarning, o.At.Existing(r.Value), "%s %s %s: %s", o.Title, verb, what, schema.Shorten(strings.Join(strings.Fields(message), " "), longestMessage))
	if o.Effect == policy.Refuses && o.Made != "" {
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
