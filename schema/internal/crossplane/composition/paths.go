package composition

import (
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/crd-ls/crd-ls/schema"
)

// pathProblems reports each field path that is malformed or in no schema, once.
func pathProblems(composition schema.Object, uses []pathUse, kinds schema.Resolver) []schema.Problem {
	var problems []schema.Problem
	for _, s := range uses {
		reported := len(problems) > 0 && problems[len(problems)-1].Path.Equal(s.at)
		if reported || s.text == "" {
			continue
		}
		if _, err := fieldpath.Parse(s.text); err != nil {
			problems = append(problems, schema.Warningf(schema.CodeInvalidExpression, s.at,
				"malformed field path: %v; write it like spec.ports[0].name or metadata.labels[a.b/c]", err))
		} else if subjects, all := s.subjects(composition, kinds); all {
			problems = append(problems, s.inNoSchema(subjects)...)
		}
	}
	return problems
}

// inNoSchema blames the segment at which the path ends in the kind that it gets furthest in.
func (s pathUse) inNoSchema(subjects []*schema.Kind) []schema.Problem {
	segments := split(s.text)
	var problems []schema.Problem
	furthest := -1
	for _, kind := range subjects {
		i, parent := deadEnd(kind.Fields(), segments)
		if i < 0 {
			return nil
		}
		if i > furthest {
			furthest, problems = i, []schema.Problem{s.missing(kind, parent, segments[:i+1])}
		}
	}
	return problems
}

// missing is the problem of the last segment, which parent lacks.
func (s pathUse) missing(kind *schema.Kind, parent *schema.Field, segments []segment) schema.Problem {
	var path schema.Path
	for _, segment := range segments {
		path = append(path, segment.step)
	}
	message := fmt.Sprintf("%s has no field %s, %s", kind.Kind, schema.Shorten(path.String(), 120), s.consequence())
	switch subject := schema.Subject(path.Parent()); {
	case parent.Is("array"):
		message += fmt.Sprintf("; %s is a list, so give an index such as %[1]s[0]", subject)
	case !parent.Is("object"):
		message += fmt.Sprintf("; %s is of type %s", subject, parent.TypeName())
	}
	last := segments[len(segments)-1]
	return schema.Warningf(schema.CodeUnresolvedReference, s.at, "%s", message).
		In(last.Start, last.End).Suggest(path.Key(), parent.Names())
}

func (s pathUse) consequence() string {
	switch {
	case s.implied:
		return "where a patch without toFieldPath writes"
	case s.writes:
		return "so the value is not stored"
	}
	return "so there is never a value to read"
}
