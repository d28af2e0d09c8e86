package gatekeeper

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

var gatekeeper = New(schema.Options{})

func parse(t *testing.T, text string) schema.Object {
	t.Helper()
	var object schema.Object
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

const (
	soundSchema = `{type: object, properties: {limit: {type: integer}, "max-age": {type: string},
		rules: {type: array, items: {type: object, properties: {key: {type: string}}}},
		zones: {type: object, additionalProperties: {type: object, properties: {weight: {type: integer}}}},
		free: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`
	soundRego = "package p\nviolation[{\"msg\": \"no\"}] { input.review.dryRun }\n"
)

// template returns a valid template with changes: pairs of a path and a value in YAML.
func template(t *testing.T, changes ...any) schema.Object {
	t.Helper()
	object := parse(t, fmt.Sprintf(
		"apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nmetadata: {name: quota}\n"+
			"spec: {crd: {spec: {names: {kind: Quota}, validation: {openAPIV3Schema: %s}}}, targets: [{target: admission.k8s.gatekeeper.sh, rego: %q}]}",
		soundSchema, soundRego))
	for i := 0; i < len(changes); i += 2 {
		changes[i].(schema.Path).Set(object, parse(t, "value: "+changes[i+1].(string))["value"])
	}
	return object
}

// withCode returns a template whose target has these keys beside its name.
func withCode(t *testing.T, format string, args ...any) schema.Object {
	t.Helper()
	return template(t, targetPath, "{target: admission.k8s.gatekeeper.sh, "+fmt.Sprintf(format, args...)+"}")
}

func withCEL(t *testing.T, keys string) schema.Object {
	t.Helper()
	return withCode(t, "code: [{engine: K8sNativeValidation, source: {%s}}]", keys)
}

func kindOf(t *testing.T, kinds []*schema.Kind, object schema.Object) *schema.Kind {
	t.Helper()
	for _, kind := range kinds {
		if kind.GVK == schema.GVKOf(object) {
			return kind
		}
	}
	t.Fatalf("no kind %v", schema.GVKOf(object))
	return nil
}

// expect compares problems with patterns of the form "severity place «token»: part of the message",
// where the place is the end of the path and the token is what Within covers.
func expect(t *testing.T, kinds []*schema.Kind, object schema.Object, want ...string) {
	t.Helper()
	before := runtime.DeepCopyJSON(object)
	var got []string
	for _, p := range schema.Distinct(kindOf(t, kinds, object).Validate(object, nil)) {
		place := p.Path.String()
		if p.Within != nil {
			place += " «" + schema.Get[string](object, p.Path...)[p.Within.Start:p.Within.End] + "»"
		}
		got = append(got, fmt.Sprintf("%s %s: %s", p.Severity, place, p.Message))
	}
	if fmt.Sprint(before) != fmt.Sprint(object) {
		t.Error("Validate changed the object")
	}
	same := len(got) == len(want)
	for i := 0; same && i < len(want); i++ {
		severity, rest, _ := strings.Cut(want[i], " ")
		place, message, _ := strings.Cut(rest, ": ")
		_, gotMessage, found := strings.Cut(got[i], place+": ")
		same = strings.HasPrefix(got[i], severity) && found && strings.Contains(gotMessage, message)
	}
	if !same {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
