package kro

import (
	"slices"
	"strings"
	"sync"

	krometadata "github.com/kubernetes-sigs/kro/pkg/metadata"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
)

// A graph is a ResourceGraphDefinition of any shape, with its kinds looked up.
// It serves one question, on one goroutine.
type graph struct {
	template schema.Object
	stored   *schema.Kind
	kinds    schema.Resolver

	gvk       schema.GVK // of its instances
	simple    *simpleSchema
	resources []*resource
	// byID has the first resource of each id.
	byID map[string]*resource
	// instance describes what expressions call schema.
	instance func() *schema.Field
	// scopes caches scopeOf.
	scopes map[*resource]scope
}

// A resource is one entry of spec.resources.
type resource struct {
	id string
	// at is the entry; body is its template or externalRef.
	at, body schema.Path
	manifest schema.Object
	external bool
	// collection means that the id stands for a list of objects.
	collection bool
	iterators  []iterator

	gvk schema.GVK
	// kind is nil if it is not known; kindProblems then say why.
	kind         *schema.Kind
	kindProblems []schema.Problem
	// openAPI is the schema that kro would see; approximate means that parts of it are stand-ins.
	openAPI     *spec.Schema
	approximate bool
}

// An iterator is one variable of a forEach.
type iterator struct {
	name string
	at   schema.Path
}

func (s *system) read(template schema.Object, kinds schema.Resolver) *graph {
	g := &graph{
		template: template, stored: s.storedKind(), kinds: kinds,
		gvk: instanceKind(template), simple: readSimpleSchema(template),
		resources: readResources(template), byID: map[string]*resource{}, scopes: map[*resource]scope{},
	}
	g.instance = sync.OnceValue(g.describeInstance)
	for _, r := range g.resources {
		if g.byID[r.id] == nil && r.id != "" {
			g.byID[r.id] = r
		}
		r.kind, r.kindProblems = g.resolve(r)
	}
	return g
}

func instanceKind(template schema.Object) schema.GVK {
	names := schema.Get[schema.Object](template, schemaPath...)
	group, written := names["group"].(string)
	if !written {
		group = templateKind.Group
	}
	return schema.GVK{Group: group, Version: schema.Get[string](names, "apiVersion"), Kind: schema.Get[string](names, "kind")}
}

func readResources(template schema.Object) []*resource {
	var resources []*resource
	for i, entry := range schema.Get[[]any](template, resourcesPath...) {
		r := &resource{id: schema.Get[string](entry, "id"), at: resourcesPath.Child(i)}
		r.body = r.at.Child("template")
		if schema.Get[any](entry, "template") == nil && schema.Get[any](entry, "externalRef") != nil {
			r.body, r.external = r.at.Child("externalRef"), true
		}
		r.manifest = schema.Get[schema.Object](template, r.body...)
		r.gvk = schema.GVKOf(r.manifest)
		for j, dimension := range schema.Get[[]any](entry, "forEach") {
			for _, name := range schema.SortedKeys(schema.Get[schema.Object](dimension)) {
				r.iterators = append(r.iterators, iterator{name, r.at.Child("forEach", j, name)})
			}
		}
		r.collection = len(r.iterators) > 0
		if r.external {
			r.collection = schema.Get[any](r.manifest, "metadata", "selector") != nil
		}
		resources = append(resources, r)
	}
	return resources
}

// resolve finds a resource's kind. Its problems are paths in the manifest.
func (g *graph) resolve(r *resource) (*schema.Kind, []schema.Problem) {
	if r.manifest == nil {
		return nil, nil // the API server's to report
	}
	for _, key := range []string{"apiVersion", "kind"} {
		at := schema.Path{key}
		text, isText := r.manifest[key].(string)
		switch {
		case r.manifest[key] == nil || isText && text == "":
			return nil, []schema.Problem{schema.MissingField(at)}
		case !isText:
			return nil, []schema.Problem{schema.WrongType(at, r.manifest[key], "string")}
		case strings.Contains(text, opening):
			return nil, []schema.Problem{invalid(at, "%s cannot hold an expression: kro must know the kind beforehand", key)}
		}
	}
	if _, err := krometadata.ExtractGVKFromUnstructured(r.manifest); err != nil {
		if strings.Contains(r.gvk.Version, "/") {
			return nil, []schema.Problem{invalid(schema.Path{"apiVersion"}, "apiVersion must be VERSION or GROUP/VERSION")}
		}
		return nil, []schema.Problem{invalid(schema.Path{"kind"}, "%s cannot be the name of a kind", schema.Quote(r.gvk.Kind))}
	}
	if r.gvk.GroupKind() == g.gvk.GroupKind() {
		return nil, []schema.Problem{invalid(schema.Path{"kind"}, "%s is this graph's own kind, which does not exist until the graph is accepted", r.gvk.Kind)}
	}
	return g.kinds.Resolve(r.gvk)
}

func (g *graph) clusterScoped() bool {
	return schema.Get[string](g.template, schemaPath.Child("scope")...) == "Cluster"
}

// fields describes one object of the resource, if its kind is known.
func (r *resource) fields() *schema.Field {
	if r.kind == nil {
		return nil
	}
	return r.kind.Fields()
}

func (r *resource) iterates(name string) bool {
	return r != nil && slices.ContainsFunc(r.iterators, func(it iterator) bool { return it.name == name })
}

// invalid is a fault that breaks one of kro's own rules.
func invalid(at schema.Path, format string, args ...any) schema.Problem {
	return schema.Errorf(schema.CodeInvalidTemplate, at, format, args...)
}
