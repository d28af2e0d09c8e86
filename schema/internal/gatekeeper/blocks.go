package gatekeeper

import (
	"github.com/crd-ls/crd-ls/schema"
)

// A block is one string of Rego or CEL.
type block struct {
	engine string
	at     schema.Path
	text   string
}

// blocks returns all the code in a template, whether it is loaded or not.
func blocks(template schema.Object) []block {
	var found []block
	for _, s := range append(entries(template), source{regoEngine, targetPath, schema.Get[any](template, targetPath...)}) {
		found = append(found, s.blocks()...)
	}
	return found
}

// blocks returns the source's code. For Rego, the entry point is first.
func (s source) blocks() []block {
	var found []block
	add := func(at ...any) {
		if text, ok := schema.Get[any](s.value, at...).(string); ok {
			found = append(found, block{s.engine, s.at.Child(at...), text})
		}
	}
	switch s.engine {
	case regoEngine:
		add("rego")
		for i := range schema.Get[[]any](s.value, "libs") {
			add("libs", i)
		}
	case celEngine:
		for _, list := range []string{"matchCondition", "variables", "validations"} {
			for i := range schema.Get[[]any](s.value, list) {
				add(list, i, "expression")
				add(list, i, "messageExpression")
			}
		}
	}
	return found
}
