package gatekeeper

import (
	"slices"
	"strings"

	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

// ownVariables come before the template's in the generated policy. Only their
// type matters here, which is dyn.
var ownVariables = []celschema.Variable{
	{Name: celschema.ObjectName, Expression: "object"},
	{Name: celschema.ParamsName, Expression: "params"},
}

var failurePolicies = []string{"Fail", "Ignore"}

// readCEL decodes a source as the CEL driver does, or says why it could not.
func readCEL(s source) (*celschema.Source, []schema.Problem) {
	var decoded *celschema.Source
	err := guarded(func() (err error) {
		decoded, err = celschema.GetSource(s.code())
		return err
	})
	if err == nil {
		return decoded, nil
	}
	problems := s.shapeProblems(schema.CodeWrongType)
	reserved := func(list string, alone func(name string) celschema.Source) {
		for i, item := range schema.Get[[]any](s.value, list) {
			name := schema.Get[string](item, "name")
			if part := alone(name); part.Validate() != nil {
				problems = append(problems, schema.Errorf(schema.CodeInvalidTemplate, s.at.Child(list, i, "name"),
					"Gatekeeper reserves the name %s; choose another", schema.Quote(name)))
			}
		}
	}
	reserved("variables", func(name string) celschema.Source {
		return celschema.Source{Variables: []celschema.Variable{{Name: name}}}
	})
	reserved("matchCondition", func(name string) celschema.Source {
		return celschema.Source{MatchConditions: []celschema.MatchCondition{{Name: name}}}
	})
	if mapping, _ := s.value.(schema.Object); schema.TypeOf(mapping["failurePolicy"]) == "string" {
		problems = append(problems, schema.Below(s.at, oneOf(mapping, schema.Path{"failurePolicy"}, failurePolicies...))...)
	}
	if len(problems) == 0 {
		problems = s.unreadable(err)
	}
	return nil, problems
}

// policyProblems returns the API server's verdict on the ValidatingAdmissionPolicy
// that Gatekeeper generates, the only place where an error in CEL is reported.
func policyProblems(template schema.Object) []schema.Problem {
	s, ok := sourceFor(template, celEngine)
	if !ok {
		return nil
	}
	decoded, _ := readCEL(s)
	if decoded == nil {
		return nil
	}
	problems := schema.Relocate(builtin.Validate(policy(decoded)), func(at schema.Path) schema.Path { return s.at.Child(inSource(at)...) })
	// A policy may have audit annotations in place of validations; a template cannot.
	problems = slices.DeleteFunc(problems, func(p schema.Problem) bool { return p.Path.Key() == "auditAnnotations" })
	for i, problem := range problems {
		problems[i].OnKey = problem.OnKey || incomplete(problem)
		if problem.Path.Equal(s.at.Child("validations")) && len(decoded.Validations) == 0 {
			problems[i].Message = "a CEL source needs at least one entry in validations"
		}
	}
	if decoded.GenerateVAP == nil || *decoded.GenerateVAP {
		return problems
	}
	// With no policy, nothing refuses the template, but a broken expression fails
	// when it runs. Match conditions then have more variables than in a policy.
	return schema.AtMost(schema.Warning, slices.DeleteFunc(problems, func(p schema.Problem) bool {
		onExpression := strings.HasSuffix(strings.ToLower(p.Path.Key()), "expression") && !p.Path.HasPrefix(s.at.Child("matchCondition")...)
		return !onExpression && !incomplete(p)
	}))
}

// incomplete reports whether a problem says that the policy was not fully checked.
func incomplete(p schema.Problem) bool {
	return p.Code == schema.CodeLimitExceeded || p.Code == schema.CodeInternalError
}

// policy returns the generated policy, with a valid value for all that does not come from the source.
func policy(s *celschema.Source) schema.Object {
	all := []string{"*"}
	var generated schema.Object
	_ = decode(schema.Object{ // strings always encode
		"apiVersion": "admissionregistration.k8s.io/v1",
		"kind":       "ValidatingAdmissionPolicy",
		"metadata":   schema.Object{"name": "gatekeeper"},
		"spec": schema.Object{
			"paramKind": schema.Object{"apiVersion": "constraints.gatekeeper.sh/v1beta1", "kind": "Constraint"},
			"matchConstraints": schema.Object{"resourceRules": []schema.Object{
				{"operations": all, "apiGroups": all, "apiVersions": all, "resources": all},
			}},
			"matchConditions": s.MatchConditions,
			"variables":       slices.Concat(ownVariables, s.Variables),
			"validations":     s.Validations,
		},
	}, &generated)
	return generated
}

// inSource translates a path in the generated policy to one in the source.
func inSource(inPolicy schema.Path) schema.Path {
	if !inPolicy.HasPrefix("spec", schema.Any) {
		return nil
	}
	at := slices.Clone(inPolicy[1:])
	switch {
	case at.HasPrefix("matchConditions"):
		at[0] = "matchCondition"
	case at.HasPrefix("variables", schema.Any):
		if i, ok := at[1].(int); ok {
			at[1] = i - len(ownVariables)
		}
	}
	return at
}
