package gatekeeper

import (
	"strconv"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

// holding returns a template with the code, which is CEL if it starts with "cel:".
func holding(t *testing.T, code string) (schema.Object, block) {
	object := withCode(t, "rego: %q", code)
	if cel, ok := strings.CutPrefix(code, "cel:"); ok {
		object = withCEL(t, "variables: [{name: v, expression: "+strconv.Quote(cel)+"}]")
	}
	return object, blocks(object)[0]
}

func TestReferences(t *testing.T) {
	// Each reference is its field below spec, with "!" if it escapes.
	for code, want := range map[string]string{
		`input.parameters.limit > 1`:                         "parameters parameters.limit!",
		`input["parameters"]["max-age"]`:                     "parameters parameters.max-age!",
		`input.parameters.rules[_].key`:                      "parameters parameters.rules parameters.rules[0].key!",
		`r := input.parameters.rules[_]`:                     "parameters parameters.rules!",
		`input.parameters.zones[z].weight`:                   "parameters parameters.zones parameters.zones.*.weight!",
		`input.parameters[name].key`:                         "parameters!",
		`x[input.parameters.limit]`:                          "parameters parameters.limit!",
		`f(input)`:                                           "parameters!",
		`input[k]`:                                           "parameters!",
		"input.parameters\n[1]":                              "parameters!",
		`object.get(input.parameters, "limit", 1)`:           "parameters parameters.limit!",
		`object.get(input, ["parameters", "limit"], 1)`:      "parameters parameters.limit!",
		`object.get(input, ["parameters", name], 1)`:         "parameters!",
		`object.get(input, "review", {})`:                    "",
		`$"a {input.parameters.limit} input {{"b": input}}"`: "parameters parameters.limit! parameters!",
		"input.review; x.input; \"input\"; `input` # input":  "",
		`cel:has(variables.params.rules)`:                    "parameters parameters.rules",
		`cel:variables.params == null`:                       "parameters",
		"cel:variables.params\n  .rules.all(r, r.key != '')": "parameters parameters.rules!",
		`cel:variables.params.?rules[?0].key`:                "parameters parameters.rules parameters.rules[0].key!",
		`cel:params.spec.parameters['limit']`:                "parameters parameters.limit!",
		`cel:size(params.spec) + variables.other`:            "parameters!",
		`cel:r'\' + '''it's params''' // params`:             "",
	} {
		object, b := holding(t, code)
		var got []string
		for _, r := range references(object, nil) {
			name := r.Field[1:].String()
			if written := b.text[r.Within.Start:r.Within.End]; len(r.Field) > 2 && written != r.Field.Key() || r.Kind.Kind != "Quota" {
				t.Errorf("%s: %s of %s is written %q", code, name, r.Kind.Kind, written)
			}
			if r.Escapes {
				name += "!"
			}
			got = append(got, name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", code, got, want)
		}
	}
}

func TestUndeclaredParameters(t *testing.T) {
	for _, c := range []struct {
		code    string
		changes []any
		want    string
	}{
		{"input.parameters.limt.x", nil, "limt"},
		{"input.parameters.rules[_].name", nil, "name"},
		{`object.get(input.parameters, "other", 1)`, nil, "other"},
		{"input.parameters.free.x; input.parameters.zones.a.weight", nil, ""},
		{"input.parameters.x", []any{openAPIPath, "null"}, "x"},
		{"input.parameters.x", []any{openAPIPath, "null", versionPath, v1beta1}, ""},
		{"input.parameters.x", []any{versionPath, v1beta1}, "x"},
		{"input.parameters.x", []any{limitPath, "unreadable"}, ""},
	} {
		got := ""
		for _, p := range undeclaredParameters(template(t, append(c.changes, targetPath.Child("rego"), strconv.Quote(c.code))...)) {
			got += c.code[p.Within.Start:p.Within.End]
		}
		if got != c.want {
			t.Errorf("%s with %v: warned about %q, want %q", c.code, c.changes, got, c.want)
		}
	}
}

func TestComplete(t *testing.T) {
	// The cursor is at ‸. The last offer is accepted.
	for code, want := range map[string]string{
		"f(input.parameters.‸\n}":           "f(input.parameters.zones\n}",
		"input.parameters.rules[_].k‸ay ==": "input.parameters.rules[_].key ==",
		"x[input.parameters.zones[z].‸":     "x[input.parameters.zones[z].weight",
		"input.‸":                           "input.review",
		"cel:variables.params.?z‸":          "variables.params.?zones",
		"cel:has(variables.‸)":              "has(variables.params)",
		"# input.parameters.‸":              "",
		"input.parameters. # ‸":             "",
		`"input.parameters.‸`:               "",
		"input.review.‸":                    "input.review.userInfo",
		"‸":                                 "",
	} {
		object, b := holding(t, strings.Replace(code, "‸", "", 1))
		got := ""
		for _, offer := range complete(object, b.at, strings.Index(strings.TrimPrefix(code, "cel:"), "‸"), nil) {
			got = b.text[:offer.Replaces.Start] + offer.Text + b.text[offer.Replaces.End:]
			if strings.Contains(got, "max-age") && !strings.Contains(strings.Replace(got, "[?", "[", 1), `s["max-age"]`) {
				t.Errorf("%s: accepting gives %s", code, got)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}
