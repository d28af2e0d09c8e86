package analysis

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// withKustomize adds what the kustomizations make of a file.
func (c fileContext) withKustomize(s *workspace.Snapshot, path string) fileContext {
	graph := s.Kustomizations()
	c.Role, c.PatchedKind = graph.Role(path), graph.PatchedKind(path)
	c.Silent = c.Silent || c.Early && c.Role != kustomize.Kustomization && belowKustomization(s, path)
	return c
}

func belowKustomization(s *workspace.Snapshot, path string) bool {
	for dir := filepath.Dir(path); workspace.Within(s.Root().Folder, dir) && dir != path; path, dir = dir, filepath.Dir(dir) {
		if slices.ContainsFunc(kustomize.FilesIn(dir), s.Exists) {
			return true
		}
	}
	return false
}

// diagnoseKustomization reports what is wrong in a kustomization's own text. The files that it names are left to the builds.
func diagnoseKustomization(path, content string) Report {
	chunks := syntax.Split(content)
	for i, chunk := range chunks {
		d := syntax.Parse(chunk.Source)
		if d.Value == nil && !d.Broken {
			continue
		}
		if d.Broken && isTemplate(content) {
			break
		}
		found := new(chunkResult)
		for _, fault := range d.Faults {
			found.findings = append(found.findings, findingOfFault(fault))
		}
		if value, isMapping := d.Value.(schema.Object); isMapping {
			for _, problem := range kustomize.Check(value) {
				found.findings = append(found.findings, findingOfProblem(d, role.Item{Value: value}, schema.Lookup{}, problem))
			}
		}
		for j := range found.findings {
			found.findings[j].Object = -1
		}
		return assemble(path, content, chunks[i:i+1], []*chunkResult{found}) // kustomize reads no further
	}
	return Report{Path: path}
}

// isTemplate reports whether a text that cannot be read may be meant for a template engine.
func isTemplate(content string) bool {
	return strings.Contains(content, "{{") || strings.Contains(content, "{%")
}

// validate is [schema.View.Validate] for an object in a file that kustomize may read.
func (c fileContext) validate(view *schema.View, object schema.Object) (schema.Lookup, []schema.Problem) {
	if c.Role == kustomize.Patch {
		return c.validatePatch(view, object)
	}
	lookup, problems := view.Validate(object)
	if c.Role == kustomize.Unrelated {
		return lookup, problems
	}
	var kept []schema.Problem
	partial := c.Role == kustomize.Beside && hasCode(problems, schema.CodeMissingField)
	for _, p := range problems {
		inShape := p.Code == schema.CodeUnknownField || p.Code == schema.CodeWrongType
		if c.Role == kustomize.UnusedPatch || partial && !inShape { // nothing applies it as it is
			p.Severity = max(p.Severity, schema.Warning)
		}
		if !c.Role.AwaitsBuild(object, p) {
			kept = append(kept, p)
		}
	}
	return lookup, kept
}

func (c fileContext) validatePatch(view *schema.View, patch schema.Object) (schema.Lookup, []schema.Problem) {
	gvk := schema.GVKOf(patch)
	if c.PatchedKind != "" && c.PatchedKind != gvk.Kind {
		return schema.Lookup{}, nil // its own kind means nothing; the build shows its faults
	}
	lookup := view.Lookup(gvk)
	if len(lookup.Choices) == 0 { // whether the kind is served is said of the object that it patches
		return lookup, slices.DeleteFunc(slices.Clone(lookup.Problems), func(p schema.Problem) bool { return p.Severity != schema.Info })
	}
	var problems []schema.Problem
	for _, choice := range lookup.Choices {
		// A kind whose fields cannot be described gives no problems.
		_ = schema.Guard(func() { problems = kustomize.CheckPatch(choice.Fields(), patch) })
		if problems = slices.DeleteFunc(problems, func(p schema.Problem) bool { return c.Role.AwaitsBuild(patch, p) }); len(problems) == 0 {
			break
		}
	}
	return lookup, problems
}
