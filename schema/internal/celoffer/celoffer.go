// Package celoffer completes CEL: variables, those of macros too, fields and functions.
//
// Invariants:
//   - Functions and macros are those of the environment that validates the string.
//   - It reads text that is half-typed, for which CEL's own parser gives nothing.
//   - A value's type is a [schema.Field], so that descriptions reach the offers. Nil is dyn.
package celoffer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// An Environment is all that one expression can use.
type Environment struct {
	// CEL gives the functions and macros. Its variables are not read.
	CEL       *cel.Env
	Variables map[string]Variable
	// Refused names the functions that are declared but may not be called.
	Refused []string
	// Escape spells a property as an identifier, if it can be. It is nil where objects
	// are plain JSON, whose odd keys are indexed and whose strings have no formats.
	Escape func(property string) (string, bool)
}

// A Variable is a name that is declared outside the expression.
type Variable struct {
	Field *schema.Field
	// Detail, if set, is shown in place of the type.
	Detail string
	// Hidden means that it cannot be used here, so it is understood but not offered.
	Hidden bool
}

// Complete offers what can stand at the cursor, in an expression that starts at an offset of text.
func (e *Environment) Complete(text string, start, cursor int) []schema.Offer {
	if start < 0 || start > cursor || cursor > len(text) {
		return nil
	}
	// With one more letter at the cursor, the last token is a name unless it is in a literal or a comment.
	r := e.newReader(text[:cursor]+"x", start)
	r.readAll()
	s := r.last
	if s.name.End != cursor+1 {
		return nil
	}
	var offers []schema.Offer
	switch {
	case s.variables != nil:
		offers = freely(append(variableOffers(s.variables), r.globalOffers("")...))
	case s.namespace != "":
		offers = r.globalOffers(s.namespace + ".")
	default:
		offers = r.memberOffers(s)
	}
	for i, offer := range offers {
		offers[i].Replaces = schema.Range{Start: s.name.Start, End: fieldchain.WordAt(text, cursor).End}
		if strings.HasPrefix(offer.Text, "[") {
			offers[i].Replaces.Start = s.dot
		}
	}
	return offers
}

// TypeOf describes the value of an expression, as far as that is plain to see.
func (e *Environment) TypeOf(expression string) *schema.Field {
	return e.newReader(expression, 0).expression(e.Variables)
}

func variableOffers(variables scope) []schema.Offer {
	var offers []schema.Offer
	for _, name := range schema.SortedKeys(variables) {
		if v := variables[name]; !v.Hidden {
			offer := fieldOffer(name, v.Field)
			offer.Detail = cmp.Or(v.Detail, offer.Detail)
			offers = append(offers, offer)
		}
	}
	return offers
}

// memberOffers returns the receiver's fields, and then its methods.
func (r *reader) memberOffers(s site) []schema.Offer {
	var offers []schema.Offer
	owner, _ := unwrap(s.receiver)
	for _, name := range owner.Names() {
		if spelt, ok := r.spell(name, s.optional); ok {
			offer := fieldOffer(spelt, owner.Properties[name])
			offer.Free = spelt == "__"+name+"__" // newer releases also take the bare word
			offers = append(offers, offer)
		}
	}
	if !s.optional {
		offers = append(offers, r.methodOffers(s.receiver)...)
	}
	if r.typeName(owner) == unknown || owner.Open || owner.Values != nil {
		return freely(offers) // any key may be meant
	}
	return offers
}

// keywords cannot follow a dot.
var keywords = []string{"true", "false", "null", "in"}

// spell returns what selects a property: an identifier, or an index in place of the dot.
func (r *reader) spell(property string, optional bool) (string, bool) {
	switch {
	case r.Escape != nil:
		return r.Escape(property)
	case fieldchain.Token{Text: property}.IsName() && !slices.Contains(keywords, property):
		return property, true
	case optional:
		return "[?" + strconv.Quote(property) + "]", true
	}
	return "[" + strconv.Quote(property) + "]", true
}

func fieldOffer(name string, f *schema.Field) schema.Offer {
	offer := schema.Offer{Text: name, Detail: f.TypeName()}
	if f != nil {
		offer.Doc = f.Description
	}
	return offer
}

func freely(offers []schema.Offer) []schema.Offer {
	for i := range offers {
		offers[i].Free = true
	}
	return offers
}
