package native

import (
	"context"
	"slices"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// Validating returns a rule for each binding of a ValidatingAdmissionPolicy.
func Validating(items []request.Item) (rules []*request.Rule) {
	for _, b := range bindingsOf("ValidatingAdmissionPolicy", items) {
		program := request.Compiled(func() *Program {
			return Compile(specOf[admissionregistration.ValidatingAdmissionPolicySpec](b.policy), celconfig.RuntimeCELCostBudget, false)
		}, b.policy.JSON)
		validate := func(ctx context.Context, r *request.Request) (answers []request.Answer) {
			parameters, need := b.parameters(r)
			if need != "" {
				answers = request.Needing(need)
			}
			for _, params := range parameters {
				for _, answer := range program().Validate(ctx, r, request.Wrap(params.Object), string(params.JSON)) {
					if answer.Effect = min(answer.Effect, b.effect()); params.Object != nil {
						answer.Parameters = []int{params.Number}
					}
					answers = append(answers, answer)
				}
			}
			return answers
		}
		rules = append(rules, &request.Rule{Policy: b.policy, Binding: b.item, Match: b.match, Validate: validate})
	}
	return rules
}

func (b binding) effect() policy.Effect {
	switch {
	case slices.Contains(b.ValidationActions, admissionregistration.Deny):
		return policy.Refuses
	case slices.Contains(b.ValidationActions, admissionregistration.Warn):
		return policy.Warns
	}
	return policy.Audits
}
