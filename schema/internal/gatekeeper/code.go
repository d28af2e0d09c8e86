package gatekeeper

import (
	"slices"

	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

const (
	regoEngine = regoschema.Name
	celEngine  = celschema.Name
)

// engines are in the order in which Gatekeeper prefers them.
var engines = []string{celEngine, regoEngine}

// targetPath is the only target that a template may have.
var targetPath = targetsPath.Child(0)

// A source is a template's code for one engine.
type source struct {
	engine string
	// at leads to the mapping with the code: an entry's source, or the target itself.
	at    schema.Path
	value any
}

// entries returns the items of the target's code list.
func entries(template schema.Object) []source {
	var found []source
	for i, entry := range schema.Get[[]any](template, targetPath.Child("code")...) {
		found = append(found, source{schema.Get[string](entry, "engine"), targetPath.Child("code", i, "source"), schema.Get[any](entry, "source")})
	}
	return found
}

// sourceFor returns the code that an engine would be given. The target's own
// rego field replaces a Rego entry.
func sourceFor(template schema.Object, engine string) (source, bool) {
	if rego := schema.Get[string](template, targetPath.Child("rego")...); rego != "" && engine == regoEngine {
		value := schema.Object{"rego": rego}
		if libs := schema.Get[[]any](template, targetPath.Child("libs")...); libs != nil {
			value["libs"] = libs
		}
		return source{engine, targetPath, value}, true
	}
	for _, entry := range entries(template) {
		if entry.engine == engine {
			return entry, true
		}
	}
	return source{}, false
}

func (s source) code() templates.Code {
	return templates.Code{Engine: s.engine, Source: &templates.Anything{Value: s.value}}
}

// shapeProblems returns the source's problems of one code: wrong types, or unknown fields.
func (s source) shapeProblems(code schema.Code) []schema.Problem {
	mapping, _ := s.value.(schema.Object)
	problems := schema.CheckShape(sourceFields[s.engine], mapping)
	return schema.Below(s.at, slices.DeleteFunc(problems, func(p schema.Problem) bool { return p.Code != code }))
}

// unreadable locates the error of an engine that could not decode the source.
func (s source) unreadable(err error) []schema.Problem {
	if _, isMapping := s.value.(schema.Object); !isMapping {
		return []schema.Problem{schema.WrongType(s.at, s.value, "object").AtKey()}
	}
	if problems := s.shapeProblems(schema.CodeWrongType); len(problems) > 0 {
		return problems
	}
	return []schema.Problem{schema.Errorf(schema.CodeInvalidTemplate, s.at, "Gatekeeper cannot read this source: %s", verdict.Tidy(err.Error())).AtKey()}
}

// loadProblems says why the controller could not load the template's code,
// which it does before it creates the CRD.
func loadProblems(template schema.Object) []schema.Problem {
	if cel, ok := sourceFor(template, celEngine); ok {
		_, problems := readCEL(cel)
		return problems
	}
	if rego, ok := sourceFor(template, regoEngine); ok {
		return regoProblems(rego)
	}
	if schema.Get[schema.Object](template, targetPath...) == nil {
		return nil // the webhook refuses it first
	}
	if problems := unknownEngines(template); len(problems) > 0 {
		return problems
	}
	return []schema.Problem{schema.Errorf(schema.CodeMissingField, targetPath.Child("rego"), "the target has no policy; give it rego or code")}
}

func unknownEngines(template schema.Object) []schema.Problem {
	var problems []schema.Problem
	for _, entry := range entries(template) {
		problems = append(problems, oneOf(template, entry.at.Parent().Child("engine"), engines...)...)
	}
	return problems
}

// ignoredCode warns about what Gatekeeper stores and then does not use.
func ignoredCode(template schema.Object) []schema.Problem {
	_, hasCEL := sourceFor(template, celEngine)
	rego, hasRego := sourceFor(template, regoEngine)
	if !hasCEL && !hasRego {
		return nil
	}
	var problems []schema.Problem
	ignored := func(at schema.Path, message string) {
		problems = append(problems, schema.Warningf(schema.CodeDroppedField, at, "%s", message).AtKey())
	}
	note := func(found []schema.Problem, code schema.Code, prefix string) {
		for _, problem := range schema.AtMost(schema.Warning, found) {
			problem.Code, problem.Message = code, prefix+problem.Message
			problems = append(problems, problem)
		}
	}
	note(unknownEngines(template), schema.CodeDroppedField, "Gatekeeper ignores this entry: ")
	if hasCEL && hasRego {
		note(regoProblems(rego), schema.CodeInvalidRego, "not loaded beside CEL, but broken: ")
	}
	inTarget := hasRego && rego.at.Equal(targetPath)
	if libs := targetPath.Child("libs"); !inTarget && len(schema.Get[[]any](template, libs...)) > 0 {
		ignored(libs, "Gatekeeper ignores libs without rego beside it; move them into the Rego entry's source")
	}
	for _, entry := range entries(template) {
		if entry.engine == regoEngine && inTarget {
			ignored(entry.at, "Gatekeeper ignores this source, since the target's rego field replaces it")
		} else {
			note(entry.shapeProblems(schema.CodeUnknownField), schema.CodeDroppedField, "Gatekeeper ignores the ")
		}
	}
	if schema.Get[string](rego.value, "version") != "" {
		note(oneOf(template, rego.at.Child("version"), regoVersions...), schema.CodeDroppedField, "Gatekeeper reads this Rego as v0: ")
	}
	return problems
}
