package analysis

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A chunkResult is what was found in one document, wherever it stands in its file.
type chunkResult struct {
	// manifest means that the document makes its file a manifest file.
	manifest bool
	findings []chunkFinding
	objects  []Object
}

// A verdict is what the cluster says of one object.
type verdict struct {
	Object
	problems []schema.Problem
	lookup   schema.Lookup
	// forTool means that a tool reads the object, and no cluster ever sees it.
	forTool bool
}

// unrendered is the result for a document that a template engine has yet to make.
func unrendered(document string) *chunkResult {
	if !role.LooksLikeManifest(document) {
		return &chunkResult{}
	}
	return &chunkResult{manifest: true, objects: []Object{{Skipped: SkippedUnrendered}}}
}

func judgeChunk(s *workspace.Snapshot, path string, situation fileContext, source syntax.Source) *chunkResult {
	d := s.Read(source)
	if d == nil {
		return unrendered(source.Text)
	}
	result := &chunkResult{manifest: role.IsManifest(d.Value) || d.Broken && role.LooksLikeManifest(d.Text)}
	var room findingRoom
	for _, fault := range d.Faults {
		if room.take(fault.Severity) {
			result.findings = append(result.findings, findingOfFault(fault))
		}
	}
	if d.Broken {
		result.objects = []Object{{Skipped: SkippedUnreadable}}
	}
	if d.Value == nil {
		return result
	}
	for _, item := range role.Items(d.Value) {
		v := judge(s, path, situation, item.Value)
		if v.forTool && item.Path == nil {
			return &chunkResult{}
		} else if v.forTool {
			continue
		}
		for _, problem := range v.problems {
			if !room.take(problem.Severity) {
				continue
			}
			found := findingOfProblem(d, item, v.lookup, problem)
			found.Object = len(result.objects)
			result.findings = append(result.findings, found)
		}
		result.objects = append(result.objects, v.Object)
	}
	return result
}

// judge gives the verdict on one value that kubectl would send, as seen from a file.
func judge(s *workspace.Snapshot, path string, situation fileContext, value any) verdict {
	switch {
	case role.IsTool(schema.GVKOf(value)):
		return verdict{forTool: true}
	case role.HasUnknownKind(value):
		return verdict{Object: Object{Skipped: SkippedUnrendered}}
	}
	if problems := checkIdentity(value); problems != nil {
		if situation.Role == kustomize.Patch { // its target may say what it is
			return verdict{}
		}
		return verdict{problems: problems}
	}
	object := role.WithoutSOPS(value.(schema.Object)) // checkIdentity has seen to it
	gvk := schema.GVKOf(object)
	v := verdict{Object: Object{GVK: gvk, Name: schema.Get[string](object, "metadata", "name")}}
	view := s.View(path)
	v.lookup, v.problems = situation.validate(view, object)
	if len(v.lookup.Choices) > 0 {
		v.problems = role.Certain(v.lookup.Choices[0].Kind, object, v.problems, func(trial schema.Object) []schema.Problem {
			_, problems := situation.validate(view, trial)
			return problems
		})
	}
	if situation.Fixture {
		v.problems = role.OfFixture(object, v.problems)
	}
	v.Reads = view.Reads()
	switch {
	case len(v.lookup.Choices) > 0:
		if e := v.lookup.Choices[0].Entry; e != nil {
			v.Template = workspace.SourceOf(e).File.Path
		}
	case hasCode(v.problems, schema.CodeUnknownKind):
		v.Skipped = SkippedUnknownKind
	case hasCode(v.problems, schema.CodeBrokenTemplate):
		v.Skipped = SkippedBrokenTemplate
	}
	if situation.Early && len(v.Reads.Kinds) > 0 {
		v.problems = nil
	}
	return v
}

func hasCode(problems []schema.Problem, code schema.Code) bool {
	return slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Code == code })
}

// checkIdentity returns kubectl's objections to a value that does not say what it is.
func checkIdentity(value any) []schema.Problem {
	object, ok := value.(schema.Object)
	if !ok {
		problem := schema.Errorf(schema.CodeInvalidDocument, nil, "a document must be a mapping with apiVersion and kind")
		if _, isList := value.([]any); isList {
			problem.Message += `; separate several objects with ---, or put them under "items" of a v1 List`
		}
		return []schema.Problem{problem}
	}
	var problems []schema.Problem
	for _, key := range []string{"apiVersion", "kind"} {
		at := schema.Path{key}
		switch name, isString := object[key].(string); {
		case object[key] != nil && !isString:
			problems = append(problems, schema.WrongType(at, object[key], "string"))
		case name == "":
			problems = append(problems, missingIdentity(object, key))
		case key == "apiVersion" && (strings.Count(name, "/") > 1 || strings.HasSuffix(name, "/")):
			problems = append(problems, schema.Errorf(schema.CodeInvalidValue, at, "apiVersion must be GROUP/VERSION or v1, not %s", schema.Quote(name)))
		}
	}
	return problems
}

func missingIdentity(object schema.Object, key string) schema.Problem {
	for _, written := range schema.SortedKeys(object) {
		problem := schema.Errorf(schema.CodeUnknownField, schema.Path{written}, "unknown field %s", schema.Quote(written))
		if problem = problem.AtKey().Suggest(written, []string{key}); problem.Suggestion != "" {
			return problem
		}
	}
	return schema.MissingField(schema.Path{key})
}
