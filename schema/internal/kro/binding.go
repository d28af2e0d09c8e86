package kro

import (
	"maps"
	"slices"
	"strings"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// A binding is what a name in an expression stands for. The zero binding is "not known".
type binding struct {
	// kind and path say which field of which kind it is; field describes that.
	kind  schema.GVK
	path  schema.Path
	field *schema.Field
	// collection means a list of objects of the kind.
	collection bool
	// declared is its place in the graph's SimpleSchema, if it has one.
	declared schema.Path
	// target is where the graph declares the name.
	target schema.Path
}

// A scope gives the binding of each variable.
type scope map[string]binding

func (m binding) String() string {
	if m.declared != nil {
		return append(schema.Path{schemaVariable}, m.path...).String()
	}
	return append(schema.Path{m.kind.Kind}, m.path...).String()
}

func (g *graph) member(m binding, written string) binding {
	if m.kind.Empty() || m.collection {
		return binding{}
	}
	name := written
	if unescaped, ok := apiservercel.Unescape(written); ok && (m.field == nil || m.field.Values == nil) {
		name = unescaped
	}
	child := binding{kind: m.kind, path: m.path.Child(name), field: m.field.Child(name)}
	switch {
	case m.declared == nil || child.field == nil:
	case m.field.Properties[name] == nil: // an entry of a map
		child.declared = m.declared
	case len(m.path) > 0 || name == "spec":
		child.declared = g.simple.member(m.declared, name)
		child.target = child.declared
	}
	return child
}

// element is an item of a list, or a value of a map.
func (m binding) element() binding {
	switch m.target = nil; {
	case m.collection:
		m.field, m.collection = m.field.Items, false
	case m.field.Is("array"):
		m.path, m.field = m.path.Child(0), m.field.Items
	case m.field != nil && m.field.Values != nil:
		m.path, m.field = m.path.Child("*"), m.field.Values
	default:
		return binding{}
	}
	return m
}

// selectable returns the names of a field's properties as CEL spells them.
func selectable(f *schema.Field) []string {
	var names []string
	for _, name := range f.Names() {
		if escaped, ok := escape(name); ok {
			names = append(names, escaped)
		}
	}
	return names
}

// escape spells a property as CEL does in a CRD, but kro takes a reserved word as it is.
func escape(property string) (string, bool) {
	escaped, ok := apiservercel.Escape(property)
	if escaped == "__"+property+"__" {
		return property, ok
	}
	return escaped, ok
}

func (g *graph) describeInstance() *schema.Field {
	stored := g.stored.Fields()
	metadata := stored.Child("metadata")
	if metadata != nil && g.clusterScoped() {
		metadata = new(*metadata)
		metadata.Properties = maps.Clone(metadata.Properties)
		delete(metadata.Properties, "namespace")
	}
	return &schema.Field{
		Types:       []string{"object"},
		Description: "The instance that the resources are made for.",
		Properties: map[string]*schema.Field{
			"apiVersion": {Types: []string{"string"}}, "kind": {Types: []string{"string"}},
			"metadata": metadata, "spec": schema.FieldOf(g.simple.openAPI),
		},
	}
}

func (g *graph) instanceBinding() binding {
	return binding{kind: g.gvk, field: g.instance(), declared: schemaPath, target: schemaPath}
}

func (r *resource) binding() binding {
	m := binding{kind: r.gvk, field: r.fields(), collection: r.collection, target: r.at.Child("id")}
	if strings.Contains(m.kind.Kind, opening) {
		m.kind = schema.GVK{}
	}
	if r.collection {
		m.field = &schema.Field{Types: []string{"array"}, Items: m.field}
	}
	return m
}

// scopeOf returns the variables around a resource, or around the status if it
// is nil. It includes those that some of its strings may not use.
func (g *graph) scopeOf(r *resource) scope {
	if variables := g.scopes[r]; variables != nil {
		return variables
	}
	variables := scope{}
	for id, other := range g.byID {
		variables[id] = other.binding()
	}
	variables[schemaVariable] = g.instanceBinding()
	variables[runtimeVariable] = binding{}
	if r != nil && len(r.iterators) > 0 {
		outer := maps.Clone(variables)
		for _, it := range r.iterators {
			var item binding
			if s := scan(schema.Get[string](g.template, it.at...)); s.standalone() {
				_, list := g.follow(fieldchain.CEL.TokenizeRange(s.text, s.bodies[0]), outer, true)
				item = list.element()
			}
			item.target = it.at
			variables[it.name] = item
		}
		each := r.binding().element()
		each.target = r.at.Child("id")
		variables[eachVariable] = each
	}
	g.scopes[r] = variables
	return variables
}

// visible returns the variables that a string may use.
func (g *graph) visible(s celString) []string {
	return slices.DeleteFunc(schema.SortedKeys(g.scopeOf(s.resource)), func(name string) bool { return s.forbids(name) != "" })
}

// mentionsIn returns the names in one expression of a string.
func (g *graph) mentionsIn(s celString, body schema.Range) []*mention {
	mentions, _ := g.follow(fieldchain.CEL.TokenizeRange(s.text, body), g.scopeOf(s.resource), s.role == inForEach)
	return mentions
}
