package crd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// failedRules evaluates the x-kubernetes-validations within the server's cost
// budget. The server runs none on an object with other faults; here only those
// that may read a faulty value are held back.
func (v *validator) failedRules(ctx context.Context, stored schema.Object, others []schema.Problem) ([]schema.Problem, error) {
	rules := v.rules()
	if rules == nil {
		return nil, nil
	}
	if v.quantities && cost.HasExponent(stored, hugeExponent) {
		return nil, errHugeExponent
	}
	var errs field.ErrorList
	err := schema.Guard(func() {
		errs, _ = rules.Validate(ctx, nil, v.structural, stored, nil, celconfig.RuntimeCELCostBudget)
	})
	if err != nil {
		return nil, err
	}
	faultsBelow := map[string][]schema.Path{}
	for _, other := range others {
		for end := range len(other.Path) + 1 {
			key := other.Path[:end].String()
			faultsBelow[key] = append(faultsBelow[key], other.Path[end:])
		}
	}
	var problems []schema.Problem
	for _, err := range errs {
		at := verdict.Path(stored, err.Field)
		if strings.HasPrefix(err.Detail, ruleCompileError) { // a fault of the CRD, not of this object
			problems = append(problems, notChecked(schema.CodeBrokenTemplate, errors.New(verdict.Tidy(err.Detail))))
		} else if !slices.ContainsFunc(faultsBelow[at.String()], func(fault schema.Path) bool { return v.mayRead(at, err, fault) }) {
			problem := ruleFailed(stored, at, ruleMessage(at, err))
			problem.Rule = failedExpression(v.structural, stored, at, err)
			problems = append(problems, problem)
		}
	}
	return problems, nil
}

var firstWord = regexp.MustCompile(`[A-Za-z0-9]*`) // the rest of a key may be escaped in CEL

// mayRead reports whether the rule that failed at a path can depend on the value at a path below it.
func (v *validator) mayRead(at schema.Path, failure *field.Error, below schema.Path) bool {
	f := v.fields().At(at)
	if f == nil {
		return true
	}
	i := slices.IndexFunc(f.Rules, func(rule schema.Rule) bool {
		return failure.Detail == strings.TrimSpace(cmp.Or(rule.Message, failedRulePrefix+rule.Expression))
	})
	if i < 0 {
		return true
	}
	expression := f.Rules[i].Expression
	for _, step := range below {
		if key, ok := step.(string); ok && f != nil && f.Properties[key] != nil && !strings.Contains(expression, firstWord.FindString(key)) {
			return false
		}
		f = f.Child(step)
	}
	return true
}

// ruleFailed blames a scalar itself, and the key of anything larger.
func ruleFailed(object schema.Object, at schema.Path, message string) schema.Problem {
	problem := schema.Errorf(schema.CodeRuleFailed, at, "%s", message)
	switch value, _ := at.Find(object); value.(type) {
	case map[string]any, []any:
		problem.OnKey = at.Key() != ""
	}
	return problem
}

func ruleMessage(at schema.Path, err *field.Error) string {
	detail := verdict.Tidy(err.Detail)
	if detail == "" { // upstream drops the message of a rule whose reason is FieldValueDuplicate
		return schema.Subject(at) + " has a duplicate value"
	}
	if rule, ok := strings.CutPrefix(detail, failedRulePrefix); ok {
		return fmt.Sprintf("%s must satisfy the rule %s", schema.Subject(at), rule)
	}
	match := evaluationError.FindStringSubmatch(detail)
	if match == nil {
		return detail
	}
	if key, ok := strings.CutPrefix(match[1], noSuchKey); ok {
		return fmt.Sprintf("%s (the rule reads %q, which is not set)", match[2], key)
	}
	return fmt.Sprintf("%s (the rule cannot be evaluated: %s)", match[2], match[1])
}
