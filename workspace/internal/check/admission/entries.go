package admission

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// An entry is a policy, a Namespace or a parameter that the cluster would accept.
type entry struct {
	policy.Item
	identity
	// Parts are where it is written, and where its template is.
	Parts []document.Place
	// IsListed means that the setting has put it in force.
	IsListed bool
	// Stamp covers the item, and RestrictsPods is that of a Namespace.
	Stamp         uint64
	RestrictsPods bool
}

// An identity tells the objects of a cluster apart.
type identity struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

func (e *entry) title() string { return policy.Title(e.Kind.Kind, e.Name) }

func (e *entry) value() (object schema.Object) {
	_ = kubejson.Unmarshal(e.JSON, &object) // it was encoded here
	return object
}

func stampOfEntries(entries []*entry) (stamp uint64) {
	for _, e := range entries {
		stamp = query.Stamp(stamp, e.Stamp, e.Namespace, e.IsListed, e.IsUncertain, e.Parts)
	}
	return stamp
}

// A source is a build, or else a file as it is written. With a kind it stands for those objects, and else for the policies and Namespaces.
type source struct {
	Root render.Root
	File string
	Kind schema.GroupKind
}

func (s source) mayBeIn(text string) bool {
	if s.Kind.Empty() {
		return mentionsPolicy(text) || mentionsKind(text, namespaceKind.Kind)
	}
	return mentionsKind(text, s.Kind.Kind)
}

func (s source) wants(kind schema.GroupKind) bool {
	return kind == s.Kind || s.Kind.Empty() && (isPolicy(kind) || kind == namespaceKind)
}

// A candidate is a manifest that may become an entry.
type candidate struct {
	value  schema.Object
	origin document.Place
	marks  unknown.Marks
	// namespace is the one that it goes to if it names none.
	namespace string
}

var entriesOf = query.Define("admission.entriesOf", func(c *query.Ctx, from source) (entries []*entry) {
	candidates := candidatesOf(c, from)
	for _, one := range candidates {
		if e := newEntry(c, one, candidates); e != nil {
			entries = append(entries, e)
		}
	}
	return entries
}).Saved().Stamped(stampOfEntries)

func candidatesOf(c *query.Ctx, from source) (found []candidate) {
	marks := document.DialectOf(c).Marks()
	add := func(value any, one candidate) {
		if gvk := schema.GVKOf(value); gvk.Kind != "" && from.wants(gvk.GroupKind()) {
			one.value = value.(schema.Object)
			found = append(found, one)
		}
	}
	if from.File != "" {
		for d := range document.Open(c, from.File).Documents(from.mayBeIn) {
			for _, item := range document.Items(d.Value) {
				add(item.Value, candidate{origin: document.Place{File: from.File, Object: document.IdentityOf(item.Value)}, marks: marks})
			}
		}
		return found
	}
	for _, o := range render.Build.Get(c, from.Root).Objects {
		if o.Refusal == nil && o.Origin.Object.Kind != "CustomResourceDefinition" && from.mayBeIn(string(o.JSON)) {
			origin := document.Place{File: o.Origin.File, Object: o.Origin.Object}
			if !files.Within(files.Root(c), origin.File) { // it is fetched
				origin = document.Place{File: from.Root.File}
			}
			add(o.Value(), candidate{origin: origin, marks: unknown.Marks{Own: marks.Own, None: o.Literal}, namespace: o.Namespace})
		}
	}
	return found
}

// newEntry returns nil for what the cluster would refuse, and for a template, which counts through its constraints.
func newEntry(c *query.Ctx, one candidate, beside []candidate) *entry {
	gvk, view := schema.GVKOf(one.value), registry.View(c, one.origin.File).WithContext(c.Context())
	defer func() { registry.Record(c, view.Reads()) }()
	if gvk.GroupKind() == templateKind {
		return nil
	}
	lookup := view.Lookup(gvk)
	if len(lookup.Choices) == 0 || lookup.Culprit != nil {
		return nil
	}
	kind := lookup.Choices[0]
	object, unknowns := one.marks.StandIns(kind.Kind, one.value)
	if gvk.GroupKind() != namespaceKind { // the metadata of a policy decides nothing
		unknowns = slices.DeleteFunc(unknowns, func(at schema.Path) bool {
			return at.HasPrefix("metadata", "annotations") || at.HasPrefix("metadata", "labels")
		})
	}
	if _, problems := view.Validate(object); schema.HasErrors(problems) && !slices.ContainsFunc(unknowns, func(at schema.Path) bool { return at.HasPrefix("spec") || at.HasPrefix("metadata", "labels") }) {
		return nil
	}
	written := document.IdentityOf(one.value)
	e := &entry{identity: identity{Kind: gvk.GroupKind(), Name: written.Name}, Parts: []document.Place{one.origin}}
	if kind.Namespaced {
		e.Namespace = cmp.Or(written.Namespace, one.namespace)
	}
	e.JSON, e.Unknown, e.RestrictsPods = asSent(kind.Kind, object, e.Namespace), unknowns, e.Kind == namespaceKind && restrictsPods(one.value)
	if gvk.Group == constraintsGroup {
		e.addTemplate(c, view, kind.Entry, beside)
	}
	e.Stamp = query.Stamp(string(e.JSON), string(e.Template), e.IsUncertain)
	return e
}

// addTemplate gives a constraint the template that comes with it, or else the one that defines its kind.
func (e *entry) addTemplate(c *query.Ctx, view *schema.View, defining *schema.Entry, beside []candidate) {
	var template candidate
	if i := slices.IndexFunc(beside, func(one candidate) bool {
		return schema.GVKOf(one.value).GroupKind() == templateKind && strings.EqualFold(document.IdentityOf(one.value).Name, e.Kind.Kind)
	}); i >= 0 {
		template = beside[i]
	} else if defining != nil {
		source := registry.SourceOf(defining)
		template = candidate{value: source.Manifest(), marks: document.DialectOf(c).Marks()}
		template.origin = document.Place{File: source.File.Path, Object: document.IdentityOf(template.value)}
	}
	kind, _ := view.Resolve(schema.GVKOf(template.value))
	if kind == nil || kind.GroupKind() != templateKind { // only the CRD of the constraints is here
		e.IsUncertain = true
		return
	}
	_, unknowns := template.marks.StandIns(kind, template.value)
	e.IsUncertain = slices.ContainsFunc(unknowns, func(at schema.Path) bool { return at.HasPrefix("spec", "targets") })
	e.Template, _ = json.Marshal(template.value) // it came from JSON
	e.Parts = append(e.Parts, template.origin)
}

// asSent encodes an object with its CRD's defaults, and with a namespace if its kind has one.
func asSent(kind *schema.Kind, object schema.Object, namespace string) []byte {
	if object == nil {
		return nil
	} else if kind.Stored != nil {
		object = kind.Stored(object)
	}
	object = maps.Clone(object)
	metadata := schema.Object{}
	maps.Copy(metadata, schema.Get[schema.Object](object, "metadata"))
	if delete(metadata, "namespace"); kind.Namespaced {
		metadata["namespace"] = cmp.Or(namespace, "default")
	}
	object["metadata"] = metadata
	encoded, _ := json.Marshal(object) // it came from JSON
	return encoded
}
