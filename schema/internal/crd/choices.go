package crd

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// isChoice reports whether an error is that of an anyOf, a oneOf or a not.
func isChoice(err error) bool { return choiceKeyword.MatchString(err.Error()) }

// leadingPath splits an error that starts with its quoted path.
func leadingPath(object schema.Object, err error) (schema.Path, string) {
	match := quotedLead.FindStringSubmatch(err.Error())
	if match == nil {
		return nil, err.Error()
	}
	path, _ := strconv.Unquote(match[1]) // upstream quoted it
	return verdict.Path(object, path), match[2]
}

// failedChoices gives one problem for each anyOf, oneOf and not that fails by
// itself, and not merely inside an alternative of another.
func (v *valueValidator) failedChoices(object schema.Object, all []error, plain []schema.Problem) []schema.Problem {
	faulty := cascade.PathSet{}
	for _, p := range plain {
		faulty.Add(p.Path)
	}
	// The remaining errors are those of each choice's closest alternative.
	closest := map[string]string{}
	for _, p := range inOrder(v.describeAll(object, all)) {
		for end := range len(p.Path) + 1 {
			if key := p.Path[:end].String(); closest[key] == "" && !faulty.Has(p.Path) {
				closest[key] = p.Message
			}
		}
	}
	var problems []schema.Problem
	for _, err := range all {
		match := choiceKeyword.FindStringSubmatch(err.Error())
		if match == nil {
			continue
		}
		at, text := leadingPath(object, err)
		value, _ := at.Find(object)
		for _, node := range schemasAt(v.root, at) {
			message := ""
			switch keyword := match[1]; {
			case keyword == "not" && node.Not != nil:
				message = excluded(node.Not, value)
			case keyword == "anyOf" && len(node.AnyOf) > 0:
				message = unmatched(node.AnyOf, "at least one", closest[at.String()])
			case keyword == "oneOf" && len(node.OneOf) > 0 && strings.HasSuffix(text, noneValid):
				message = unmatched(node.OneOf, "exactly one", closest[at.String()])
			case keyword == "oneOf" && len(node.OneOf) > 0:
				message = ambiguous(node.OneOf)
			}
			if message != "" && !faulty.Has(at) {
				problems = append(problems, ruleFailed(object, at, schema.Subject(at)+" "+message))
				break
			}
		}
	}
	return problems
}

func unmatched(alternatives []spec.Schema, quantity, closest string) string {
	if keys := wordEach(alternatives, requiredKeys); keys != "" {
		return fmt.Sprintf("must have %s of %s", quantity, keys)
	}
	if formats := wordEach(alternatives, soleFormat); formats != "" {
		return "must be " + formats
	}
	message := fmt.Sprintf("fits none of its %d allowed forms", len(alternatives))
	if closest != "" {
		message += "; for the closest: " + closest
	}
	return message
}

func ambiguous(alternatives []spec.Schema) string {
	if keys := wordEach(alternatives, requiredKeys); keys != "" {
		return "must have only one of " + keys
	}
	return fmt.Sprintf("fits several of its %d allowed forms, but must fit exactly one", len(alternatives))
}

func excluded(not *spec.Schema, value any) string {
	if keys := requiredKeys(not); keys != "" {
		return "must not have " + keys
	}
	if slices.Contains([]string{"object", "array"}, schema.TypeOf(value)) {
		return "has a form that its schema rules out with \"not\""
	}
	return "must not be " + schema.Quote(value)
}

// wordEach lists the alternatives, if each of them can be put in words.
func wordEach(alternatives []spec.Schema, word func(*spec.Schema) string) string {
	words := make([]string, len(alternatives))
	for i := range alternatives {
		if words[i] = word(&alternatives[i]); words[i] == "" {
			return ""
		}
	}
	return schema.Shorten(verdict.Either(words), 200)
}

// requiredKeys names the keys of a schema that asks for nothing else.
func requiredKeys(s *spec.Schema) string {
	rest := s.SchemaProps
	rest.Required, rest.Properties = nil, nil
	keys := make([]string, len(s.Required))
	for i, key := range s.Required {
		keys[i] = strconv.Quote(key)
	}
	for _, property := range s.Properties {
		if !isEmpty(property.SchemaProps) {
			return ""
		}
	}
	if !isEmpty(rest) {
		return ""
	}
	return strings.Join(keys, " together with ")
}

func soleFormat(s *spec.Schema) string {
	rest := s.SchemaProps
	if rest.Format = ""; s.Format == "" || !isEmpty(rest) {
		return ""
	}
	return formatInWords(s.Format)
}

func isEmpty(props spec.SchemaProps) bool { return reflect.ValueOf(props).IsZero() }
