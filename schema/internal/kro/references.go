package kro

import (
	"strings"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

func (s *system) references(template schema.Object, kinds schema.Resolver) []schema.Reference {
	g := s.read(template, kinds)
	var references []schema.Reference
	for _, s := range g.celStrings() {
		for _, body := range s.bodies {
			references = append(references, referencesOf(s.at, g.mentionsIn(s, body))...)
		}
	}
	g.eachField(g.member(g.instanceBinding(), "spec"), func(m binding) {
		references = append(references, g.markerReferences(m)...)
	})
	references = append(references, g.typeReferences()...)
	return append(references, g.columnReferences()...)
}

func referencesOf(at schema.Path, mentions []*mention) []schema.Reference {
	var references []schema.Reference
	for _, m := range mentions {
		if !m.kind.Empty() || m.target != nil {
			references = append(references, schema.Reference{
				Path: at, Within: m.Range, Kind: m.kind, Field: m.path, Target: m.target, Escapes: m.escapes,
			})
		}
	}
	return references
}

// eachField visits a field of the spec and all below it. A field of a custom
// type is visited once for each use of the type.
func (g *graph) eachField(m binding, visit func(binding)) {
	if m.declared == nil {
		return
	}
	visit(m)
	for m.field.Items != nil || m.field.Values != nil {
		if m = m.element(); m.field == nil {
			return
		}
	}
	for _, name := range m.field.Names() {
		child := binding{kind: m.kind, path: m.path.Child(name), field: m.field.Child(name), declared: g.simple.member(m.declared, name)}
		g.eachField(child, visit)
	}
}

// eachMarked visits the strings whose markers apply to a field or to its items.
func (g *graph) eachMarked(m binding, visit func(at schema.Path, text string, self binding)) {
	for _, at := range g.simple.aliases(m.declared) {
		text := schema.Get[string](g.template, at...)
		visit(at, text, m)
		typeText, _, _ := strings.Cut(text, "|")
		for range strings.Count(typeText, "]") { // one for each [] and map[string]
			m = m.element()
		}
	}
}

// markerReferences returns the fields that the markers of a field name.
func (g *graph) markerReferences(field binding) []schema.Reference {
	var references []schema.Reference
	g.eachMarked(field, func(at schema.Path, text string, self binding) {
		for _, m := range markersOf(text) {
			if m.value == nil {
				continue
			}
			value := fieldchain.Token{Range: *m.value, Text: text[m.value.Start:m.value.End]}
			switch m.name {
			case "validation":
				mentions, _ := g.follow(fieldchain.CEL.TokenizeRange(unescaped(text), value.Range), ruleScope(self), false)
				references = append(references, referencesOf(at, withoutSelf(mentions))...)
			case "listMapKey":
				references = append(references, referencesOf(at, []*mention{{Token: value, binding: g.member(self.element(), value.Text)}})...)
			case "default":
				if strings.Contains(value.Text, ":") && !self.field.Is("string") {
					references = append(references, wholeUse(at, value.Range, self))
				}
			}
		}
	})
	return references
}

// wholeUse says that the fields below a value are used in a way that cannot be rewritten.
func wholeUse(at schema.Path, within schema.Range, m binding) schema.Reference {
	return schema.Reference{Path: at, Within: within, Kind: m.kind, Field: m.path.Child("*"), Escapes: true}
}

func ruleScope(self binding) scope {
	self.target = nil
	return scope{"self": self, "oldSelf": self}
}

// withoutSelf drops self and oldSelf, which mean a field but are not its name.
func withoutSelf(mentions []*mention) []*mention {
	var kept []*mention
	for _, m := range mentions {
		if m.owner != nil || m.Text != "self" && m.Text != "oldSelf" {
			kept = append(kept, m)
		}
	}
	return kept
}

// unescaped undoes a marker's escaped quotes without moving anything.
func unescaped(text string) string { return strings.ReplaceAll(text, `\"`, ` "`) }

// typeReferences returns the uses of custom types.
func (g *graph) typeReferences() []schema.Reference {
	var references []schema.Reference
	for _, l := range g.simple.leaves() {
		if text, name := schema.Get[string](l.value), customType(l.value); name != "" {
			references = append(references, schema.Reference{Path: l.at, Within: typeRange(text, name), Target: typesPath.Child(name)})
		}
	}
	return references
}

// columnReferences returns the fields of the spec that printer columns show.
func (g *graph) columnReferences() []schema.Reference {
	var references []schema.Reference
	columns := schemaPath.Child("additionalPrinterColumns")
	for i := range schema.Get[[]any](g.template, columns...) {
		at := columns.Child(i, "jsonPath")
		text := schema.Get[string](g.template, at...)
		// ".spec.size" is a chain that lacks its variable, so "_" stands in for one.
		tokens := append(fieldchain.Tokens{{Text: "_"}}, fieldchain.CEL.Tokenize(text)...)
		mentions, _ := g.follow(tokens, scope{"_": g.instanceBinding()}, !strings.Contains(text, "@"))
		references = append(references, referencesOf(at, mentions[1:])...)
	}
	return references
}
