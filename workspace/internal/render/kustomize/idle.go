package kustomize

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// findIdle adds a warning for each patch and each entry of images that matches nothing, which kustomize passes over in silence.
func (p *Plan) findIdle(c *query.Ctx, output *render.Output) {
	images := sync.OnceValue(func() []string { return p.imagesIn(output.Built) })
	for i, st := range p.steps {
		target := schema.Get[schema.Object](st.item, "target")
		if target == nil && st.at[0] != "images" {
			continue
		}
		var fault render.Fault
		var isIdle bool
		switch {
		case output.Partial:
		case target == nil:
			fault, isIdle = p.idleImage(st, images)
		default:
			fault, isIdle = p.idlePatch(c, i, target, output)
		}
		if !isIdle {
			output.Effective = append(output.Effective, p.keyOf(st))
			continue
		}
		fault.Code, fault.Severity, fault.Idle = schema.CodeNoMatch, schema.Warning, p.keyOf(st)
		output.Faults = append(output.Faults, fault)
	}
}

// keyOf is the same for a step in every build that has it. It leaves out the patch, which variables may change.
func (p *Plan) keyOf(st *step) uint64 {
	aim, _ := json.Marshal([]any{schema.Get[any](st.item, "target"), schema.Get[any](st.item, "name")}) // they came from JSON
	return query.Stamp(p.written(document.Place{File: st.folder.file, Path: st.at}).File, string(aim))
}

func (p *Plan) idlePatch(c *query.Ctx, index int, target schema.Object, output *render.Output) (render.Fault, bool) {
	if slices.ContainsFunc(output.Dropped, func(dropped document.Place) bool { return selects(target, dropped.Object) }) {
		return render.Fault{}, false
	}
	st := p.steps[index]
	// The closest object is the one that meets the most keys. A later step may have given it its namespace.
	missed, names, kinds := "kind", []string{}, []string{}
	for _, built := range output.Objects {
		from := built.SourceMap.(sourceMap).origin
		kinds = append(kinds, from.identity().Kind)
		if from.text != nil && !takes(target, "kind", from.Object.Kind) { // most objects need no decoding
			continue
		}
		o := newCandidate(built.JSON, from)
		key := o.missedKey(target)
		if key == "" && takes(target, "namespace", o.written.Namespace) {
			return render.Fault{}, false
		} else if key == "" {
			key = "namespace"
		}
		if slices.Index(narrowingKeys, key) > slices.Index(narrowingKeys, missed) {
			missed = key
		}
		names = append(names, o.written.Name)
	}
	if missed != "kind" && p.mayMatch(c, index, target) {
		return render.Fault{}, false
	}
	at, written := document.Place{File: st.folder.file, Path: st.at}.Child("target", missed), schema.Get[string](target, missed)
	switch missed {
	case "kind":
		return suggesting(faultAt(at, "this patch matches nothing: no object has the kind %s", schema.Quote(written)), written, kinds), true
	case "name":
		return suggesting(faultAt(at, "this patch matches nothing: no such object is named %s", schema.Quote(written)), written, names), true
	case "namespace":
		return faultAt(at, "this patch matches nothing: no such object is in %s yet, as a kustomization sets its namespace after its patches", schema.Quote(written)), true
	}
	return faultAt(at, "this patch matches nothing: no such object meets its %s", missed), true
}

// mayMatch asks kustomize whether a target takes an object, with a patch that fails on any.
func (p *Plan) mayMatch(c *query.Ctx, index int, target schema.Object) bool {
	st := p.steps[index]
	if st.at[0] != "patches" { // the older field is applied after the names have changed
		return true
	}
	probe := &step{folder: st.folder, at: st.at, item: schema.Object{"target": target, "patch": `[{"op": "test", "path": "/kind", "value": 0}]`}}
	reply, err := p.before(index, probe).build(c, onlyFailure)
	return err != nil || reply.Failure != ""
}

var imageValue = regexp.MustCompile(`(?i)image"?: *["']?((?:[\w.-]+(?::\d+)?/)*[\w.-]+)`)

func (p *Plan) imagesIn(paths []string) (images []string) {
	for _, path := range paths {
		for _, match := range imageValue.FindAllSubmatch(p.sources[path].text, -1) {
			images = append(images, string(match[1]))
		}
	}
	return images
}

func (p *Plan) idleImage(entry *step, images func() []string) (render.Fault, bool) {
	name := schema.Get[string](entry.item, "name")
	pattern, err := regexp.Compile(`^(?:` + name + `)$`) // as kustomize takes it
	if err != nil || strings.ContainsAny(name, ":@$") || slices.ContainsFunc(images(), pattern.MatchString) {
		return render.Fault{}, false
	}
	for _, st := range p.steps {
		texts := slices.Clone(st.data)
		for _, patch := range st.patches {
			texts = append(texts, patch.text)
		}
		if item, _ := json.Marshal(st.item); st.at[0] != "images" || schema.Get[string](st.item, "newName") == name && st != entry {
			texts = append(texts, item)
		}
		hasName := func(text []byte) bool { return bytes.Contains(text, []byte(name)) }
		namesMoreFields := st.at[0] == "configurations" || st.at[0] == "replacements"
		if slices.ContainsFunc(texts, hasName) && st.resources == "" && st.child == "" || namesMoreFields && p.mentions(name) {
			return render.Fault{}, false
		}
	}
	at := document.Place{File: entry.folder.file, Path: entry.at}.Child("name")
	fault := faultAt(at, "this entry matches nothing: no image is named %s", schema.Quote(name))
	return suggesting(fault, name, images()), true
}

// mentions reports whether a file of resources has a text anywhere.
func (p *Plan) mentions(text string) bool {
	for _, s := range p.sources {
		if bytes.Contains(s.text, []byte(text)) {
			return true
		}
	}
	return false
}
