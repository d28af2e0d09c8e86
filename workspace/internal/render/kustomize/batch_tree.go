package kustomize

import (
	"bytes"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
)

// A visitTree has each folder and each object as many times as a stage comes to it, in kustomize's order.
type visitTree struct {
	stage          stage
	visits         []*visit
	members        []*member
	byID           map[string]*member
	copiesByOrigin map[string]int

	hasVars, hasConfigurations, hasLocalConfig bool
	// varSources are the members that vars may take their values from.
	varSources []*member
}

// A visit is one time that a build comes to a folder.
type visit struct {
	folder  *folder
	parent  *visit
	entries []entry
	// namespace is the one that the kustomizations give its objects in the end, or "".
	namespace string
	// members are its own and those of the visits below it.
	members []*member
	// needs are the members that its steps look up.
	needs []*member
}

// scope returns the visit whose members the steps of v work on. A Component works on what its parent has.
func (v *visit) scope() *visit {
	if v.folder.component && v.parent != nil {
		return v.parent.scope()
	}
	return v
}

func (v *visit) isWithin(outer *visit) bool {
	return v != nil && (v == outer || v.parent.isWithin(outer))
}

// An entry is a step of a visit, and what that brings in.
type entry struct {
	*step
	below   *visit
	members []*member
}

// A member is one object of a build.
type member struct {
	// id is in its origin annotation. For the first member of an origin it is the origin's own.
	id, originID string
	visit        *visit
	written      document.Identity
	// text is its YAML, or else generator the step that makes it.
	text      []byte
	generator *step
	// guessed are its ties as far as it is written. After a build, it is either built or dropped.
	guessed   *ties
	built     *builtObject
	isDropped bool
}

func newVisitTree(s stage) (*visitTree, error) {
	if !s.isDivisible() {
		return nil, errIndivisible
	}
	t := &visitTree{stage: s, byID: map[string]*member{}, copiesByOrigin: map[string]int{}}
	t.hasVars, t.hasConfigurations = s.has("vars"), s.has("configurations")
	for _, text := range s.files().Texts {
		t.hasLocalConfig = t.hasLocalConfig || bytes.Contains(text, []byte("local-config"))
	}
	steps, byDir := s.stepsByFolder(), map[string]*folder{}
	for _, f := range s.folders {
		byDir[f.dir] = f
	}
	var walk func(f *folder, parent *visit) *visit
	walk = func(f *folder, parent *visit) *visit {
		v, first := &visit{folder: f, parent: parent}, len(t.members)
		if parent != nil {
			v.namespace = parent.namespace
		}
		if v.namespace == "" && !slices.Contains(s.unfinished, f) {
			v.namespace = schema.Get[string](f.spec, "namespace")
		}
		t.visits = append(t.visits, v)
		for _, st := range steps[f] {
			e := entry{step: st, members: t.addMembers(v, st)}
			if st.child != "" {
				e.below = walk(byDir[st.child], v)
			}
			v.entries = append(v.entries, e)
		}
		v.members = t.members[first:]
		return v
	}
	walk(s.top, nil)
	for _, v := range t.visits {
		t.findNeeds(v)
	}
	return t, nil
}

// isDivisible reports whether every object has an origin, and every file of a batch is read in only one way.
func (s stage) isDivisible() bool {
	isData := map[string]bool{}
	for _, f := range s.folders {
		for path := range f.texts {
			isData[path] = true
		}
	}
	for path, source := range s.sources {
		size := 0
		for _, o := range source.origins {
			size += len(o.text)
		}
		if size != len(source.text) || isData[path] || isKustomizationFile(path) {
			return false
		}
	}
	return !s.has("generators") && !slices.ContainsFunc(s.folders, func(f *folder) bool { return isData[f.file] })
}

// addMembers adds the objects that a step reads or generates.
func (t *visitTree) addMembers(v *visit, st *step) []*member {
	first, ids, origins := len(t.members), schema.SortedKeys(st.origins), st.origins
	if source := t.stage.sources[st.resources]; source != nil {
		ids, origins = source.ids, source.origins
	}
	for _, id := range ids {
		from := origins[id]
		m := &member{id: id, originID: id, visit: v, written: from.identity(), text: from.text, generator: from.generator}
		nodes := readNodes(m.text)
		if t.copiesByOrigin[id]++; t.copiesByOrigin[id] > 1 {
			m.id = fmt.Sprintf("%s@%d", id, t.copiesByOrigin[id])
			m.setOrigin(nodes)
		}
		m.guessed, t.byID[m.id] = m.guessTies(nodes), m
		t.members = append(t.members, m)
	}
	return t.members[first:]
}

// setOrigin rewrites the origin annotation to the member's id.
func (m *member) setOrigin(nodes []*yaml.RNode) {
	if m.generator != nil {
		marked := *m.generator
		marked.item = runtime.DeepCopyJSONValue(marked.item)
		schema.Path{"options", "annotations", originKey}.Set(marked.item, m.id)
		m.generator = &marked
	}
	for _, node := range nodes {
		m.text, _ = markedText(node, m.id) // it has been written once already
	}
}
