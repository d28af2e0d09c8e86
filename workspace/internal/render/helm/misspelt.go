package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// misspeltValues warns of each key that a chart is given and neither declares nor reads, if it is one slip from one that it does.
func (run *rendering) misspeltValues(c *query.Ctx) (faults []render.Fault) {
	own := run.tree.pathOf(engine.ValuesName)
	for i, l := range run.layers {
		if l.hides == nil {
			faults = append(faults, run.slipsIn(c, run.tree, l, nil, run.layerValues()[i])...)
		}
	}
	for _, child := range run.tree.children {
		for _, key := range child.keys {
			if given := schema.Get[schema.Object](valuesIn.Get(c, own), key); len(run.layers) == 0 && !child.isArchive && !child.IsLibrary {
				slips := run.slipsIn(c, child, layer{at: document.Place{File: own}}, schema.Path{key}, given)
				// The parent may keep values of its own there.
				faults = append(faults, slices.DeleteFunc(slips, func(f render.Fault) bool { return valuesRead.Get(c, run.Chart).At(f.At.Path) != nil })...)
			}
		}
	}
	return faults
}

// slipsIn looks at the values for a chart, which lie at a path in a layer.
func (run *rendering) slipsIn(c *query.Ctx, t *tree, l layer, above schema.Path, values schema.Object) (faults []render.Fault) {
	var known *schema.Field
	defaults := valuesIn.Get(c, t.pathOf(engine.ValuesName))
	schema.Walk(values, func(at schema.Path, _ any) {
		if _, isDefault := withFirstItems(at).Find(defaults); isDefault || at.Key() == "" || slices.Contains(at, any("global")) {
			return
		}
		if known == nil { // most releases never need the templates read
			known = knownValues(c, t, nil)
		}
		holder := known
		for _, step := range at.Parent() {
			if holder != nil && !holder.Open {
				holder = holder.Child(step)
			}
		}
		if holder == nil || holder.Open || holder.Child(at.Key()) != nil {
			return
		}
		path := above.Child(at...)
		problem := schema.Warningf(schema.CodeUnknownField, nil, "the chart neither declares nor reads the value %s", path).AtKey().Suggest(at.Key(), holder.Names())
		if !problem.Certain || slices.ContainsFunc(run.Mismatches, func(m engine.Mismatch) bool { return m.Problem.Path.Equal(path) }) {
			return
		}
		fault := render.Fault{Problem: problem, At: l.at.Child(path...)}
		if fault.Certain = false; l.Form != engine.YAML {
			fault.At, fault.OnKey, fault.Suggestion = l.at, false, ""
		}
		faults = append(faults, fault)
	})
	return faults
}

// A slip is a read of a name that is one slip from a declared one.
type slip struct {
	render.Fault
	path schema.Path
}

// slipsRead gives the names that a chart's templates read in at most two places, and that are one slip from one that is declared.
var slipsRead = query.Define("helm.slipsRead", func(c *query.Ctx, dir string) (slips []slip) {
	r := readings.Get(c, dir)
	places := map[string]map[gotemplate.Position]bool{}
	names := make([]string, len(r.References))
	for i, reference := range r.References {
		if names[i] = reference.Path.String(); places[names[i]] == nil {
			places[names[i]] = map[gotemplate.Position]bool{}
		}
		places[names[i]][reference.Position] = true
	}
	for i, reference := range r.References {
		file := r.paths[reference.Source]
		if reference.Text == "" || reference.Unsure || len(places[names[i]]) > 2 || !files.Within(dir, file) {
			continue
		}
		problem, isSlip := slipOf(c, dir, reference.Path)
		if !isSlip {
			continue
		}
		if isOldName := places[reference.Path.Parent().Child(problem.Suggestion).String()][reference.Position]; !isOldName { // the action takes either
			slips = append(slips, slip{render.Fault{Problem: problem, At: document.Place{File: file, Span: new(text.Span(reference.Range))}}, reference.Path})
		}
	}
	return slips
})

// misspeltReads warns of each slip in a template, unless values give that name.
func (run *rendering) misspeltReads(c *query.Ctx) (faults []render.Fault) {
	for _, s := range slipsRead.Get(c, run.Chart) {
		if !run.failsAt(s.At) {
			s.Idle = run.stampOf(s.path[1:])
			faults = append(faults, s.Fault)
		}
	}
	return faults
}

// slipOf returns the warning for a path from a template's dot whose last key is one slip from a declared one.
func slipOf(c *query.Ctx, dir string, at schema.Path) (problem schema.Problem, isSlip bool) {
	holder := gotemplate.FieldAt(builtIn(), at.Parent())
	if at.HasPrefix("Values", schema.Any) {
		holder = gotemplate.FieldAt(declaredValues.Get(c, dir), at[1:].Parent())
	}
	if holder == nil || holder.Child(at.Key()) != nil {
		return problem, false
	}
	problem = schema.Warningf(schema.CodeUnknownField, nil, "the chart declares no %s", "."+at.String()).Suggest(at.Key(), holder.Names())
	isSlip, problem.Code, problem.Certain = problem.Certain, schema.CodeUnresolvedReference, false
	// A chart may take one or several, and may show a value in a comment only.
	isPlural := at.HasPrefix("Values") && strings.TrimSuffix(at.Key(), "s") == strings.TrimSuffix(problem.Suggestion, "s") && !strings.HasSuffix(problem.Suggestion, "s")
	if !isSlip || isPlural {
		return problem, false
	}
	defaults, _ := files.Text(c, filepath.Join(dir, engine.ValuesName)) // a chart needs no values
	return problem, !strings.Contains(defaults, " "+at.Key()+":") && !strings.Contains(defaults, "#"+at.Key()+":")
}

// failsAt reports whether a template has failed in the action at a place, which then has a finding already.
func (run *rendering) failsAt(at document.Place) bool {
	return slices.ContainsFunc(run.Failures, func(f engine.Failure) bool {
		if f.Frame == nil {
			return false
		}
		frame := f.Running()[f.Depth]
		return pathOf(run.Sources[frame.Source]) == at.File && run.trace().Templates[frame.Source].ActionAt(at.Span.Start) == frame.Last().Action
	})
}
