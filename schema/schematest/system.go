// Package schematest has a system so small that tests of the engine link no
// validator, and so can run under the race detector.
package schematest

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
)

var mould = schema.GVK{Group: "moulds.example", Version: "v1", Kind: "Mould"}

// GVK names a kind that a mould defines.
func GVK(kind string) schema.GVK {
	return schema.GVK{Group: "things.example", Version: "v1", Kind: kind}
}

// Mould returns a template, six lines long, for a kind whose spec.size has the
// given type. More entries for its spec may follow: "uses: [KIND]" to look
// kinds up, and "panic: STEP" to panic in outline, derive, fields or validate.
func Mould(kind, sizeType string, more ...string) string {
	text := fmt.Sprintf("apiVersion: moulds.example/v1\nkind: Mould\nmetadata: {name: mould}\nspec:\n  defines: %s\n  size: %s\n", kind, sizeType)
	for _, entry := range more {
		text += "  " + entry + "\n"
	}
	return text
}

// Thing returns an instance, with its size on the last of five lines.
func Thing(kind, size string) string {
	return fmt.Sprintf("apiVersion: things.example/v1\nkind: %s\nmetadata: {name: thing}\nspec:\n  size: %s\n", kind, size)
}

// System turns moulds into kinds, and counts its work.
type System struct {
	Outlined, Derived, Validated atomic.Int64
}

// Name implements [schema.System].
func (*System) Name() string { return "Foundry" }

// Templates implements [schema.System].
func (*System) Templates() []schema.GroupKind { return []schema.GroupKind{mould.GroupKind()} }

// Kinds implements [schema.System].
func (*System) Kinds() []*schema.Kind {
	return []*schema.Kind{{
		GVK:      mould,
		Fields:   func() *schema.Field { return &schema.Field{Open: true} },
		Validate: func(schema.Object, schema.Resolver) []schema.Problem { return nil },
	}}
}

// Outline implements [schema.System].
func (s *System) Outline(template schema.Object) schema.Outline {
	s.Outlined.Add(1)
	panicIn("outline", template)
	outline := schema.Outline{Claims: []schema.Claim{{GroupKind: defined(template).GroupKind(), Versions: []string{"v1"}, Path: schema.Path{"spec", "defines"}}}}
	for _, used := range uses(template) {
		outline.Uses = append(outline.Uses, used.GroupKind())
	}
	return outline
}

// Derive implements [schema.System].
func (s *System) Derive(template schema.Object, kinds schema.Resolver) ([]*schema.Definition, error) {
	s.Derived.Add(1)
	panicIn("derive", template)
	for _, used := range uses(template) {
		if kind, problems := kinds.Resolve(used); kind == nil {
			return nil, errors.New(problems[0].Message)
		}
	}
	sizeType := schema.Get[string](template, "spec", "size")
	if sizeType != "string" && sizeType != "integer" {
		return nil, errors.New("size must be string or integer")
	}
	spec := &schema.Field{Types: []string{"object"}, Properties: map[string]*schema.Field{"size": {Types: []string{sizeType}}}}
	root := &schema.Field{Types: []string{"object"}, Open: true, Properties: map[string]*schema.Field{"spec": spec}}
	gvk := defined(template)
	definition := &schema.Definition{CRD: new(schema.CRD), Origin: func(schema.Path) schema.Path { return schema.Path{"spec", "size"} }}
	crd := &definition.CRD.Spec
	crd.Group, crd.Names.Kind, crd.Names.Plural = gvk.Group, gvk.Kind, strings.ToLower(gvk.Kind)+"s"
	crd.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{{Name: gvk.Version}}
	definition.Kinds = []*schema.Kind{{
		GVK: gvk, Definition: definition,
		Fields: func() *schema.Field {
			panicIn("fields", template)
			return root
		},
		Validate: func(object schema.Object, _ schema.Resolver) []schema.Problem {
			s.Validated.Add(1)
			panicIn("validate", template)
			return schema.CheckShape(root, object)
		},
	}}
	return []*schema.Definition{definition}, nil
}

func defined(template schema.Object) schema.GVK {
	return GVK(schema.Get[string](template, "spec", "defines"))
}

func uses(template schema.Object) (kinds []schema.GVK) {
	for _, kind := range schema.Get[[]any](template, "spec", "uses") {
		kinds = append(kinds, GVK(fmt.Sprint(kind)))
	}
	return kinds
}

func panicIn(step string, template schema.Object) {
	if schema.Get[string](template, "spec", "panic") == step {
		panic(bug.Planted("the mould cracked"))
	}
}
