package kro

import (
	"slices"

	krocel "github.com/kubernetes-sigs/kro/pkg/cel"
	"github.com/kubernetes-sigs/kro/pkg/graph/parser"
	kroschema "github.com/kubernetes-sigs/kro/pkg/graph/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
)

// checkLiterals finds the unknown fields and wrong types of a template. kro checks nothing else of them.
func (c *checker) checkLiterals(r *resource) {
	if r.external || r.definesCRD() {
		return
	}
	unknown := func(at schema.Path) schema.Problem { return schema.UnknownField(r.fields(), r.manifest, at) }
	c.report(cascade.DropBelow(schema.Below(r.body, c.shapeFaults(r.manifest, r.openAPI, nil, unknown)), c.problems)...)
}

func (c *checker) selectorShapeFaults(r *resource) []schema.Problem {
	unknown := func(at schema.Path) schema.Problem {
		return schema.Errorf(schema.CodeUnknownField, at, "unknown field %s; a selector has matchLabels, and matchExpressions with key, operator and values", schema.Quote(at.Key())).AtKey()
	}
	return c.shapeFaults(schema.Get[any](r.manifest, selectorPath...), &kroschema.LabelSelectorSchema, selectorPath, unknown)
}

// shapeFaults asks kro's parser about one value at a time.
func (c *checker) shapeFaults(value any, s *spec.Schema, at schema.Path, unknown func(schema.Path) schema.Problem) []schema.Problem {
	holder := new(spec.Schema).Typed("object", "").SetProperty("value", *s)
	if _, err := parser.New(kroschema.NewCache()).ParseResource(schema.Object{"value": emptied(value)}, holder); err != nil {
		return []schema.Problem{typeProblem(value, s, at)}
	}
	if open, _ := s.Extensions.GetBool(krocel.XKubernetesPreserveUnknownFields); open {
		return nil
	}
	var problems []schema.Problem
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			problems = append(problems, c.shapeFaults(item, s.Items.Schema, at.Child(i), unknown)...)
		}
	case schema.Object:
		for _, key := range schema.SortedKeys(value) {
			if child := c.fieldSchema(s, key); child != nil {
				problems = append(problems, c.shapeFaults(value[key], child, at.Child(key), unknown)...)
			} else {
				problems = append(problems, unknown(at.Child(key)))
			}
		}
	}
	return problems
}

func (c *checker) fieldSchema(s *spec.Schema, key string) *spec.Schema {
	if property := c.lookup.LookupField(s, key); property != nil {
		return property
	}
	return c.lookup.LookupAdditionalProperties(s)
}

// emptied returns a value of the same sort, with nothing in it that could be wrong.
func emptied(value any) any {
	switch value := value.(type) {
	case schema.Object:
		return schema.Object{}
	case []any:
		return []any{}
	case string:
		if s := scan(value); s.standalone() || s.nested != none {
			return "${value}"
		}
		return ""
	}
	return value
}

func typeProblem(value any, s *spec.Schema, at schema.Path) schema.Problem {
	types := slices.Clone(s.Type)
	for _, choice := range slices.Concat(s.OneOf, s.AnyOf) {
		types = append(types, choice.Type...)
	}
	if len(types) == 0 || slices.Contains(types, schema.TypeOf(value)) {
		return invalid(at, "kro cannot set %s, since its schema gives it no type that kro understands", schema.Subject(at))
	}
	p := schema.WrongType(at, value, types...)
	text, _ := value.(string)
	if written := scan(text); len(written.bodies) > 0 {
		p.Message += "; any text around ${…}, even a final newline, makes a string"
	} else if written.unclosed != none {
		p.Message += `; the "${" is never closed`
	}
	return p
}
