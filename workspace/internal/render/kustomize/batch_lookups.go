package kustomize

import (
	"slices"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
)

// findNeeds guesses the members that the steps of a visit fail without. A miss costs only time: see [division.confirm].
func (t *visitTree) findNeeds(v *visit) {
	for _, e := range v.entries {
		for _, wanted := range e.lookups() {
			found := append(lookUp(wanted, v.scope().members), e.members...) // a generator that merges comes with what it merges into
			if v.needs = append(v.needs, found...); e.at[0] == "vars" {
				t.varSources = append(t.varSources, found...)
			}
		}
	}
}

// lookups returns the objects that a step asks for by name. A step with a target takes what there is, and so asks for none.
func (st *step) lookups() (wanted []document.Identity) {
	if st.resources != "" || st.child != "" {
		return nil
	}
	add := func(selector any) {
		text := func(key string) string { return schema.Get[string](selector, key) }
		wanted = append(wanted, document.Identity{Kind: text("kind"), Namespace: text("namespace"), Name: text("name")})
	}
	if behavior := schema.Get[string](st.item, "behavior"); behavior == "merge" || behavior == "replace" {
		add(schema.Object{"kind": generatedKinds[st.at[0]], "name": schema.Get[string](st.item, "name")})
	} else if st.at[0] == "replicas" {
		add(st.item)
	}
	if st.origins != nil {
		return wanted
	}
	values := append([]any{st.item}, st.plugins...)
	for _, text := range st.data {
		var replacements any
		_ = kubeyaml.Unmarshal(text, &replacements) // the build says what is wrong with it
		values = append(values, replacements)
	}
	schema.Walk(values, func(at schema.Path, value any) {
		if _, isSelector := value.(schema.Object); isSelector && slices.Contains([]string{"source", "objref", "replica"}, at.Key()) {
			add(value)
		}
	})
	if schema.Get[schema.Object](st.item, "target") != nil {
		return wanted
	}
	for _, patch := range st.patches {
		for _, node := range readNodes(patch.text) {
			if id := document.IdentityOf(valueOf(node.YNode())); id.Name != "" {
				wanted = append(wanted, id)
			}
		}
	}
	return wanted
}

// lookUp returns the members that may meet a selector, once they have their prefixes, suffixes and namespaces.
func lookUp(wanted document.Identity, members []*member) []*member {
	var named, inNamespace []*member
	for _, m := range members {
		if wanted.Kind != "" && wanted.Kind != m.written.Kind {
			continue
		}
		if wanted.Name == "" || strings.Contains(wanted.Name, m.written.Name) || slices.Contains(m.guessed.Names, wanted.Name) {
			named = append(named, m)
			if wanted.Namespace != "" && (wanted.Namespace == m.written.Namespace || wanted.Namespace == m.visit.namespace) {
				inNamespace = append(inNamespace, m)
			}
		}
	}
	switch {
	case inNamespace != nil:
		return inNamespace
	case named == nil && len(members) <= batchSize: // a step may have renamed any of them
		return slices.Clone(members)
	}
	return named
}

// looksUpTwice reports whether two steps of one visit ask for a name that is in a text.
func (p *part) looksUpTwice(text string) bool {
	for v := range p.visits {
		isLookedUp := map[string]bool{}
		for _, e := range v.entries {
			for _, wanted := range e.lookups() {
				if isLookedUp[wanted.Name] && strings.Contains(text, wanted.Name) {
					return true
				}
				isLookedUp[wanted.Name] = true
			}
		}
	}
	return false
}
