package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crd-ls/crd-ls/schema"
)

// Links are what an object names, and what it has for others to name.
type Links struct {
	Namespace string
	Uses      []Use
	// Targets lacks the object itself, unless that has keys, ports or labels.
	Targets []Target
	// Makes has the names after which an operator or a chart may name the objects that it makes.
	Makes []string
}

// A Sort says what of its target a use names.
type Sort uint8

// The sorts of use.
const (
	Whole Sort = iota
	Key
	Port
)

// AnyNamespace is that of a use whose target may be in any, or has none.
const AnyNamespace = "*"

// A Use is one name, key, port or selector.
type Use struct {
	// Name is empty for a selector, which has Labels, each as KEY=VALUE.
	Kind, Namespace, Name string
	Labels                []string
	Sort                  Sort
	Part                  string
	// Optional means that it need not lead anywhere, and Quiet that another check tells of it.
	Optional, Quiet bool
	// At is nil unless the links are placed.
	At schema.Path
}

// Selects reports whether some labels have all of the use's.
func (u Use) Selects(labels []string) bool {
	return !slices.ContainsFunc(u.Labels, func(label string) bool { return !slices.Contains(labels, label) })
}

// IsNumber reports whether a port has only digits.
func IsNumber(port string) bool { return strings.Trim(port, "0123456789") == "" }

// A Target is something that can be named or selected.
type Target struct {
	Kind, Name  string
	Keys, Ports []string
	Labels      []string
	// Open means that it may have any key and port.
	Open bool
	// At and PartsAt, for the keys and then the ports, are nil unless the links are placed.
	At      schema.Path
	PartsAt []schema.Path
}

// Parts returns the keys or the ports.
func (t Target) Parts(sort Sort) []string {
	if sort == Key {
		return t.Keys
	}
	return t.Ports
}

// PartAt returns the path of a key or a port of a placed target, or nil.
func (t Target) PartAt(sort Sort, part string) schema.Path {
	i := slices.Index(t.Parts(sort), part)
	if i < 0 {
		return nil
	} else if sort == Port {
		i += len(t.Keys)
	}
	return t.PartsAt[i]
}

// LinksOf returns those of a manifest, without their paths, which few need.
func LinksOf(object schema.Object) *Links { return (&reader{object: object}).read() }

// PlacedLinksOf is [LinksOf] with the paths. Its targets have the object itself.
func PlacedLinksOf(object schema.Object) *Links {
	links := (&reader{object: object, places: true}).read()
	links.Targets = links.With(schema.GVKOf(object).Kind, schema.Get[string](object, "metadata", "name"))
	return links
}

// MayProvide reports whether objects of a kind, by its name, can have targets of another.
func MayProvide(kind, target string) bool {
	for name, row := range table {
		if own, _, _ := strings.Cut(name, "."); own == kind && (target == Pods && row.pod != "" || slices.ContainsFunc(row.products, func(p product) bool { return p.kind == target })) {
			return true
		}
	}
	return kind == target
}

// With returns the targets, and the object itself among them.
func (l *Links) With(kind, name string) []Target {
	if slices.ContainsFunc(l.Targets, func(t Target) bool { return t.Kind == kind && t.Name == name }) {
		return l.Targets
	}
	return append(slices.Clip(l.Targets), Target{Kind: kind, Name: name, Open: true, At: namePath})
}

var namePath = schema.Path{"metadata", "name"}

type reader struct {
	Links
	object schema.Object
	places bool
}

func rowOf(kind schema.GroupKind) (row, bool) {
	found, has := table[kind.String()]
	for group := kind.Group; !has && group != ""; _, group, _ = strings.Cut(group, ".") {
		found, has = table["*."+group]
	}
	return found, has || !strings.Contains(kind.Group, ".")
}

func (r *reader) read() *Links {
	kind := schema.GVKOf(r.object).GroupKind()
	row, isKnown := rowOf(kind)
	r.Namespace = schema.Get[string](r.object, "metadata", "namespace")
	if !isKnown || kind.Kind == installsChart {
		for _, path := range makerNames {
			r.each(r.object, nil, path, func(value any, _ schema.Path) {
				if name := textOf(value); name != "" {
					r.Makes = append(r.Makes, name)
				}
			})
		}
	}
	r.addReferences(r.object, nil, row.references)
	for _, p := range row.products {
		r.addProduct(p)
	}
	if row.pod != "" {
		r.each(r.object, nil, strings.Trim(row.pod, "."), r.addPod)
	}
	return new(r.Links) // the reader holds the object
}

// each visits the values at a path of the table. A * also stands for each entry of a mapping.
func (r *reader) each(value any, at schema.Path, path string, visit func(any, schema.Path)) {
	if path == "" {
		visit(value, at)
		return
	}
	step, rest, _ := strings.Cut(path, ".")
	members, _ := value.(schema.Object)
	if _, isOneKey := members[path]; isOneKey { // that of a label has dots
		step, rest = path, ""
	}
	if step != "*" {
		if member, has := members[step]; has {
			r.each(member, r.child(at, step), rest, visit)
		}
		return
	}
	items, _ := value.([]any)
	for i, item := range items {
		r.each(item, r.child(at, i), rest, visit)
	}
	for _, key := range schema.SortedKeys(members) {
		r.each(members[key], r.child(at, key), rest, visit)
	}
}

func (r *reader) child(at schema.Path, step any) schema.Path {
	if r.places {
		return at.Child(step)
	}
	return nil
}

func textOf(value any) string {
	if number, isNumber := value.(int64); isNumber {
		return fmt.Sprint(number)
	}
	text, _ := value.(string)
	return text
}

func labelsOf(value any) (labels []string) {
	members, _ := value.(schema.Object)
	for key, member := range members {
		labels = append(labels, key+"="+textOf(member))
	}
	slices.Sort(labels)
	return labels
}

func (r *reader) addReferences(value any, at schema.Path, references []reference) {
	for _, ref := range references {
		r.each(value, at, ref.at, func(holder any, at schema.Path) { r.addReference(ref, holder, at) })
	}
}

func (r *reader) addReference(ref reference, holder any, at schema.Path) {
	fields, _ := holder.(schema.Object)
	use := Use{
		Kind: cmp.Or(textOf(fields[ref.kind]), ref.to), Namespace: cmp.Or(textOf(fields[ref.namespace]), r.Namespace),
		Optional: fields["optional"] == true, Quiet: ref.quiet,
	}
	if use.Kind == ownKind {
		use.Kind = textOf(r.object["kind"])
	}
	if strings.HasPrefix(use.Kind, "Cluster") {
		use.Namespace = AnyNamespace
	} else if ref.anyNamespace != "" {
		r.each(holder, nil, ref.anyNamespace, func(selector any, _ schema.Path) {
			names := schema.Get[[]any](selector, "matchNames")
			if use.Namespace, use.Optional = AnyNamespace, schema.Get[any](selector, "any") != true && len(names) != 1; len(names) == 1 {
				use.Namespace = textOf(names[0])
			}
		})
	}
	use.Optional = use.Optional || use.Kind == secret && strings.Contains(ref.at, "tls") && isFilledIn(r.object)
	isWritten := false
	r.each(holder, at, cmp.Or(ref.name, ref.selector), func(value any, at schema.Path) {
		use.Name, use.Labels, use.At = textOf(value), labelsOf(value), at
		isWritten = r.places || use.Name != "" || use.Labels != nil // completion asks about what is still empty
	})
	if !isWritten || use.Kind == "" || use.Kind == "User" || use.Kind == "Group" {
		return
	}
	r.Uses = append(r.Uses, use)
	if use.Sort = Key; ref.keys == "" {
		use.Sort = Port
	}
	if parts := cmp.Or(ref.keys, ref.ports); parts != "" {
		r.each(holder, at, parts, func(value any, at schema.Path) { r.addPart(use, value, at, ref.onlyNames) })
	}
}

func (r *reader) addPart(use Use, value any, at schema.Path, onlyNames bool) {
	use.Part, use.At = textOf(value), at
	if use.Part == "" && r.places || use.Part != "" && (!onlyNames || !IsNumber(use.Part)) {
		r.Uses = append(r.Uses, use)
	}
}

func isFilledIn(object any) bool {
	for _, field := range []string{"annotations", "labels"} {
		for key, value := range schema.Get[schema.Object](object, "metadata", field) {
			if value != "false" && value != "disabled" && slices.ContainsFunc(fillsIn, func(part string) bool { return strings.Contains(key, part) }) {
				return true
			}
		}
	}
	return false
}

func (r *reader) addProduct(p product) {
	t := Target{Kind: p.kind}
	isInDoubt := false
	for _, path := range p.keys {
		r.each(r.object, nil, path, func(value any, at schema.Path) {
			for _, key := range schema.SortedKeys(schema.Get[schema.Object](value)) {
				if p.kind == secret && mayBePartOfValue(key, schema.Get[any](value, key)) {
					isInDoubt = true
					continue
				}
				t.Keys = append(t.Keys, key)
				r.place(&t, r.child(at, key))
			}
		})
	}
	if p.keyNames != "" {
		r.each(r.object, nil, p.keyNames, func(key any, at schema.Path) {
			t.Keys = append(t.Keys, textOf(key))
			r.place(&t, at)
		})
	}
	for _, path := range p.ports {
		r.addPorts(&t, r.object, nil, path)
	}
	if p.labels != "" {
		r.each(r.object, nil, p.labels, func(value any, _ schema.Path) { t.Labels = labelsOf(value) })
	}
	// One that is written empty is there for a controller to fill.
	t.Open = isInDoubt || len(t.Keys)+len(t.Ports) == 0 || t.Keys != nil && isFilledIn(r.object)
	for _, opener := range p.openers {
		path, wanted, _ := strings.Cut(opener, "=")
		r.each(r.object, nil, path, func(value any, _ schema.Path) { t.Open = t.Open || wanted == "" || value == wanted })
	}
	before := len(r.Targets)
	for _, path := range p.name {
		if len(r.Targets) == before {
			r.each(r.object, nil, path, func(value any, at schema.Path) {
				if t.Name, t.At = textOf(value), at; t.Name != "" {
					r.Targets = append(r.Targets, t)
				}
			})
		}
	}
}

// mayBePartOfValue reports whether a Secret's key looks like a line of a value that was wrapped, or cut at a comma.
func mayBePartOfValue(key string, value any) bool {
	const paddingInBase64 = "PQ=="
	return value == nil || value == "" || value == paddingInBase64 || len(validation.IsConfigMapKey(key)) > 0
}

func (r *reader) place(t *Target, at schema.Path) {
	if r.places {
		t.PartsAt = append(t.PartsAt, at)
	}
}

func (r *reader) addPorts(t *Target, value any, at schema.Path, path string) {
	r.each(value, at, path, func(port any, at schema.Path) {
		t.Ports = append(t.Ports, textOf(port))
		r.place(t, at)
	})
}

func (r *reader) addPod(pod any, at schema.Path) {
	pods := Target{Kind: Pods, Labels: labelsOf(schema.Get[any](pod, "metadata", "labels")), At: r.child(r.child(at, "metadata"), "labels")}
	r.each(pod, at, "spec", func(spec any, at schema.Path) { r.addReferences(spec, at, inPodSpec) })
	for _, containers := range []string{"spec.initContainers.*", "spec.containers.*"} {
		r.each(pod, at, containers, func(container any, at schema.Path) {
			r.addReferences(container, at, inContainer)
			own, before := Target{Kind: Container, Name: schema.Get[string](container, "name")}, len(r.Uses)
			r.addPorts(&own, container, at, "ports.*.name")
			for _, probe := range probes {
				r.each(container, at, probe, func(port any, at schema.Path) {
					r.addPart(Use{Kind: Container, Name: own.Name, Sort: Port}, port, at, true)
				})
			}
			if pods.Ports, pods.PartsAt = append(pods.Ports, own.Ports...), append(pods.PartsAt, own.PartsAt...); len(r.Uses) > before {
				r.Targets = append(r.Targets, own)
			}
		})
	}
	pods.Open = isFilledIn(pod) // a sidecar may bring ports
	r.Targets = append(r.Targets, pods)
}
