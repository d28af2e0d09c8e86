package kro

import (
	"cmp"
	"slices"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
)

// A mention is one name in a chain such as schema.spec.ports[0].name.
type mention struct {
	fieldchain.Token
	binding
	// owner is what the name is a field of. It is nil for a variable.
	owner *binding
	// escapes means that an object or a list is used whole.
	escapes bool
}

// A chainValue is what a chain gives, and the last name that led to it.
type chainValue struct {
	binding
	last *mention
}

// follow returns the names among the tokens. If they are one chain, it also
// returns its binding; iterated says that a variable will stand for its items,
// so that it does not escape.
func (g *graph) follow(tokens fieldchain.Tokens, variables scope, iterated bool) (mentions []*mention, result binding) {
	chains, whole := fieldchain.CEL.AllChains(tokens)
	values := map[*fieldchain.Chain]chainValue{}
	named := func(m mention) chainValue {
		mentions = append(mentions, &m)
		return chainValue{m.binding, &m}
	}
	for _, c := range chains {
		value := chainValue{binding: variables[c.Steps[0].Text]}
		if c.Origin != nil {
			value = values[c.Origin.Chain].part(c.Origin.Part)
		}
		if !c.Steps[0].Computed {
			value = named(mention{Token: c.Steps[0].Token, binding: value.binding})
		}
		for _, step := range c.Steps[1:] {
			if step.Bracketed {
				value.binding = value.element()
			} else {
				value = named(mention{Token: step.Token, binding: g.member(value.binding, step.Text), owner: new(value.binding)})
			}
		}
		isCompound := value.field.Is("object") || value.field.Is("array")
		if c.Escapes && isCompound && value.last != nil && (c != whole || !iterated) {
			value.last.escapes = true
		}
		values[c] = value
	}
	slices.SortFunc(mentions, func(a, b *mention) int { return cmp.Compare(a.Start, b.Start) })
	return mentions, values[whole].binding
}

func (v chainValue) part(part fieldchain.Part) chainValue {
	switch {
	case part == fieldchain.Itself, part == fieldchain.ItemsOrKeys && v.field.Is("array"):
		return v
	case part == fieldchain.Element || v.field.Is("array"):
		return chainValue{binding: v.element()}
	}
	return chainValue{}
}
