package crd

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

var preserveUnknownFields = schema.Path{"spec", "preserveUnknownFields"}

// describeFault words one objection to a CRD, and moves it to the token at fault.
func describeFault(crd schema.Object, at schema.Path, err *field.Error) []schema.Problem {
	switch {
	case at.Equal(preserveUnknownFields):
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, at,
			"preserveUnknownFields cannot be true in apiextensions.k8s.io/v1; set it to false, and put x-kubernetes-preserve-unknown-fields: true in the schema where unknown fields must be kept")}
	case at.Equal(versionsPath):
		return []schema.Problem{versionsFault(crd, at, err)}
	case at.Equal(schema.Path{"metadata", "name"}) && strings.Contains(err.Detail, nameNeedsPlural):
		want := schema.Get[string](crd, "spec", "names", "plural") + "." + schema.Get[string](crd, "spec", "group")
		problem := schema.Errorf(schema.CodeInvalidValue, at, "the name must be the plural and the group: %q", want)
		problem.Suggestion = want
		return []schema.Problem{problem}
	case at.HasPrefix("spec", "conversion", "webhook") && len(at.Existing(crd)) == 2:
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, schema.Path{"spec", "conversion", "strategy"},
			"the strategy Webhook needs a webhook beside it, with clientConfig and conversionReviewVersions")}
	case err.Type == field.ErrorTypeRequired && err.Detail == "":
		// A Go value cannot tell a field that is left out from an empty one.
		return []schema.Problem{schema.MissingField(at)}
	case !inSchema(at):
		return []schema.Problem{verdict.Problem(crd, at, err)}
	}
	if problems := notAllowedAtRoot(crd, at, err); problems != nil {
		return problems
	}
	if at.Parent().Parent().Key() == "x-kubernetes-validations" && (at.Key() == "rule" || at.Key() == "messageExpression") && err.Type != field.ErrorTypeRequired {
		return []schema.Problem{expressionFault(at, schema.Get[string](crd, at...), err.Detail)}
	}
	problem := keywordFault(crd, at, err)
	problem.Code = schema.CodeInvalidSchema
	return []schema.Problem{problem}
}

// versionsFault blames the second of two versions that clash.
func versionsFault(crd schema.Object, at schema.Path, err *field.Error) schema.Problem {
	var names []string
	storage := ""
	for i, version := range schema.Get[[]any](crd, at...) {
		name := schema.Get[string](version, "name")
		if strings.Contains(err.Detail, versionRepeated) && slices.Contains(names, name) {
			return schema.Errorf(schema.CodeDuplicateValue, at.Child(i, "name"), "duplicate version %q", name)
		}
		names = append(names, name)
		if strings.Contains(err.Detail, storageVersion) && schema.Get[bool](version, "storage") {
			if storage != "" {
				return schema.Errorf(schema.CodeInvalidValue, at.Child(i, "storage"), "only one version can be the storage version, and %s already is", storage)
			}
			storage = name
		}
	}
	return schema.Errorf(schema.CodeInvalidValue, at, "versions %s", verdict.Tidy(err.Detail)).AtKey()
}

// notAllowedAtRoot finds the keywords that the server describes only by listing all others.
func notAllowedAtRoot(crd schema.Object, at schema.Path, err *field.Error) []schema.Problem {
	match := allowedAtRoot.FindStringSubmatch(err.Detail)
	if match == nil {
		return nil
	}
	var problems []schema.Problem
	for _, key := range schema.SortedKeys(schema.Get[schema.Object](crd, at...)) {
		if !slices.Contains(strings.Fields(match[1]), gotype.Members(schemaType)[key].Name) {
			problems = append(problems, schema.Errorf(schema.CodeInvalidSchema, at.Child(key),
				"%s is not allowed at the root of a schema that has the status subresource", key).AtKey())
		}
	}
	return problems
}

func keywordFault(crd schema.Object, at schema.Path, err *field.Error) schema.Problem {
	// "in body" marks a default that fails its own schema.
	if _, failure, ok := strings.Cut(err.Detail, inBody); ok {
		value, _ := at.Find(crd)
		if match := wantedType.FindStringSubmatch(failure); match != nil {
			want := strings.Split(match[1], ",")
			if slices.Contains(Keywords().Child("type").Enum, any(want[0])) {
				return schema.WrongType(at, value, want...)
			}
		}
		return invalid(crd, at, requirement(err.Detail))
	}
	if match := outOfRange.FindStringSubmatch(err.Detail); match != nil {
		return invalid(crd, at, rangeRequirement(match))
	}
	reworded := *err
	reworded.Detail = schemaRoot.ReplaceAllString(err.Detail, "")
	switch {
	case strings.HasSuffix(err.Detail, notStructural) && err.Type == field.ErrorTypeForbidden:
		reworded.Detail = "inside allOf, anyOf, oneOf and not, a schema may only add constraints"
	case at.Key() == "type" && strings.HasPrefix(err.Detail, typeMissing):
		return schema.Errorf(schema.CodeInvalidSchema, at, "%s needs a type, or x-kubernetes-preserve-unknown-fields: true to allow any", schema.Subject(at.Parent()))
	case err.Detail == at.Key()+keywordUnsupported:
		return schema.Errorf(schema.CodeInvalidSchema, at, "%s in a CRD", err.Detail).AtKey()
	case at.Key() == "metadata" && err.Type == field.ErrorTypeForbidden:
		return schema.Errorf(schema.CodeInvalidSchema, at, "the schema of metadata may only narrow name and generateName; leave out everything else, descriptions too").AtKey()
	case at.Key() == "uniqueItems":
		reworded.Detail = "use x-kubernetes-list-type: set"
	}
	return verdict.Problem(crd, at, &reworded)
}

// expressionFault words an objection to a CEL expression, on the token that the compiler names.
func expressionFault(at schema.Path, source, detail string) schema.Problem {
	fault := func(format string, args ...any) schema.Problem {
		return schema.Errorf(schema.CodeInvalidExpression, at, format, args...)
	}
	const advice = "set maxItems, maxProperties and maxLength on what it reads and on the lists around it, or simplify it"
	if strings.HasPrefix(detail, contributedToCost) {
		return fault("the rules of this schema together exceed the cost budget, and this is among the dearest; %s", advice)
	}
	if excess, _, ok := strings.Cut(detail, costAdvice); ok {
		return fault("%s; %s", excess, advice)
	}
	if problem, ok := verdict.CompileError(at, source, detail); ok {
		return problem
	}
	return fault("invalid %s: %s", at.Key(), verdict.Tidy(schemaRoot.ReplaceAllString(detail, "")))
}
