package kro

import (
	"slices"
	"strings"

	krocel "github.com/kubernetes-sigs/kro/pkg/cel"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/celoffer"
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
	return g.environmentOf(celString).Complete(text, open+len(opening), offset)
}

func (g *graph) environmentOf(s celString) *celoffer.Environment {
	env, err := krocel.DefaultEnvironment()
	if err != nil {
		panic(err) // it has no input
	}
	variables := map[string]celoffer.Variable{}
	for name, m := range g.scopeOf(s.resource) {
		v := celoffer.Variable{Field: m.field}
		if name == runtimeVariable {
			v = celoffer.Declared(env, name)
		}
		if len(m.path) == 0 && m.kind.Kind != "" {
			if v.Detail = m.kind.Kind; m.collection {
				v.Detail = "[]" + v.Detail
			}
		}
		v.Hidden = s.forbids(name) != ""
		variables[name] = v
	}
	// omit needs a feature gate that is off by default.
	return &celoffer.Environment{CEL: env, Variables: variables, Escape: escape, Refused: []string{"omit"}}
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
		return celoffer.Rule(self.field, self.field).Complete(unescaped(text), m.value.Start, offset)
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
