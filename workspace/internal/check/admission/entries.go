package admission

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// An entry is a policy, a template, a Namespace or a parameter.
type entry struct {
	policy.Item
	ID identity
	// Parts are where it is written, and where its template is.
	Parts []document.Place
	// Fault, if set, says why the cluster would not have it.
	Fault string
	// IsListed means that the setting has put it in force.
	IsListed bool
	// Stamp covers its manifest. RestrictsPods means that it is a Namespace with a level of Pod Security.
	Stamp         uint64
	RestrictsPods bool
	// DoubtsTemplate means that the Template of a constraint has placeholders, or that others are as near to it.
	DoubtsTemplate bool
}

// An identity tells the objects of a cluster apart.
type identity struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

func (e *entry) title() string { return policy.Title(e.ID.Kind.Kind, e.ID.Name) }

func (e *entry) value() (object schema.Object) {
	_ = kubejson.Unmarshal(e.JSON, &object) // it was encoded here
	return object
}

func stampOfEntries(entries []*entry) (stamp uint64) {
	for _, e := range entries {
		stamp = query.Stamp(stamp, e.Stamp, string(e.Template), e.ID, e.IsListed, e.IsUncertain, e.DoubtsTemplate, e.Fault, e.Parts)
	}
	return stamp
}

// A source is a build, or else a file as it is written. With a kind it stands for those objects, and else for the policies and Namespaces.
type source struct {
	Root render.Root
	File string
	Kind schema.GroupKind
	// IsBase means that only what it takes from unlisted files counts. The rest counts as the builds above it leave it.
	IsBase bool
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

// A candidate is a manifest that may become an entry. One that does not parse has no value.
type candidate struct {
	value  schema.Object
	origin document.Place
	marks  unknown.Marks
	// namespace is the one that it goes to if it names none.
	namespace string
}

var entriesOf = query.Define("admission.entriesOf", func(c *query.Ctx, from source) (entries []*entry) {
	for _, one := range candidatesOf(c, from) {
		entries = append(entries, newEntry(c, one))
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
			if d.Broken && from.Kind.Empty() {
				found = append(found, candidate{origin: document.Place{File: from.File}})
			}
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

func newEntry(c *query.Ctx, one candidate) *entry {
	gvk, written, view := schema.GVKOf(one.value), document.IdentityOf(one.value), registry.View(c, one.origin.File).WithContext(c.Context())
	defer func() { registry.Record(c, view.Reads()) }()
	e, lookup := &entry{ID: identity{Kind: gvk.GroupKind(), Name: written.Name}, Parts: []document.Place{one.origin}}, view.Lookup(gvk)
	switch {
	case one.value == nil:
		e.Fault = "it is not valid YAML"
	case len(lookup.Choices) == 0 && gvk.Group == constraintsGroup && lookup.Culprit == nil:
		e.Fault = "no ConstraintTemplate here defines its kind"
	case len(lookup.Problems) > 0:
		e.Fault = lookup.Problems[0].Message
	}
	if e.Fault != "" {
		return e
	}
	kind := lookup.Choices[0]
	object, unknowns := one.marks.StandIns(kind.Kind, one.value)
	if e.ID.Kind == templateKind { // whether that loads is seen when it is run
		e.JSON, e.IsUncertain = encodeTemplate(one.value, unknowns)
		e.Stamp = query.Stamp(string(e.JSON))
		return e
	}
	if e.ID.Kind != namespaceKind { // the metadata of a policy decides nothing
		unknowns = slices.DeleteFunc(unknowns, func(at schema.Path) bool {
			return at.HasPrefix("metadata", "annotations") || at.HasPrefix("metadata", "labels")
		})
	}
	_, problems := view.Validate(object)
	if i := slices.IndexFunc(problems, func(p schema.Problem) bool { return p.Severity == schema.Error }); i >= 0 && len(unknowns) == 0 {
		e.Fault = secret.Of(object).Hide(problems[i].Message)
		return e
	}
	if kind.Namespaced {
		e.ID.Namespace = cmp.Or(written.Namespace, one.namespace)
	}
	e.JSON, e.Unknown, e.RestrictsPods = asSent(kind.Kind, object, e.ID.Namespace), unknowns, e.ID.Kind == namespaceKind && restrictsPods(one.value)
	if e.Stamp = query.Stamp(string(e.JSON), e.Unknown, e.ID.Namespace); gvk.Group == constraintsGroup {
		e.addTemplate(c, view, kind.Entry)
		e.DoubtsTemplate = e.DoubtsTemplate || len(lookup.Choices) > 1
	}
	return e
}

// addTemplate gives a constraint the template that defines its kind, unless only a CRD does.
func (e *entry) addTemplate(c *query.Ctx, view *schema.View, defining *schema.Entry) {
	source := registry.SourceOf(defining)
	template := source.Manifest()
	if kind, _ := view.Resolve(schema.GVKOf(template)); kind != nil && kind.GroupKind() == templateKind {
		_, unknowns := document.DialectOf(c).Marks().StandIns(kind, template)
		e.Template, e.DoubtsTemplate = encodeTemplate(template, unknowns)
		e.Parts = append(e.Parts, document.Place{File: source.File.Path, Object: document.IdentityOf(template)})
	}
}

// encodeTemplate leaves out the metadata that builds add, and reports whether the code has placeholders.
func encodeTemplate(template schema.Object, unknowns []schema.Path) (encoded []byte, isUncertain bool) {
	template = maps.Clone(template)
	template["metadata"] = schema.Object{"name": document.IdentityOf(template).Name}
	encoded, _ = json.Marshal(template) // it came from JSON
	return encoded, slices.ContainsFunc(unknowns, func(at schema.Path) bool { return at.HasPrefix("spec", "targets") })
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
