package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// With create: true, a replacement adds a list item when its selector, such as [name=^web$], finds none.
// It gives the item the selector's pattern as its name and searches again, for ever if the pattern does not
// match its own text. Such a pattern gets an alternative that does, which ends the search and shows in the output.

// markEndless changes the selectors of the replacements in a value, and reports whether it had to.
func (st *step) markEndless(value any) (changed bool) {
	schema.Walk(value, func(_ schema.Path, target any) {
		if !schema.Get[bool](target, "options", "create") {
			return
		}
		fieldPaths := schema.Get[[]any](target, "fieldPaths")
		for i := range fieldPaths {
			for _, part := range utils.SmarterPathSplitter(schema.Get[string](fieldPaths, i), ".") {
				if !isEndless(part) {
					continue
				}
				st.endless, changed = fmt.Sprintf("crdls%016x", query.Stamp(st.folder.file, st.at.String())), true
				fieldPaths[i] = strings.Replace(schema.Get[string](fieldPaths, i), part, part[:len(part)-1]+"|"+st.endless+"]", 1)
			}
		}
	})
	return changed
}

func isEndless(part string) bool {
	if !yaml.IsListIndex(part) {
		return false
	}
	_, pattern, splitErr := yaml.SplitIndexNameValue(part)
	written, writeErr := yaml.NewScalarRNode(pattern).String()
	matches, err := regexp.MatchString(pattern, strings.TrimSpace(written))
	return errors.Join(splitErr, writeErr, err) == nil && !matches
}

// markEndlessIn is [step.markEndless] for a file of replacements.
func (st *step) markEndlessIn(text []byte) []byte {
	var value any
	if kubeyaml.Unmarshal(text, &value) != nil || !st.markEndless(value) {
		return text
	}
	marked, _ := json.Marshal(value) // it came from JSON
	return marked
}

// findEndless returns the fault of a step that would never end, given what was built with the marks.
func (p *Plan) findEndless(c *query.Ctx, objects []builtObject) (fault render.Fault, found bool) {
	marked := slices.DeleteFunc(slices.Clone(p.steps), func(st *step) bool { return st.endless == "" })
	if len(marked) == 0 {
		return fault, false
	}
	unmarked := p.upTo(len(p.steps)).files()
	for _, st := range marked {
		switch cameOut := slices.ContainsFunc(objects, func(o builtObject) bool { return bytes.Contains(o.JSON, []byte(st.endless)) }); {
		case cameOut && len(p.gaps) > 0: // what was left out may have the item
			return p.notBuilt("not built", p.gaps[0]), true
		case cameOut:
			problem := schema.Errorf(schema.CodeBuildFailed, st.place(), "kustomize build never ends: a selector in fieldPaths matches no item, "+
				"nor the one that create: true adds for it; select by a plain name, or leave out create")
			return inRoot(render.FaultIn(st.folder.file, problem)), true
		}
		for path, text := range unmarked.Texts {
			unmarked.Texts[path] = bytes.ReplaceAll(text, []byte("|"+st.endless), nil)
		}
	}
	// A mark may have been overwritten since, which only the build as it is written can tell.
	if _, err := p.run(c, unmarked, onlyFailure); err != nil {
		return p.stopped(err), true
	}
	return fault, false
}
