package main

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

func TestCRDsFormats(t *testing.T) {
	tree{"a/crd.yaml": widgetsCRD, "copy.yaml": widgetsCRD, "w.yaml": badWidget}.enter(t)
	_, table, _ := runLine(t, "", "crds a")
	if got, want := strings.Join(strings.Fields(table), " "), "KIND GROUP VERSIONS SCOPE SYSTEM SOURCE Widget example.com v1 Namespaced Kubernetes a/crd.yaml:8"; got != want {
		t.Errorf("the table is %q, want %q", got, want)
	}

	var list, single schema.Object
	_, asJSON, _ := runLine(t, "", "crds --format json")
	if err := json.Unmarshal([]byte(asJSON), &list); err != nil {
		t.Fatal(err)
	}
	items := schema.Get[[]any](list, "items")
	if list["apiVersion"] != "v1" || list["kind"] != "List" || len(items) != 1 || schema.Get[string](items[0], "spec", "names", "listKind") != "WidgetList" {
		t.Fatalf("want a List of one CRD with defaults, got\n%s", asJSON)
	}
	_, asYAML, _ := runLine(t, "", "crds --format yaml")
	if err := yaml.Unmarshal([]byte(asYAML), &single); err != nil || !reflect.DeepEqual(any(single), items[0]) {
		t.Errorf("the YAML differs from the JSON: %v\n%s", err, asYAML)
	}

	expectRun(t, "", []string{"crds", "--format", "jsonschema"}, exitFailure, "--output-dir")
	expectRun(t, "", []string{"crds", "--format", "jsonschema", "--output-dir", "out"}, 0)
	if content, err := os.ReadFile("out/example.com/widget_v1.json"); !strings.Contains(string(content), `"additionalProperties": false`) {
		t.Errorf("the JSON Schema is not strict: %v\n%s", err, content)
	}
}

func TestCRDsOfTheExamplesAreValid(t *testing.T) {
	status, derived, stderr := runLine(t, "", "crds ../../examples --format yaml")
	if status != 0 {
		t.Fatal(stderr)
	}
	tree{}.enter(t)
	if s := expectFindings(t, derived, "-"); s.Checked < 5 {
		t.Errorf("the examples give only %d CRDs", s.Checked)
	}
}

func TestCRDsNamesABrokenTemplate(t *testing.T) {
	broken := strings.NewReplacer("idget", "adget", "type: integer", "type: int").Replace(widgetsCRD)
	tree{"broken.yaml": broken, "crd.yaml": widgetsCRD}.enter(t)
	status, stdout, stderr := runLine(t, "", "crds")
	if status != exitFindings || !strings.Contains(stdout, "Widget") || strings.Contains(stdout, "Wadget") || !strings.HasPrefix(stderr, "broken.yaml:") {
		t.Errorf("status %d\nstdout: %s\nstderr: %s", status, stdout, stderr)
	}
}

func TestCRDsTellsAStubFromABrokenTemplate(t *testing.T) {
	const stub = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\n"
	tree{
		"crd.yaml": widgetsCRD, "kustomization.yaml": "resources: [crd.yaml]\npatches: [{path: used.yaml}]\n",
		"used.yaml": stub, "old-patch.yaml": stub, "tests/01-assert.yaml": stub,
	}.enter(t)
	expectRun(t, "", []string{"crds"}, 0, "Widget")
	tree{"apis/unfinished.yaml": stub}.write(t)
	expectRun(t, "", []string{"crds"}, exitFindings, "apis/unfinished.yaml:2")
}

func TestCRDsWithoutTemplates(t *testing.T) {
	tree{}.enter(t)
	expectRun(t, "", []string{"crds", "--format", "json"}, 0, `"items": []`)
	expectRun(t, "", []string{"crds", "absent"}, exitFailure, "absent")
}

func TestControlCharactersSurviveInYAML(t *testing.T) {
	const description = `"a\x7F\x80\N\x9Fb"`
	tree{"crd.yaml": strings.Replace(widgetsCRD, "default: 1", "description: "+description, 1)}.enter(t)
	expectRun(t, "", []string{"crds", "--format", "yaml"}, 0, description)
	expectRun(t, "", []string{"import", "crd.yaml"}, 0, "1 written")
	if content, err := os.ReadFile(".crd-ls/schemas/example.com/widgets.yaml"); !strings.Contains(string(content), description) {
		t.Errorf("the imported CRD lacks the description: %v\n%s", err, content)
	}
}

func TestCRDsKeepTheApprovalOfAProtectedGroup(t *testing.T) {
	const approval = "api-approved.kubernetes.io: unapproved"
	approved := strings.Replace(sizedWidgetCRD, "example.com}", "example.com, annotations: {"+approval+"}}", 1)
	tree{"crd.yaml": strings.ReplaceAll(approved, "example.com", "example.k8s.io")}.enter(t)
	_, derived, _ := runLine(t, "", "crds --format yaml")
	tree{}.enter(t)
	if s := expectFindings(t, derived, "-"); s.Checked != 1 || !strings.Contains(derived, approval) {
		t.Errorf("the CRD is not approved:\n%s", derived)
	}
}

func TestCRDsListThoseOfAChartThatCheckUses(t *testing.T) {
	tree{
		"chart/Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n", "w.yaml": badWidget,
		"chart/templates/crd.yaml": "{{- if .Values.crds }}\n" + sizedWidgetCRD + "{{- end }}\n",
	}.enter(t)
	expectRun(t, "", []string{"check"}, exitFindings, "w.yaml:4")
	expectRun(t, "", []string{"crds"}, 0, "Widget", "chart/templates/crd.yaml")
}
