package celoffer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"

	"github.com/crd-ls/crd-ls/schema"
)

// functionName leaves out operators, and the helpers that macros expand to.
var functionName = regexp.MustCompile(`^[a-z]\w*(\.[a-z]\w*)?$`)

// callable returns the functions that people can call by name.
func (e *Environment) callable() map[string]*decls.FunctionDecl {
	functions := e.CEL.Functions()
	maps.DeleteFunc(functions, func(name string, f *decls.FunctionDecl) bool {
		return f.IsDeclarationDisabled() || !functionName.MatchString(name) || slices.Contains(e.Refused, name)
	})
	return functions
}

func (r *reader) isNamespace(name string) bool {
	for function := range r.functions {
		if namespace, _, qualified := strings.Cut(function, "."); qualified && namespace == name {
			return true
		}
	}
	return strings.HasPrefix(bind, name+".")
}

func (r *reader) globalOverloads(name string) []*decls.OverloadDecl {
	return slices.DeleteFunc(slices.Clone(r.functions[name].OverloadDecls()), (*decls.OverloadDecl).IsMemberFunction)
}

func (r *reader) methodOverloads(name string, receiver *schema.Field) []*decls.OverloadDecl {
	return slices.DeleteFunc(slices.Clone(r.functions[name].OverloadDecls()), func(o *decls.OverloadDecl) bool {
		return !o.IsMemberFunction() || !r.fits(receiver, o.ArgTypes()[0], typeArguments{})
	})
}

// result describes what a call gives, if all the overloads that it may mean agree.
func (r *reader) result(overloads []*decls.OverloadDecl, receiver *schema.Field) *schema.Field {
	if len(overloads) == 0 {
		return nil
	}
	first, arguments := overloads[0], typeArguments{}
	if slices.ContainsFunc(overloads, func(o *decls.OverloadDecl) bool { return !o.ResultType().IsEquivalentType(first.ResultType()) }) {
		return nil
	}
	if first.IsMemberFunction() {
		r.fits(receiver, first.ArgTypes()[0], arguments)
	}
	return describe(first.ResultType(), arguments)
}

// globalOffers returns the functions that are no methods and have a prefix, without it.
func (r *reader) globalOffers(prefix string) []schema.Offer {
	offers := slices.Concat(r.globalMacroOffers(), r.functionOffers(r.globalOverloads))
	offers = slices.DeleteFunc(offers, func(offer schema.Offer) bool { return !strings.HasPrefix(offer.Text, prefix) })
	for i := range offers {
		offers[i].Text = offers[i].Text[len(prefix):]
	}
	return offers
}

func (r *reader) methodOffers(receiver *schema.Field) []schema.Offer {
	return slices.Concat(r.macroOffers(receiver), r.functionOffers(func(name string) []*decls.OverloadDecl {
		return r.methodOverloads(name, receiver)
	}))
}

// functionOffers returns the functions of which some overload applies.
func (r *reader) functionOffers(overloads func(name string) []*decls.OverloadDecl) []schema.Offer {
	var offers []schema.Offer
	for _, name := range schema.SortedKeys(r.functions) {
		var signatures []string
		for _, o := range overloads(name) {
			if s := signature(name, o); !slices.Contains(signatures, s) {
				signatures = append(signatures, s)
			}
		}
		if len(signatures) == 0 {
			continue
		}
		doc := r.functions[name].Description()
		if len(signatures) > 1 {
			doc = strings.TrimSpace(doc + "\n\nAlso " + strings.Join(signatures[1:], "; ") + ".")
		}
		offers = append(offers, schema.Offer{Text: name, Detail: signatures[0], Doc: doc})
	}
	return offers
}

// signature spells an overload: string.split(string): list(string).
func signature(name string, o *decls.OverloadDecl) string {
	var parameters []string
	for _, t := range o.ArgTypes() {
		parameters = append(parameters, cel.FormatCELType(t))
	}
	if o.IsMemberFunction() {
		name, parameters = parameters[0]+"."+name, parameters[1:]
	}
	return name + "(" + strings.Join(parameters, ", ") + "): " + cel.FormatCELType(o.ResultType())
}
