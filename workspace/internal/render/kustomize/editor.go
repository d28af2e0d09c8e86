package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// An Editor changes a kustomization, and notes where each change is written.
type Editor struct {
	spec  schema.Object
	edits []edit
	gaps  []gap
}

type edit struct {
	at   schema.Path
	from document.Place
}

// Get returns what the kustomization has at a path.
func (e *Editor) Get(at ...any) any { return schema.Get[any](e.spec, at...) }

// Set writes a value, which must be of the type that kustomize takes there, at a path whose parent exists.
func (e *Editor) Set(at schema.Path, value any, from document.Place) {
	at.Set(e.spec, value)
	e.edits = append(e.edits, edit{at, from})
}

// Append adds an item to one of the kustomization's lists.
func (e *Editor) Append(field string, item any, from document.Place) {
	list := schema.Get[[]any](e.spec, field)
	e.spec[field] = append(list, item)
	e.edits = append(e.edits, edit{schema.Path{field, len(list)}, from})
}

// Lacks notes why some resources are missing from the kustomization.
func (e *Editor) Lacks(reason string) { e.gaps = append(e.gaps, gap{reason: reason, adds: true}) }

// Named returns the index of the item of a list that has a name, or -1.
func (e *Editor) Named(field, name string) int {
	return slices.IndexFunc(schema.Get[[]any](e.spec, field), func(item any) bool { return schema.Get[string](item, "name") == name })
}

// SetNamed puts an item in the place of the one that has its name, or else adds it.
func (e *Editor) SetNamed(field string, item schema.Object, from document.Place) {
	if i := e.Named(field, schema.Get[string](item, "name")); i >= 0 {
		e.Set(schema.Path{field, i}, item, from)
	} else {
		e.Append(field, item, from)
	}
}

// AppendPatches adds the entries of a list of patches that is written at a place.
func (e *Editor) AppendPatches(patches any, from document.Place) {
	for i, written := range schema.Get[[]any](patches) {
		entry := Strings(written, "patch", "path")
		if target := schema.Get[schema.Object](written, "target"); target != nil {
			entry["target"] = Strings(target, targetKeys...)
		}
		for key, value := range schema.Get[schema.Object](written, "options") {
			if value == true {
				entry["options"] = merged(entry["options"], key, value)
			}
		}
		e.Append("patches", entry, from.Child(i))
	}
}

// AppendComponents adds the components that some settings list for a folder. The list is written at a place.
func (e *Editor) AppendComponents(c *query.Ctx, dir string, settings schema.Object, from document.Place) {
	for i, written := range schema.Get[[]any](settings, "components") {
		component, _ := written.(string)
		isIgnored := settings["ignoreMissingComponents"] == true && !files.Stat.Get(c, filepath.Join(dir, component)).Exists()
		if component != "" && !isIgnored {
			e.Append("components", component, from.Child(i))
		}
	}
}

func merged(mapping any, key string, value any) schema.Object {
	all := schema.Object{key: value}
	for key, value := range schema.Get[schema.Object](mapping) {
		all[key] = value
	}
	return all
}

// Strings returns those of some entries of a mapping that are strings with some text.
func Strings(mapping any, keys ...string) schema.Object {
	found := schema.Object{}
	for _, key := range keys {
		if text := schema.Get[string](mapping, key); text != "" {
			found[key] = text
		}
	}
	return found
}

// top returns the folder that a build starts at.
func (p *Plan) top(c *query.Ctx, key folderKey) *folder {
	if p.options.Edit == nil {
		return folders.Get(c, key)
	}
	f := newFolder(key)
	if p.options.Generated != nil {
		f.file, f.spec = filepath.Join(key.Dir, konfig.DefaultKustomizationFileName()), schema.Object{}
	} else if !f.read(c) {
		return f
	}
	e := &Editor{spec: f.spec}
	p.options.Edit(e)
	p.edits, f.empty = e.edits, f.empty && len(e.edits) == 0
	vet(c, f)
	f.gaps = append(f.gaps, e.gaps...)
	if p.options.given != nil {
		f.steps = slices.Insert(f.steps, 0, &step{folder: f, at: schema.Path{"resources", 0}})
		f.steps[0].take(p.options.given)
	}
	for _, st := range f.steps {
		if p.isUnfilled(st, schema.Get[any](st.item, "target")) {
			f.gaps = append(f.gaps, gap{at: st.at, reason: "the target of a patch is not filled in yet"})
		}
	}
	return f
}

// isUnfilled reports whether a step is an edit with a placeholder in a part of it.
func (p *Plan) isUnfilled(st *step, part any) bool {
	if !p.options.Unfilled || st.folder.dir != p.dir || !slices.ContainsFunc(p.edits, func(e edit) bool { return e.at.HasPrefix(st.at...) }) {
		return false
	}
	text := fmt.Sprint(part)
	return strings.Contains(text, "${") || strings.Contains(text, "{{")
}

// written returns where a place in the edited kustomization is really written.
func (p *Plan) written(place document.Place) document.Place {
	if place.File != p.folders[0].file {
		return place
	}
	for _, e := range slices.Backward(p.edits) {
		if place.Path.HasPrefix(e.at...) {
			from := e.from.Child(place.Path[len(e.at):]...)
			from.Inner, from.InnerObject = place.Inner, place.InnerObject
			return from
		}
	}
	if p.options.Generated != nil {
		return *p.options.Generated
	}
	return place
}
