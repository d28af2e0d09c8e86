package gatekeeper

import (
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// parameterRoots has, for each engine, the ways from a variable to the parameters.
var parameterRoots = map[string]map[string][]string{
	regoEngine: {"input": {"parameters"}},
	celEngine:  {"variables": {celschema.ParamsName}, "params": {"spec", "parameters"}},
}

// parameterFields describes the declared parameters. It is nil if the schema cannot be read.
func parameterFields(template schema.Object) *schema.Field {
	var openAPI apiextensionsv1.JSONSchemaProps
	if decode(schema.Get[any](template, openAPIPath...), &openAPI) != nil {
		return nil
	}
	return schema.FieldOf(&openAPI)
}

// A use is a name in code that means the parameters or a field in them.
type use struct {
	fieldchain.Token
	// field is the path below the parameters.
	field   schema.Path
	escapes bool
}

// follow returns the uses in a chain.
func (c chain) follow(engine string, parameters *schema.Field) []use {
	way := parameterRoots[engine][c.Steps[0].Text]
	for i, name := range way {
		if i+1 == len(c.Steps) || c.Steps[i+1].Computed { // what holds the parameters is used whole
			return []use{{Token: c.Steps[i].Token, escapes: c.escapes}}
		}
		if c.Steps[i+1].Text != name {
			return nil
		}
	}
	uses, end := []use{{Token: c.Steps[len(way)].Token}}, parameters
	var at schema.Path
	for _, s := range c.Steps[len(way)+1:] {
		switch {
		case len(at) == maxNesting:
			uses[len(uses)-1].escapes = true
			return uses
		case !s.Computed:
			at = at.Child(s.Text)
			uses = append(uses, use{Token: s.Token, field: at})
		case end.Is("array"):
			at = at.Child(0)
		case end != nil && end.Values != nil && len(end.Properties) == 0:
			at = at.Child("*")
		default:
			uses[len(uses)-1].escapes = true
			return uses
		}
		end = end.Child(at[len(at)-1])
	}
	uses[len(uses)-1].escapes = c.escapes
	return uses
}

// visitUses calls visit with the uses in each chain of a template's code.
func visitUses(template schema.Object, parameters *schema.Field, visit func(block, []use)) {
	for _, b := range blocks(template) {
		for _, c := range b.chains() {
			visit(b, c.follow(b.engine, parameters))
		}
	}
}

func references(template schema.Object, _ schema.Resolver) []schema.Reference {
	var found []schema.Reference
	kind := constraintKind(template)
	visitUses(template, parameterFields(template), func(b block, uses []use) {
		for _, u := range uses {
			found = append(found, schema.Reference{
				Path: b.at, Within: u.Range, Kind: kind, Field: parametersPath.Child(u.field...), Escapes: u.escapes,
			})
		}
	})
	return found
}

// undeclaredParameters warns about reading a parameter that the schema lacks.
// A legacy schema lets any through, so there only a list of others tells of a slip.
func undeclaredParameters(template schema.Object) []schema.Problem {
	var problems []schema.Problem
	parameters, legacy := parameterFields(template), isLegacy(template)
	if schema.Get[any](template, openAPIPath...) == nil && !legacy {
		parameters = &schema.Field{Types: []string{"object"}}
	}
	visitUses(template, parameters, func(b block, uses []use) {
		for _, u := range uses {
			parent := parameters.At(u.field.Parent())
			if len(u.field) == 0 || parent == nil || parent.Open || parent.Child(u.Text) != nil {
				continue
			}
			if len(parent.Properties) > 0 || parent.Is("object") && !legacy {
				problem := schema.Warningf(schema.CodeUnresolvedReference, b.at, "the schema declares no parameter %s", schema.Quote(u.Text))
				problems = append(problems, problem.In(u.Start, u.End).Suggest(u.Text, parent.Names()))
			}
		}
	})
	return problems
}
