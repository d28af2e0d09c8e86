package gatekeeper

import (
	"slices"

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

// follow returns the uses in a chain and, if it could be followed to its end,
// the field that it arrives at.
func (c chain) follow(engine string, parameters *schema.Field) (uses []use, end *schema.Field) {
	way := parameterRoots[engine][c.Steps[0].Text]
	for i, name := range way {
		if i+1 == len(c.Steps) || c.Steps[i+1].Computed { // what holds the parameters is used whole
			return []use{{Token: c.Steps[i].Token, escapes: c.escapes}}, nil
		}
		if c.Steps[i+1].Text != name {
			return nil, nil
		}
	}
	uses, end = []use{{Token: c.Steps[len(way)].Token}}, parameters
	var at schema.Path
	for _, s := range c.Steps[len(way)+1:] {
		switch {
		case len(at) == maxNesting:
			uses[len(uses)-1].escapes = true
			return uses, nil
		case !s.Computed:
			at = at.Child(s.Text)
			uses = append(uses, use{Token: s.Token, field: at})
		case end.Is("array"):
			at = at.Child(0)
		case end != nil && end.Values != nil && len(end.Properties) == 0:
			at = at.Child("*")
		default:
			uses[len(uses)-1].escapes = true
			return uses, nil
		}
		end = end.Child(at[len(at)-1])
	}
	uses[len(uses)-1].escapes = c.escapes
	return uses, end
}

// visitUses calls visit with the uses in each chain of a template's code.
func visitUses(template schema.Object, parameters *schema.Field, visit func(block, []use)) {
	for _, b := range blocks(template) {
		for _, c := range b.chains() {
			uses, _ := c.follow(b.engine, parameters)
			visit(b, uses)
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

// complete offers the names that can follow the dot before the cursor.
func complete(template schema.Object, at schema.Path, offset int, _ schema.Resolver) []schema.Offer {
	code := blocks(template)
	i := slices.IndexFunc(code, func(b block) bool { return b.at.Equal(at) })
	if i < 0 {
		return nil
	}
	b := code[i]
	typed, ok := b.language().SelectionAt(b.text, offset, schema.SortedKeys(parameterRoots[b.engine])...)
	if !ok {
		return nil
	}
	parameters := parameterFields(template)
	_, parent := chain{Chain: typed.Chain}.follow(b.engine, parameters)
	if len(typed.Steps) == 1 {
		parent = variableFields(template, typed.Steps[0].Text, parameters)
	}
	return offers(parent, typed.Name, typed.Dot)
}

func offers(parent *schema.Field, word schema.Range, dot int) []schema.Offer {
	var found []schema.Offer
	for _, name := range parent.Names() {
		field := parent.Properties[name]
		offer := schema.Offer{Text: name, Replaces: word, Detail: field.TypeName()}
		if field != nil {
			offer.Doc = field.Description
		}
		if !(fieldchain.Token{Text: name}).IsName() {
			offer.Text, offer.Replaces.Start = `["`+name+`"]`, dot
		}
		found = append(found, offer)
	}
	return found
}

// variableFields describes what is directly below Rego's input and CEL's variables.
func variableFields(template schema.Object, variable string, parameters *schema.Field) *schema.Field {
	switch variable {
	case "input":
		return mapping("", properties{"parameters": parameters, "review": mapping("The admission request under review.", nil)})
	case "variables":
		names := properties{
			celschema.ParamsName: parameters,
			celschema.ObjectName: mapping("The object under review; on deletion, the old one.", nil),
		}
		cel, _ := sourceFor(template, celEngine)
		for _, declared := range schema.Get[[]any](cel.value, "variables") {
			if name := schema.Get[string](declared, "name"); name != "" {
				names[name] = &schema.Field{Description: schema.Get[string](declared, "expression")}
			}
		}
		return mapping("", names)
	}
	return nil
}
