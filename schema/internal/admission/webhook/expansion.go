package webhook

import (
	"slices"
	"strings"

	expansions "github.com/open-policy-agent/gatekeeper/v3/apis/expansion/unversioned"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/expansion"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// expansionRules returns a rule for each ExpansionTemplate. Any of them gives the objects of all.
func expansionRules(items []request.Item, mutators *mutation.System, w webhook) (rules []*request.Rule) {
	e := expander{expansion.NewSystem(mutators), map[string]*expansions.ExpansionTemplate{}}
	for _, item := range inGroup("expansion.gatekeeper.sh", items) {
		template := decode[expansions.ExpansionTemplate](item.JSON)
		if e.system.UpsertTemplate(template) != nil {
			continue // Gatekeeper does without it too
		}
		e.templates[template.Name] = template
		matches := func(r *request.Request) (bool, policy.Need) {
			return appliesTo(template, schema.GVKOf(r.Object)) && !w.skips(r), ""
		}
		rules = append(rules, &request.Rule{Policy: item, Binding: item, Match: matches, Expand: e.expand})
	}
	return rules
}

func appliesTo(template *expansions.ExpansionTemplate, gvk schema.GVK) bool {
	return slices.ContainsFunc(template.Spec.ApplyTo, func(to match.ApplyTo) bool { return to.Matches(gvk) })
}

type expander struct {
	system    *expansion.System
	templates map[string]*expansions.ExpansionTemplate
}

func (e expander) expand(r *request.Request) ([]*request.Request, []request.Answer) {
	resultants, err := e.system.Expand(mutable(r))
	if err != nil {
		return nil, []request.Answer{{Effect: policy.Refuses, Message: "unable to expand object: " + err.Error(), Rule: schema.Path{"spec", "templateSource"}}}
	}
	all := []*request.Request{r}
	for _, resultant := range slices.Backward(resultants) { // each comes before the one that it is made from
		template := e.templates[resultant.TemplateName]
		parent := slices.IndexFunc(all, func(parent *request.Request) bool { return appliesTo(template, schema.GVKOf(parent.Object)) })
		var source schema.Path
		for key := range strings.SplitSeq(template.Spec.TemplateSource, ".") {
			source = append(source, key)
		}
		inner := all[max(parent, 0)].Inner(source, resultant.Obj.Object)
		inner.Expansion = &request.Expansion{Name: resultant.TemplateName, Action: resultant.EnforcementAction, Operation: r.Operation()}
		all = append(all, inner)
	}
	return all[1:], nil
}
