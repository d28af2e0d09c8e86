package kro

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

func (s *system) complete(template schema.Object, at schema.Path, offset int, kinds schema.Resolver) []schema.Offer {
	text := schema.Get[string](template, at...)
	offset = min(max(offset, 0), len(text))
	if at.HasPrefix(specPath.Child(schema.Any)...) || at.HasPrefix(typesPath.Child(schema.Any)...) {
		return s.read(template, kinds).completeField(at, text, offset)
	}
	open := scan(text[:offset]).unclosed
	if open == none {
		return nil
	}
	g := s.read(template, kinds)
	celString, ok := g.celStringAt(at)
	if !ok {
		return nil
	}
	typed := schema.Range{Start: open + len(opening), End: offset}
	return g.completeChain(text, typed, g.scopeOf(celString.resource), func(name string) bool {
		return g.declares(celString, name) && celString.forbids(name) != ""
	})
}

// completeChain offers what can stand at the end of the typed part of an expression.
func (g *graph) completeChain(text string, typed schema.Range, variables scope, hidden func(string) bool) []schema.Offer {
	// With one more letter at the cursor, the last token is a name unless it is in a literal or a comment.
	tokens := fieldchain.CEL.TokenizeRange(text[:typed.End]+"x", schema.Range{Start: typed.Start, End: typed.End + 1})
	mentions, _ := g.follow(tokens, variables, false)
	if len(mentions) == 0 || mentions[len(mentions)-1].End != typed.End+1 {
		return nil
	}
	m := mentions[len(mentions)-1]
	replaces := schema.Range{Start: m.Start, End: fieldchain.WordAt(text, typed.End).End}
	var offers []schema.Offer
	if m.owner != nil {
		for _, name := range selectable(m.owner.field) {
			offers = append(offers, offerOf(name, g.member(*m.owner, name), replaces))
		}
		return offers
	}
	for _, name := range schema.SortedKeys(m.scope) {
		if !hidden(name) {
			offers = append(offers, offerOf(name, m.scope[name], replaces))
		}
	}
	return offers
}

func offerOf(name string, m binding, replaces schema.Range) schema.Offer {
	offer := schema.Offer{Text: name, Replaces: replaces, Detail: m.field.TypeName()}
	if m.field != nil {
		offer.Doc = m.field.Description
	}
	if len(m.path) == 0 && m.kind.Kind != "" {
		offer.Detail = m.kind.Kind
	}
	if m.collection {
		offer.Detail = "[]" + offer.Detail
	}
	return offer
}

// completeField completes a SimpleSchema string: its type, a marker's name, or a marker's value.
func (g *graph) completeField(at schema.Path, text string, offset int) []schema.Offer {
	word := fieldchain.WordAt(text, offset)
	if !strings.Contains(text[:offset], "|") {
		return g.completeType(at, strings.TrimSpace(text[:word.Start]), word)
	}
	markers := markersOf(text)
	i := slices.IndexFunc(markers, func(m marker) bool { return m.Start+len(m.name) < offset && offset <= m.End })
	if i < 0 {
		return g.completeMarker(text, markers, word)
	}
	m := markers[i]
	if offset < m.value.Start || offset > m.value.End {
		return nil
	}
	self := g.selfAt(at, text)
	var values []string
	switch m.name {
	case "validation":
		return g.completeChain(unescaped(text), schema.Range{Start: m.value.Start, End: offset}, ruleScope(self), func(string) bool { return false })
	case "listMapKey":
		values = self.element().field.Names()
	case "default":
		values = defaultsFor(text, markers)
	default:
		values = markerDocs[m.name].values
	}
	var offers []schema.Offer
	for _, value := range values {
		offers = append(offers, schema.Offer{Text: value, Replaces: *m.value})
	}
	return offers
}

func (g *graph) completeType(at schema.Path, before string, word schema.Range) []schema.Offer {
	if before != "" && !strings.HasSuffix(before, "]") {
		return nil
	}
	var offers []schema.Offer
	for _, name := range slices.Concat(basicTypes, []string{"[]string", "map[string]string"}) {
		offers = append(offers, schema.Offer{Text: name, Replaces: word, Detail: "type", Doc: typeDocs[name]})
	}
	for _, name := range schema.SortedKeys(g.simple.types) {
		if name != (leaf{at: at}).owner() {
			offers = append(offers, schema.Offer{Text: name, Replaces: word, Detail: "custom type"})
		}
	}
	return offers
}

func (g *graph) completeMarker(text string, written []marker, word schema.Range) []schema.Offer {
	if strings.HasPrefix(text[word.End:], "=") {
		word.End++
	}
	typeText, _, _ := strings.Cut(text, "|")
	var typ string
	if types, known := g.simple.outlineOf(customType(typeText)); known {
		if holder, err := convert(schema.Object{"probe": typeText}, types); err == nil {
			typ = holder.Properties["probe"].Type
		}
	}
	var offers []schema.Offer
	for _, name := range markerNames() {
		doc := markerDocs[name]
		present := slices.ContainsFunc(written, func(m marker) bool { return m.name == name && m.Start != word.Start })
		if (!present || doc.repeats) && (typ == "" || doc.types == nil || slices.Contains(doc.types, typ)) {
			offers = append(offers, schema.Offer{Text: name + "=", Replaces: word, Detail: "marker", Doc: doc.text})
		}
	}
	return offers
}

// defaultsFor returns the values that a field can have, if they are few.
func defaultsFor(text string, markers []marker) []string {
	if strings.HasPrefix(text, "boolean") {
		return booleans
	}
	for _, m := range markers {
		if m.name == "enum" && m.value != nil {
			values := strings.Split(text[m.value.Start:m.value.End], ",")
			for i := range values {
				values[i] = strings.TrimSpace(values[i])
			}
			return values
		}
	}
	return nil
}

// selfAt returns the value that the markers in a SimpleSchema string apply to.
func (g *graph) selfAt(at schema.Path, text string) binding {
	typeText, _, _ := strings.Cut(text, "|")
	// The template as a whole may not use the string's type, or not get as far.
	probe := readSimpleSchema(schema.Object{"spec": schema.Object{"schema": schema.Object{
		"spec": schema.Object{"probe": typeText}, "types": g.simple.types,
	}}})
	return binding{kind: g.gvk, path: at, field: schema.FieldOf(probe.openAPI).Child("probe")}
}
