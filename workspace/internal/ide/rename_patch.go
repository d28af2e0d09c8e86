package ide

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A patchDocument is one document of a patch.
type patchDocument struct {
	*document.Document
	// outer is the document of the file, and holder the string in it that has the patch, if it is not the patch itself.
	outer  *document.Document
	holder *syntax.Node
}

func (p patchDocument) inOuter(span text.Span) text.Span {
	if p.holder == nil {
		return span
	}
	return p.outer.Inside(p.holder, schema.Range{Start: p.Start + span.Start, End: p.Start + span.End})
}

// isPatch reports whether a path in a document lies in one of the workspace's patches.
func (r *renamer) isPatch(d *document.Document, at schema.Path) bool {
	_, isOperations := d.Value.([]any)
	return slices.ContainsFunc(r.patches, func(p classify.AimedPatch) bool {
		return p.File == d.File.Path && (p.Path.Equal(at) || p.Path == nil && isOperations)
	})
}

// renameInPatches adds the edits in patches, which say elsewhere what kind they are for.
func (r *renamer) renameInPatches() error {
	for _, patch := range r.patches {
		for _, p := range r.documentsOf(patch) {
			if err := r.renameInPatch(p, patch); err != nil {
				return err
			}
		}
	}
	return nil
}

// documentsOf returns those documents of a patch that have the old name.
func (r *renamer) documentsOf(patch classify.AimedPatch) (found []patchDocument) {
	hasName := func(text string) bool { return strings.Contains(text, r.name) }
	f := document.Open(r.c, patch.File)
	if !hasName(f.Text) {
		return nil
	}
	var outer *document.Document
	var holder *syntax.Node
	if patch.Path != nil {
		d, item, ok := f.Find(patch.Object)
		if !ok {
			return nil
		}
		outer, holder = d, d.Find(item.Path.Child(patch.Path...)).Value
		if holder.Anchor != nil {
			holder = holder.Anchor
		}
		f = document.NewFile("", holder.Text, document.DialectOf(r.c))
	}
	for d := range f.Documents(hasName) {
		found = append(found, patchDocument{d, cmp.Or(outer, d), holder})
	}
	return found
}

// nameInPatch needs no escapes in a JSON pointer, nor in any string that holds a patch.
var nameInPatch = regexp.MustCompile(`^[\w.-]+$`)

func (r *renamer) renameInPatch(p patchDocument, patch classify.AimedPatch) error {
	refuse := func(span text.Span, reason string) error { return r.refuse(p.outer, p.inOuter(span), reason) }
	fields, isSure := r.aimOf(p, patch.Target)
	if fields == nil {
		return nil
	}
	if p.Broken || p.Unrendered {
		return refuse(text.Span{Start: strings.Index(p.Text, r.name)}, "may use it, but is not valid YAML")
	}
	isAimedElsewhere := slices.ContainsFunc(r.patches, func(other classify.AimedPatch) bool {
		if other.File != patch.File || other.Object != patch.Object || !other.Path.Equal(patch.Path) {
			return false
		}
		theirs, _ := r.aimOf(p, other.Target)
		return theirs == nil
	})
	uses := usesInPatch(p.Document, fields)
	if at := r.otherMention(p, uses); at >= 0 && fields[0].Equal(exactly(r.declared)) {
		return refuse(text.Span{Start: at}, "may use it in a patch to its template, which crd-ls cannot rewrite safely")
	}
	for _, u := range uses {
		span := withoutQuotes(p.Text, u.span)
		inOuter := p.inOuter(span)
		_, taken := u.path.Parent().Child(r.newName).Find(p.Value)
		switch {
		case !isSure || isAimedElsewhere:
			return refuse(span, "uses it in a patch that may be for another kind or version too; give the patch an exact target")
		case files.StandingOf.Get(r.c, patch.File) != files.Member:
			return refuse(span, "uses it, but is not checked as a part of this workspace")
		case p.IsShared(u.path) || p.holder != nil && p.outer.IsShared(patch.Path):
			return refuse(span, usedThroughAnchor)
		case p.outer.Text[inOuter.Start:inOuter.End] != r.name:
			return refuse(span, speltOtherwise)
		case r.changes() && (u.inString || p.holder != nil) && !nameInPatch.MatchString(r.newName):
			return refuse(span, "uses it in a patch, where "+schema.Quote(r.newName)+" would need escapes")
		case r.changes() && !u.inString && taken:
			return refuse(span, "already has a field "+schema.Quote(r.newName))
		}
		r.add(p.outer, inOuter)
	}
	return nil
}

// aimOf returns the paths that the field has in the objects that a patch is for.
// isSure is false if it may also be for objects in which the field keeps its name.
func (r *renamer) aimOf(p patchDocument, target *classify.Target) (fields []schema.Path, isSure bool) {
	own, view := schema.GVKOf(p.Value), registry.View(r.c, p.outer.File.Path)
	// Beside a target, a patch's own kind is only a hint, and often a dummy.
	if target == nil || target.Kind == "" && (r.fields[own] != nil || own == schema.GVKOf(r.template)) {
		target = &classify.Target{Group: own.Group, Version: own.Version, Kind: own.Kind, Name: document.IdentityOf(p.Value).Name}
		if own.Kind == "" {
			return nil, false
		}
	}
	if r.takesTemplate(target) {
		return []schema.Path{exactly(r.declared)}, target.Name == document.IdentityOf(r.template).Name
	}
	isSure = identifier.MatchString(target.Kind)
	isRenamed := func(gvk schema.GVK) bool { return r.fields[gvk] != nil && r.defines(scope.FirstChoice(view, gvk)) }
	for gvk, paths := range r.fields {
		if target.Takes(gvk) && isRenamed(gvk) {
			fields = append(fields, paths...)
		}
	}
	for gvk := range r.written {
		isSure = isSure && (!target.Takes(gvk) || isRenamed(gvk))
	}
	return fields, isSure
}

func (r *renamer) takesTemplate(target *classify.Target) bool {
	return target.Kind != "" && target.Takes(schema.GVKOf(r.template)) && target.TakesName(document.IdentityOf(r.template).Name)
}

// otherMention returns where a patch has the old name as a word, apart from some uses, or -1.
func (r *renamer) otherMention(p patchDocument, uses []use) int {
	for _, word := range regexp.MustCompile(`\b`+regexp.QuoteMeta(r.name)+`\b`).FindAllStringIndex(p.Text, -1) {
		if !slices.ContainsFunc(uses, func(u use) bool { return u.span.Start <= word[0] && word[1] <= u.span.End }) {
			return word[0]
		}
	}
	return -1
}

// usesInPatch returns where a patch names one of some fields.
func usesInPatch(d *document.Document, fields []schema.Path) (uses []use) {
	isField := func(steps []string) bool {
		return slices.ContainsFunc(fields, func(field schema.Path) bool { return slices.EqualFunc(steps, field, isStep) })
	}
	keysBelow := func(root schema.Path, pointer []string) {
		schema.Walk(schema.Get[any](d.Value, root...), func(at schema.Path, _ any) {
			steps := slices.Clone(pointer)
			for _, step := range at {
				steps = append(steps, fmt.Sprint(step))
			}
			if path := root.Child(at...); len(at) > 0 && isField(steps) {
				uses = append(uses, use{path: path, span: d.Find(path).Name().Span})
			}
		})
	}
	operations, isOperations := d.Value.([]any)
	if !isOperations {
		keysBelow(nil, nil)
	}
	for i, operation := range operations {
		for _, key := range []string{"from", "path"} {
			at, end := schema.Path{i, key}, 0
			var steps []string
			for _, token := range strings.Split(schema.Get[string](operation, key), "/")[1:] {
				end += len("/") + len(token)
				if steps = append(steps, jsonpointer.Unescape(token)); isField(steps) {
					uses = append(uses, use{at, d.Inside(d.Find(at).Value, schema.Range{Start: end - len(token), End: end}), true})
				}
			}
			if key == "path" {
				keysBelow(schema.Path{i, "value"}, steps)
			}
		}
	}
	return uses
}

// isStep reports whether a step of a JSON pointer is that of a field's path.
func isStep(token string, step any) bool {
	if _, isItem := step.(int); isItem {
		_, err := strconv.Atoi(token)
		return err == nil || token == "-"
	}
	return step == anyKey || token == step
}

// exactly returns a path whose indices stand only for themselves.
func exactly(path schema.Path) schema.Path {
	spelt := make(schema.Path, len(path))
	for i, step := range path {
		spelt[i] = fmt.Sprint(step)
	}
	return spelt
}
