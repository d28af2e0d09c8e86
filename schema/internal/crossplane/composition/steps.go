package composition

import (
	"iter"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// A program is the code of one step, in a language that can be read.
type program interface {
	// reads are those of the composite resource.
	reads() []read
	problems(composition schema.Object, kinds schema.Resolver) []schema.Problem
	// references are those to the kinds that it writes.
	references(kinds schema.Resolver) []schema.Reference
	// complete has the composite resource's fields, which may be nil.
	complete(at schema.Path, offset int, composite *schema.Field, kinds schema.Resolver) []schema.Offer
}

func steps(composition schema.Object) iter.Seq2[schema.Path, schema.Object] {
	return items(composition, schema.Path{"spec"}, "pipeline")
}

// programOf returns the code that a step holds, or nil. It tells a step by its input, since a function can be installed under any name.
func programOf(step schema.Object, at schema.Path) program {
	input := schema.Get[schema.Object](step, "input")
	switch gvk := schema.GVKOf(input); {
	case gvk.GroupKind() == goTemplateGVK.GroupKind():
		return newGoTemplate(input, at.Child("input"))
	case strings.HasPrefix(gvk.Kind, "KCL"):
		return newKCL(input, at.Child("input"))
	}
	return nil
}

func isCode(at schema.Path) bool {
	input := schema.Path{"spec", "pipeline", schema.Any, "input"}
	return at.HasPrefix(input.Child("inline")...) || at.HasPrefix(input.Child("spec", "source")...)
}

func programs(composition schema.Object) (all []program) {
	for at, step := range steps(composition) {
		if p := programOf(step, at); p != nil {
			all = append(all, p)
		}
	}
	return all
}

// unread names the function of each step that is not read.
func unread(composition schema.Object) (functions []string) {
	for at, step := range steps(composition) {
		if isUnread(step, programOf(step, at)) {
			functions = append(functions, functionOf(step))
		}
	}
	return functions
}

// isUnread reports whether the code of a step is elsewhere, or in a language that is not read.
func isUnread(step schema.Object, code program) bool {
	onlyMarksReady := strings.HasSuffix(functionOf(step), "auto-ready")
	return code == nil && !onlyMarksReady && !patchesAndTransforms(step)
}

func functionOf(step schema.Object) string { return schema.Get[string](step, "functionRef", "name") }
