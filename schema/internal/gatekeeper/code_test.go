package gatekeeper

import (
	"strings"
	"testing"
)

func TestRego(t *testing.T) {
	rule := func(body string) string { return "package p\nviolation[{\"msg\": msg}] {\n  " + body + "\n}\n" }
	sound := func(imports string) string { return strings.Replace(soundRego, "\n", "\n"+imports+"\n", 1) }
	for rego, want := range map[string]string{
		rule(`msg := external_data({})`):                      "",
		rule(`msg := data.inventory.cluster.x`):               "",
		sound("import future.keywords.in"):                    "",
		rule(`msg := "é" ; 1 => 2`):                           "error rego «>»: unexpected gt",
		rule(`msg := "a"; msg in {"a"}`):                      "error rego «in»: future.keywords",
		rule("a := nmae\n  msg := a"):                         "error rego «nmae»: var nmae is unsafe",
		rule(`msg := "a"; starts_with(msg, "b")`):             `error rego «starts_with»: did you mean "startswith"`,
		rule(`msg := sprintf("a")`):                           `error rego «sprintf("a")»: it takes (format: string`,
		rule(`msg := data.secrets.x`):                         "error rego «data»: not data.secrets",
		sound("import rego.v1")[:25] + "violation contains 1": "error rego «rego.v1»: version: v1",
		sound("import input.review"):                          "error rego «input.review»: whole path",
		sound("import data.other"):                            "error rego «data.other»: only data.lib",
		"package p\nviolation[1] {\n  true\n\n":               "error rego «e»: ends too early",
		"package p\nx := 1\ndeny[1] { true }":                 "error rego «deny[1]»: needs a rule",
		"package p\nviolation[\"no\"] { true }":               `error rego «violation["no"]»: objects with a msg`,
		"package p\nviolation contains {\"msg\": 1} if true":  "error : this is Rego v1",
		rule(`msg := 'a'`):                                    "error rego «'»: double quotes",
		rule(`msg := "a"; true && true`):                      "error rego «&»: its own line",
		rule(`msg := "a"; true || true`):                      "error rego «|»: once for each",
		rule(`// no`):                                         "error rego «/»: start with #",
		rule("msg := 1" + strings.Repeat(" + 1", 5000)):       "info rego: operators in a row",
		rule("msg := " + strings.Repeat("[y | y := ", 30) + "1" + strings.Repeat("]", 30)): "info rego: comprehensions",
		rule("msg := 1" + strings.Repeat("\n[y | y := 1 + 1] != []", 210)):                 "",
		"# nothing": "error : ",
		rule("msg := " + strings.Repeat("[", maxNesting+1000)): "info rego: not compiled",
	} {
		t.Run(want, func(t *testing.T) {
			expect(t, gatekeeper.Kinds(), withCode(t, "rego: %q", rego), wanted(want)...)
		})
	}
}

func wanted(pattern string) []string {
	if pattern == "" {
		return nil
	}
	return strings.Split(pattern, " | ")
}

func TestCode(t *testing.T) {
	const (
		rego = `rego: "package p\nviolation[{\"msg\": 1}] { true }"`
		v1   = `rego: "package p\nviolation contains {\"msg\": 1} if true"`
		cel  = `{engine: K8sNativeValidation, source: {validations: [{expression: "true"}]}}`
	)
	for keys, want := range map[string]string{
		`code: [{engine: Rego, source: {version: v1, ` + v1 + `}}]`:           "",
		`code: [{engine: Rego, source: {version: v1, ` + rego + `}}]`:         "error : `if` keyword",
		`code: [{engine: Rego, source: {version: V1, ` + rego + `}}]`:         `warning version: did you mean "v1"`,
		`code: [{engine: Rego, source: {version: 1, ` + rego + `}}]`:          "error source.version: a string",
		`code: [{engine: Rego, source: {lib: [], ` + rego + `}}]`:             `warning source.lib: did you mean "libs"`,
		`code: [{engine: Rego, source: {}}]`:                                  "error source.rego: missing",
		`code: [{engine: Rego, source: text}]`:                                "error source: a mapping",
		`code: [{engine: Rego}]`:                                              "error source: missing",
		`code: [{engine: rego, source: {}}]`:                                  `error engine: did you mean "Rego"`,
		`code: [{engine: Lua, source: {}}], ` + rego:                          "warning engine: ignores",
		`code: [{engine: Rego, source: {rego: broken}}], ` + rego:             "warning source: replaces it",
		`code: [{engine: Rego, source: {` + rego + `}}], libs: [package lib]`: "warning libs: ignores",
		`code: [` + cel + `], rego: package p`:                                "warning rego «package»: not loaded beside CEL",
		`libs: [package lib.a, package util.b], ` + rego:                      "error libs[1] «b»: below lib",
		`libs: [package lib.a, "package lib.b\nx { y }"], ` + rego:            "error libs[1] «y»: unsafe",
	} {
		t.Run(want, func(t *testing.T) { expect(t, gatekeeper.Kinds(), withCode(t, "%s", keys), wanted(want)...) })
	}
}

func TestCEL(t *testing.T) {
	const sound = `validations: [{expression: "true"}], `
	for keys, want := range map[string]string{
		`validations: [{expression: "variables.anyObject.x < variables.params.limit"}]`: "",
		`validations: [{expression: "\n  1 ==\n  objekt.x\n"}]`:                         "error validations[0].expression «objekt»: objekt",
		`validations: [{expression: variables.params.limit}]`:                           "error validations[0].expression: bool",
		`validations: [{expression: true}]`:                                             "error validations[0].expression: a string",
		`validations: [{expression: "1 == objekt"}], generateVAP: false`:                "warning expression «objekt»: objekt",
		`validations: [{expression: "variables.params.limt > 1"}]`:                      `warning expression «limt»: did you mean "limit"`,
		`validations: [{expression: "1 ==\n  2 +\n"}]`:                                  "error expression «  2 +»: ends too early",
		`validations: []`:    "error source.validations: at least one",
		`generateVAP: false`: "",
		sound + `variables: [{name: a-b, expression: "1"}]`:         "error variables[0].name: ",
		sound + `variables: [{name: anyObject, expression: "1"}]`:   "error variables[0].name: reserves",
		sound + `matchCondition: [{name: gatekeeper_internal_a}]`:   "error matchCondition[0].name: reserves",
		sound + `matchCondition: [{name: a, expression: "1"}]`:      "error matchCondition[0].expression: bool",
		sound + `matchConditions: [{name: a, expression: "1 ==="}]`: `warning matchConditions: did you mean "matchCondition"`,
		sound + `failurePolicy: fail`:                               `error failurePolicy: did you mean "Fail"`,
	} {
		t.Run(want, func(t *testing.T) { expect(t, gatekeeper.Kinds(), withCEL(t, keys), wanted(want)...) })
	}
}
