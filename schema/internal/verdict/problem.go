package verdict

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
)

// Problems places each error by its own path.
func Problems(object schema.Object, errs field.ErrorList) []schema.Problem {
	var problems []schema.Problem
	for _, err := range errs {
		at := Path(object, err.Field)
		// Entries with the same bad value give equal errors: each stands for all.
		places := blamedEntries(object, at, err)
		for _, place := range places {
			problems = append(problems, describe(object, place, err))
		}
	}
	return schema.Distinct(problems)
}

// Problem words an error of the value at a path. When the error names one
// entry of a map or list there, such as a label, that entry is blamed.
func Problem(object schema.Object, at schema.Path, err *field.Error) schema.Problem {
	return describe(object, blamedEntries(object, at, err)[0], err)
}

func describe(object schema.Object, p place, err *field.Error) schema.Problem {
	at, subject, detail := p.path, schema.Subject(p.path), Tidy(err.Detail)
	if p.onKey {
		subject = schema.Subject(at.Parent()) + " key"
	}
	named := subject
	if value, ok := scalar(err.BadValue); ok {
		named += " " + schema.Quote(value)
	}
	written, exists := at.Find(object)
	problem, isExpression := policyExpression(at, written, err.BadValue, err.Detail)
	if isExpression {
		return problem
	}
	switch err.Type {
	case field.ErrorTypeRequired:
		problem = required(at, written, exists, detail)
	case field.ErrorTypeNotSupported:
		problem = unsupported(at, named, err)
	case field.ErrorTypeDuplicate:
		problem = schema.Errorf(schema.CodeDuplicateValue, at, "%s", join(duplicate(subject, err.BadValue), detail))
	case field.ErrorTypeForbidden:
		problem = schema.Errorf(schema.CodeForbiddenField, at, "%s", join(subject+" is not allowed", detail))
		problem.OnKey = at.Key() != ""
	case field.ErrorTypeNotFound:
		problem = schema.Errorf(schema.CodeInvalidValue, at, "%s", join(named+" refers to nothing", detail))
	case field.ErrorTypeTooLong, field.ErrorTypeTooShort, field.ErrorTypeTooMany, field.ErrorTypeTooFew:
		problem = schema.Errorf(schema.CodeInvalidValue, at, "%s", join(subject+" "+sizeFaults[err.Type], detail))
	case field.ErrorTypeTypeInvalid:
		problem = schema.Errorf(schema.CodeWrongType, at, "%s", join(subject+" has the wrong type", detail))
	default:
		problem = schema.Errorf(schema.CodeInvalidValue, at, "%s", join("invalid "+strings.TrimPrefix(named, "the "), detail))
	}
	problem.OnKey = problem.OnKey || p.onKey
	return problem
}

var sizeFaults = map[field.ErrorType]string{
	field.ErrorTypeTooLong:  "is too long",
	field.ErrorTypeTooShort: "is too short",
	field.ErrorTypeTooMany:  "has too many entries",
	field.ErrorTypeTooFew:   "has too few entries",
}

func required(at schema.Path, written any, exists bool, detail string) schema.Problem {
	problem := schema.MissingField(at)
	switch {
	case exists && (written == nil || written == ""):
		problem = schema.Errorf(schema.CodeInvalidValue, at, "%s must not be empty", schema.Subject(at))
	case exists || at.Key() == "":
		problem = schema.Errorf(schema.CodeInvalidValue, at, "%s is incomplete", schema.Subject(at))
	}
	problem.Message = join(problem.Message, detail)
	return problem
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Listed returns the strings that the server quotes in a list.
func Listed(list string) []string {
	values := quoted.FindAllString(list, -1)
	for i, s := range values {
		values[i], _ = strconv.Unquote(s) // the server quoted it
	}
	return values
}

// Allow returns a problem with the strings that would be right.
func Allow(problem schema.Problem, values []string) schema.Problem {
	problem.Allowed = make([]any, len(values))
	for i, value := range values {
		problem.Allowed[i] = value
	}
	return problem
}

func unsupported(at schema.Path, named string, err *field.Error) schema.Problem {
	problem := schema.Errorf(schema.CodeInvalidValue, at, "unsupported %s", named)
	list, ok := strings.CutPrefix(err.Detail, supportedValues)
	if !ok {
		problem.Message = join(problem.Message, Tidy(err.Detail))
		return problem
	}
	spelt, allowed := quoted.FindAllString(list, -1), Listed(list)
	problem = Allow(problem, allowed)
	value, _ := scalar(err.BadValue)
	if written, ok := value.(string); ok {
		if problem = problem.Suggest(written, allowed); problem.Suggestion != "" {
			return problem
		}
	}
	const shown = 10
	if len(spelt) > shown {
		spelt = append(spelt[:shown-1], fmt.Sprintf("one of %d more", len(spelt)-shown+1))
	}
	problem.Message += "; use " + Either(spelt)
	return problem
}

func duplicate(subject string, bad any) string {
	if value, ok := scalar(bad); ok {
		return fmt.Sprintf("duplicate %s %s", subject, schema.Quote(value))
	}
	if keys, ok := bad.(map[string]any); ok && len(keys) > 0 {
		var pairs []string
		for _, key := range schema.SortedKeys(keys) {
			pairs = append(pairs, key+" "+schema.Quote(keys[key]))
		}
		return fmt.Sprintf("%s is a duplicate: an earlier item also has %s", subject, strings.Join(pairs, " and "))
	}
	return subject + " is a duplicate"
}

// scalar returns a bad value as a decoded scalar. Anything else would print as a dump.
func scalar(bad any) (any, bool) {
	switch v := reflect.Indirect(reflect.ValueOf(bad)); {
	case !v.IsValid():
		return nil, false
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.Kind() == reflect.Bool:
		return v.Bool(), true
	case v.CanInt():
		return v.Int(), true
	case v.CanUint():
		return int64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	}
	return nil, false
}
