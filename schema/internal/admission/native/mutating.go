package native

import (
	"context"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

// Mutating returns a rule for each binding of a MutatingAdmissionPolicy.
func Mutating(items []request.Item) (rules []*request.Rule) {
	for _, b := range bindingsOf("MutatingAdmissionPolicy", items) {
		spec := specOf[admissionregistration.MutatingAdmissionPolicySpec](b.policy)
		compiled := request.Compiled(func() *mutations { return compileMutations(spec) }, b.policy.JSON)
		mutate := func(ctx context.Context, r *request.Request) (schema.Object, []request.Answer) {
			parameters, need := b.parameters(r)
			if need != "" {
				return r.Object, request.Needing(need)
			}
			for _, params := range parameters {
				object, answers := compiled().apply(ctx, r, params)
				if r = r.With(object); answers != nil {
					return object, answers
				}
			}
			return r.Object, nil
		}
		repeats := spec.ReinvocationPolicy == admissionregistration.IfNeededReinvocationPolicy
		rules = append(rules, &request.Rule{Policy: b.policy, Binding: b.item, Repeats: repeats, Match: b.match, Mutate: mutate})
	}
	return rules
}

// mutations are those of one policy, compiled.
type mutations struct {
	compiler
	matcher  matchconditions.Matcher
	patchers []patch.Patcher
	// conditions is the code of the match conditions, and code all of it.
	conditions, code string
	ignoresFailure   bool
}

func compileMutations(spec *admissionregistration.MutatingAdmissionPolicySpec) *mutations {
	c := newCompiler(spec.Variables, spec.ParamKind != nil)
	m := &mutations{compiler: c, matcher: c.matcher(spec.MatchConditions, spec.FailurePolicy, false), conditions: c.codeOfConditions(spec.MatchConditions)}
	m.code, m.ignoresFailure = m.conditions, spec.FailurePolicy != nil && *spec.FailurePolicy == admissionregistration.Ignore
	declared := c.declared
	declared.HasPatchTypes = true
	compile := func(expression cel.ExpressionAccessor) cel.MutatingEvaluator {
		m.code += c.codeOf(expression.GetExpression())
		return c.CompileMutatingEvaluator(expression, declared, environment.StoredExpressions)
	}
	for _, mutation := range spec.Mutations {
		if mutation.JSONPatch != nil {
			m.patchers = append(m.patchers, patch.NewJSONPatcher(compile(&patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression})))
		} else if mutation.ApplyConfiguration != nil {
			m.patchers = append(m.patchers, patch.NewApplyConfigurationPatcher(compile(&patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression})))
		}
	}
	return m
}

func (m *mutations) apply(ctx context.Context, r *request.Request, params request.Item) (schema.Object, []request.Answer) {
	ctx = m.CreateContext(ctx)
	matched := m.matcher.Match(ctx, r.Attributes(), request.Wrap(params.Object), nobody)
	if isSkipped := !matched.Matches && matched.Error == nil; isSkipped && r.NeedOf(m.conditions) == "" {
		return r.Object, nil
	}
	if need := r.NeedOf(m.code + string(params.JSON)); need != "" {
		return r.Object, request.Needing(need)
	}
	if matched.Error != nil {
		return r.Object, m.failure(matched.Error, schema.Path{"spec", "matchConditions"})
	}
	types, isBuiltIn := managedfields.NewDeducedTypeConverter(), builtin.IsBuiltIn(schema.GVKOf(r.Object))
	if isBuiltIn {
		types = builtin.Types()
	}
	for i, patcher := range m.patchers {
		patched, err := patcher.Patch(ctx, patch.Request{
			MatchedResource: r.Resource(), VersionedAttributes: r.Attributes(), ObjectInterfaces: objectInterfaces, Namespace: r.Namespace.Typed(), TypeConverter: types,
			OptionalVariables: cel.OptionalVariableBindings{VersionedParams: request.Wrap(params.Object), Authorizer: nobody},
		}, celconfig.RuntimeCELCostBudget)
		switch {
		case err == nil:
			r = r.With(builtin.Defaulted(patched.(runtime.Unstructured).UnstructuredContent()))
		case !isBuiltIn: // with the lists of its CRD it may well have merged
			return r.Object, request.Needing(policy.NeedsMutation)
		case !m.ignoresFailure:
			return r.Object, m.failure(err, schema.Path{"spec", "mutations", i})
		}
	}
	return r.Object, nil
}

func (m *mutations) failure(err error, rule schema.Path) []request.Answer {
	return []request.Answer{{Effect: effectOfRefusal(err.Error()), Message: err.Error(), Rule: rule, Code: m.code}}
}
