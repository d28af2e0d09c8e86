package diagnose

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// checkIdentity returns kubectl's objections to a value that does not say what it is.
func checkIdentity(value any) []schema.Problem {
	object, ok := value.(schema.Object)
	if !ok {
		problem := schema.Errorf(schema.CodeInvalidDocument, nil, "a document must be a mapping with apiVersion and kind")
		if _, isList := value.([]any); isList {
			problem.Message += `; separate several objects with ---, or put them under "items" of a v1 List`
		}
		return []schema.Problem{problem}
	}
	var problems []schema.Problem
	for _, key := range []string{"apiVersion", "kind"} {
		at := schema.Path{key}
		switch name, isString := object[key].(string); {
		case object[key] != nil && !isString:
			problems = append(problems, schema.WrongType(at, object[key], "string"))
		case name == "":
			problems = append(problems, missingIdentity(object, key))
		case key == "apiVersion" && (strings.Count(name, "/") > 1 || strings.HasSuffix(name, "/")):
			problems = append(problems, schema.Errorf(schema.CodeInvalidValue, at, "apiVersion must be GROUP/VERSION or v1, not %s", schema.Quote(name)))
		}
	}
	return problems
}

func missingIdentity(object schema.Object, key string) schema.Problem {
	for _, written := range schema.SortedKeys(object) {
		problem := schema.Errorf(schema.CodeUnknownField, schema.Path{written}, "unknown field %s", schema.Quote(written))
		if problem = problem.AtKey().Suggest(written, []string{key}); problem.Suggestion != "" {
			return problem
		}
	}
	return schema.MissingField(schema.Path{key})
}
