// Package native has the admission that is part of the API server: its policies in CEL, Pod Security, LimitRanges, and what its plugins add to a pod.
package native

import (
	"cmp"
	"context"
	"slices"
	"strings"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// A Program is the compiled validations of a policy. The server's own way to one is not exported.
type Program struct {
	validator validating.Validator
	budget    int64
	// conditions is the code of the match conditions, and validations that of each validation with them.
	conditions  string
	validations []string
	// annotations is the code of the audit annotations.
	annotations string
}

// Compile takes a policy that the server has accepted. Unless it knows the user, it leaves out the conditions that ask about them.
func Compile(spec *admissionregistration.ValidatingAdmissionPolicySpec, budget int64, knowsUser bool) *Program {
	c := newCompiler(spec.Variables, spec.ParamKind != nil)
	p := &Program{budget: budget, conditions: c.codeOfConditions(spec.MatchConditions)}
	var validations, messages, annotations []cel.ExpressionAccessor
	for _, v := range spec.Validations {
		p.validations = append(p.validations, p.conditions+c.codeOf(v.Expression))
		validations = append(validations, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		if messages = append(messages, nil); v.MessageExpression != "" {
			messages[len(messages)-1] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	for _, a := range spec.AuditAnnotations {
		p.annotations += c.codeOf(a.ValueExpression)
		annotations = append(annotations, &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression})
	}
	p.validator = validating.NewValidator(c.compile(validations), c.matcher(spec.MatchConditions, spec.FailurePolicy, knowsUser),
		c.compile(annotations), c.compile(messages), spec.FailurePolicy, nil)
	return p
}

// nobody stands for the authorizer. No answer that rests on it is used.
var nobody = authorizerfactory.NewAlwaysDenyAuthorizer()

// Run is the server's own evaluation.
func (p *Program) Run(ctx context.Context, a *admission.VersionedAttributes, params runtime.Object, namespace *corev1.Namespace) validating.ValidateResult {
	return p.validator.Validate(ctx, a.GetResource(), a, params, namespace, p.budget, nobody)
}

// Validate gives the refusals that rest on nothing unknown. The text of the parameters may name what the code reads.
func (p *Program) Validate(ctx context.Context, r *request.Request, params runtime.Object, paramsText string) (answers []request.Answer) {
	result := p.Run(ctx, r.Attributes(), params, r.Namespace.Typed())
	add := func(code string, rule schema.Path, isRefusal bool, message string) {
		if need := r.NeedOf(code + paramsText); need != "" {
			answers = append(answers, request.Needing(need)...)
		} else if isRefusal {
			answers = append(answers, request.Answer{Effect: effectOfRefusal(message), Message: message, Rule: rule, Code: code + paramsText})
		}
	}
	if len(result.Decisions) == 0 { // a condition is false
		add(p.conditions, nil, false, "")
	}
	for i, decision := range result.Decisions {
		code, rule := strings.Join(p.validations, "")+p.conditions, schema.Path(nil) // it has failed as a whole
		if len(result.Decisions) == len(p.validations) {
			code, rule = p.validations[i], schema.Path{"spec", "validations", i, "expression"}
		}
		add(code, rule, decision.Action == validating.ActionDeny, decision.Message)
	}
	for i, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError {
			add(p.conditions+p.annotations, schema.Path{"spec", "auditAnnotations", i}, true, annotation.Error)
		}
	}
	return answers
}

// effectOfRefusal doubts one for calling orValue on what is not optional, which the CEL of Kubernetes 1.34 allows.
func effectOfRefusal(message string) policy.Effect {
	if strings.Contains(message, noSuchOverload) && (strings.Contains(message, ".orValue(") || strings.Contains(message, ".or(")) {
		return policy.MayRefuse
	}
	return policy.Refuses
}

// A compiler has the variables of one policy.
type compiler struct {
	*cel.CompositedCompiler
	variables []admissionregistration.Variable
	declared  cel.OptionalVariableDeclarations
}

func newCompiler(variables []admissionregistration.Variable, hasParams bool) compiler {
	composited, _ := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())) // it has compiled the policy before
	c := compiler{composited, variables, cel.OptionalVariableDeclarations{HasParams: hasParams, HasAuthorizer: true}}
	for _, v := range variables {
		c.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, c.declared, environment.StoredExpressions)
	}
	return c
}

func (c compiler) compile(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
	return c.CompileCondition(expressions, c.declared, environment.StoredExpressions)
}

func (c compiler) matcher(conditions []admissionregistration.MatchCondition, failure *admissionregistration.FailurePolicyType, knowsUser bool) matchconditions.Matcher {
	var kept []cel.ExpressionAccessor
	for _, condition := range conditions {
		if knowsUser || !request.ReadsUser(c.codeOf(condition.Expression)) {
			kept = append(kept, new(matchconditions.MatchCondition(condition)))
		}
	}
	return matchconditions.NewMatcher(c.compile(kept), cmp.Or(failure, new(admissionregistration.Fail)), "policy", "validate", "")
}

// codeOf returns an expression with the variables that it uses, however indirectly.
func (c compiler) codeOf(expression string) string {
	code := expression + "\n"
	for _, v := range slices.Backward(c.variables) { // each can use only those before it
		if request.HasWord(code, "variables") && request.HasWord(code, v.Name) {
			code += v.Expression + "\n"
		}
	}
	return code
}

func (c compiler) codeOfConditions(conditions []admissionregistration.MatchCondition) (code string) {
	for _, condition := range conditions {
		code += c.codeOf(condition.Expression)
	}
	return code
}
