package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

// Apart from what steps look up, objects meet in two ways. Two with one name collide. And at its end kustomize updates
// references: a value that is a name which another object has had becomes that object's last name.

// ties are what an object may meet others by.
type ties struct {
	// Names are all that it has had, the last one last.
	Names []string
	// Values are its scalars, sorted.
	Values []string
	// FirstNamespace and Namespace are "" for an object that is in none, and so meets those of all.
	FirstNamespace, Namespace string
}

// tiesOf returns those of an object that kustomize has built.
func tiesOf(r *resource.Resource) *ties {
	ids := append(r.PrevIds(), r.CurId())
	namespace := func(id resid.ResId) string {
		return strings.TrimPrefix(id.EffectiveNamespace(), resid.TotallyNotANamespace)
	}
	t := &ties{Values: scalarsIn(&r.RNode), FirstNamespace: namespace(ids[0]), Namespace: namespace(r.CurId())}
	for _, id := range ids {
		t.Names = append(t.Names, id.Name)
	}
	return t
}

// guessTies returns those of a member as it is written.
func (m *member) guessTies(nodes []*yaml.RNode) *ties {
	t := &ties{Names: []string{m.written.Name}, Values: scalarsIn(nodes...), FirstNamespace: cmp.Or(m.written.Namespace, resid.DefaultNamespace)}
	t.Namespace = cmp.Or(m.visit.namespace, t.FirstNamespace)
	if len(nodes) > 0 && resid.GvkFromNode(nodes[0]).IsClusterScoped() {
		t.FirstNamespace, t.Namespace = "", ""
	}
	for v := m.visit; v != nil; v = v.parent {
		text, last := func(key string) string { return schema.Get[string](v.folder.spec, key) }, t.Names[len(t.Names)-1]
		if m.written.Kind == namespaceKind {
			t.Names = append(t.Names, cmp.Or(text("namespace"), last))
		} else {
			t.Names = append(t.Names, text("namePrefix")+last+text("nameSuffix"))
		}
	}
	t.Names = slices.Compact(t.Names)
	return t
}

const namespaceKind = "Namespace"

func scalarsIn(nodes ...*yaml.RNode) (values []string) {
	var walk func(n *yaml.Node)
	walk = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			values = append(values, n.Value)
		}
		for i, child := range n.Content {
			if n.Kind != yaml.MappingNode || i%2 == 1 {
				walk(child)
			}
		}
	}
	for _, node := range nodes {
		walk(node.YNode())
	}
	return distinct(values)
}

// knownTies returns all that is known of a member's ties by now.
func (t *visitTree) knownTies(m *member) ties {
	known := *m.guessed
	if m.built != nil {
		known = *m.built.Ties
		known.Names = slices.Concat(m.guessed.Names, known.Names) // kustomize does not note a name that a replacement overwrites
		known.Values = distinct(m.guessed.Values, known.Values)
	}
	if t.hasVars { // a var may change a namespace after the references are updated
		known.Namespace = ""
	}
	if m.written.Kind == namespaceKind && !t.hasConfigurations { // kustomize itself knows no reference to or from one
		known.Names, known.Values = known.Names[len(known.Names)-1:], nil
	}
	return known
}

// A tieIndex finds the members that affect one.
type tieIndex struct {
	ties map[*member]ties
	// byValue has each member under its names, and some under their first namespaces; and below that, under its last namespace.
	byValue map[string]map[string][]*member
	// local may be local configuration, which is referred to and then dropped. Their names are not known, so they affect all near them.
	local []*member
}

func newTieIndex(t *visitTree) *tieIndex {
	index := &tieIndex{ties: map[*member]ties{}, byValue: map[string]map[string][]*member{}}
	isMovedTo := map[string]bool{}
	for _, m := range t.members {
		known := t.knownTies(m)
		index.ties[m] = known
		for _, name := range distinct(known.Names) {
			index.add(name, m)
		}
		if m.isDropped && t.hasLocalConfig {
			index.local = append(index.local, m)
		}
		isMovedTo[known.Namespace] = isMovedTo[known.Namespace] || known.Namespace != known.FirstNamespace
	}
	// In kustomize's filterMapCandidatesByNamespace, a reference with a namespace finds an object that was moved there only if
	// no object at all was written there. One object for each pair of first and last namespace is enough to tell that.
	hasPair := map[[2]string]bool{}
	for _, m := range t.members {
		first, last := index.ties[m].FirstNamespace, index.ties[m].Namespace
		if pair := [2]string{first, last}; first != "" && (isMovedTo[first] || isMovedTo[""]) && !hasPair[pair] {
			hasPair[pair] = true
			index.add(first, m)
		}
	}
	return index
}

func (index *tieIndex) add(value string, m *member) {
	if index.byValue[value] == nil {
		index.byValue[value] = map[string][]*member{}
	}
	namespace := index.ties[m].Namespace
	index.byValue[value][namespace] = append(index.byValue[value][namespace], m)
}

// find returns the members under a value that are in some namespaces, or in any if those are nil.
func (index *tieIndex) find(value string, namespaces []string) (found []*member) {
	byNamespace := index.byValue[value]
	if byNamespace == nil {
		return nil
	} else if namespaces == nil {
		return slices.Concat(slices.Collect(maps.Values(byNamespace))...)
	}
	for _, namespace := range namespaces {
		found = append(found, byNamespace[namespace]...)
	}
	return found
}

func (index *tieIndex) affecting(m *member) (found []*member) {
	own := index.ties[m]
	var reached []string
	if own.Namespace != "" { // any value may name another namespace, as the subjects of a RoleBinding do
		reached = distinct([]string{"", own.Namespace}, own.Values)
	}
	values := slices.Concat(own.Names, own.Values)
	for _, value := range own.Values { // a reference that has been updated may have been any of its object's names
		for _, other := range index.find(value, reached) {
			if names := index.ties[other].Names; value == names[len(names)-1] {
				values = append(values, names...)
			}
		}
	}
	for _, value := range distinct(values) {
		found = append(found, index.find(value, reached)...)
	}
	if m.generator != nil { // it also collides with an object that has left its namespace since
		isElsewhere := func(other *member) bool { return !other.visit.isWithin(m.visit.scope()) }
		found = append(found, slices.DeleteFunc(index.find(m.written.Name, nil), isElsewhere)...)
	}
	for _, other := range index.local {
		if reached == nil || slices.Contains(reached, index.ties[other].Namespace) || other.guessed.Namespace == m.guessed.Namespace {
			found = append(found, other)
		}
	}
	return found
}

// distinct returns some texts in order, each once.
func distinct(texts ...[]string) []string {
	all := slices.Concat(texts...)
	slices.Sort(all)
	return slices.Compact(all)
}
