package crd

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// failedExpression returns the rule that gave an error at a path, or "" if several
// could have. Upstream's error has only a path, a reason and a message to go by.
func failedExpression(root *structuralschema.Structural, object schema.Object, at schema.Path, err *field.Error) string {
	// byText are the rules that the error quotes; byComputedText, those that could have said anything.
	var byText, byComputedText []string
	node := root
	for depth := 0; node != nil; depth++ {
		for _, rule := range node.XValidations {
			blamesPath := errorType(rule) == err.Type && blamedBy(rule, node, schema.Get[any](object, at[:depth]...)).Equal(at[depth:])
			switch {
			case blamesPath && err.Detail == failureDetail(rule), depth == len(at) && failedToEvaluate(rule, err):
				byText = append(byText, rule.Rule)
			case blamesPath && rule.MessageExpression != "" && !budgetSpent.MatchString(err.Detail):
				byComputedText = append(byComputedText, rule.Rule)
			}
		}
		if depth == len(at) {
			break
		}
		node = structuralChild(node, at[depth])
	}
	suspects := slices.Compact(byText)
	if suspects == nil {
		suspects = slices.Compact(byComputedText)
	}
	if len(suspects) != 1 {
		return ""
	}
	return suspects[0]
}

// blamedBy returns where a rule's failure is reported, below the value that the rule is on.
func blamedBy(rule apiextensionsv1.ValidationRule, node *structuralschema.Structural, value any) schema.Path {
	if rule.FieldPath == "" {
		return nil
	}
	path, _, err := cel.ValidFieldPath(rule.FieldPath, node)
	if err != nil {
		return nil
	}
	return verdict.Path(value, path.String())
}

func errorType(rule apiextensionsv1.ValidationRule) field.ErrorType {
	if rule.Reason == nil {
		return field.ErrorTypeInvalid
	}
	return field.ErrorType(*rule.Reason)
}

// failureDetail is what upstream says when a rule is false.
func failureDetail(rule apiextensionsv1.ValidationRule) string {
	switch {
	case errorType(rule) == field.ErrorTypeDuplicate:
		return ""
	case rule.Message != "":
		return strings.TrimSpace(rule.Message)
	}
	return failedRulePrefix + strings.TrimSpace(rule.Rule)
}

func failedToEvaluate(rule apiextensionsv1.ValidationRule, err *field.Error) bool {
	match := notEvaluated.FindStringSubmatch(err.Detail)
	return match != nil && match[1] == strings.TrimSpace(cmp.Or(rule.Message, rule.Rule))
}

func structuralChild(s *structuralschema.Structural, step any) *structuralschema.Structural {
	key, isKey := step.(string)
	if !isKey {
		return s.Items
	}
	if property, ok := s.Properties[key]; ok {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}
