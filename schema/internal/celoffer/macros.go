package celoffer

import (
	"slices"

	"github.com/google/cel-go/cel"

	"github.com/crd-ls/crd-ls/schema"
)

// A macro is a method that declares variables. An environment names its macros, but has no types for them.
type macro struct {
	// receivers are the types that it is a method of.
	receivers []string
	// variables is the most that it can declare.
	variables int
	// result is its value, given that of its last variable and of its last argument.
	result    func(item, last *schema.Field) *schema.Field
	arguments string
}

var collections = []string{listType, mapType}

var macros = map[string]macro{
	"all":               {collections, 2, givesBoolean, "(item, condition)"},
	"exists":            {collections, 2, givesBoolean, "(item, condition)"},
	"exists_one":        {collections, 2, givesBoolean, "(item, condition)"},
	"existsOne":         {collections, 2, givesBoolean, "(key, value, condition)"},
	"filter":            {collections, 1, givesItems, "(item, condition)"},
	"map":               {collections, 1, givesList, "(item, result)"},
	"sortBy":            {[]string{listType}, 1, givesItems, "(item, key)"},
	"transformList":     {collections, 2, givesList, "(key, value, result)"},
	"transformMap":      {collections, 2, givesMap, "(key, value, result)"},
	"transformMapEntry": {collections, 2, givesLast, "(key, value, entries)"},
	"optMap":            {[]string{optionalType}, 1, givesOptional, "(value, result)"},
	"optFlatMap":        {[]string{optionalType}, 1, givesLast, "(value, optional)"},
}

func givesBoolean(_, _ *schema.Field) *schema.Field     { return primitive("boolean") }
func givesItems(item, _ *schema.Field) *schema.Field    { return listOf(item) }
func givesList(_, last *schema.Field) *schema.Field     { return listOf(last) }
func givesMap(_, last *schema.Field) *schema.Field      { return mapOf(last) }
func givesOptional(_, last *schema.Field) *schema.Field { return Optional(last) }
func givesLast(_, last *schema.Field) *schema.Field     { return last }

const bind = "cel.bind"

func (e *Environment) hasMacro(name string) bool {
	return slices.ContainsFunc(e.CEL.Macros(), func(m cel.Macro) bool { return m.Function() == name })
}

func (e *Environment) macroOffers(receiver *schema.Field) []schema.Offer {
	var offers []schema.Offer
	typ := e.typeName(receiver)
	for _, name := range schema.SortedKeys(macros) {
		if m := macros[name]; e.hasMacro(name) && (typ == unknown || slices.Contains(m.receivers, typ)) {
			offers = append(offers, schema.Offer{Text: name, Detail: name + m.arguments})
		}
	}
	return offers
}

func (e *Environment) globalMacroOffers() []schema.Offer {
	var offers []schema.Offer
	if e.hasMacro("has") {
		offers = append(offers, schema.Offer{Text: "has", Detail: "has(object.field)", Doc: "Whether a field is set."})
	}
	if e.hasMacro("bind") {
		offers = append(offers, schema.Offer{Text: bind, Detail: bind + "(name, value, result)", Doc: "Names a value for use in the result."})
	}
	return offers
}
