package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// releasedFiles returns a workspace with the files that the released binary wrote and read.
func releasedFiles(t *testing.T) tree {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/released.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := tree{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// checkInChild returns the findings of check, each as "FILE:LINE SEVERITY CODE".
// The released settings choose a Kubernetes release, which needs a process of its own.
func checkInChild(t *testing.T, args ...string) []string {
	t.Helper()
	stdout, runErr := childCommand(t, ".", append([]string{"check", "--format", "json"}, args...)...).Output()
	var output struct {
		Diagnostics []struct {
			File, Severity, Code string
			Line                 int
		}
	}
	if err := json.Unmarshal(stdout, &output); err != nil {
		t.Fatalf("check %v ends with %v, and prints no JSON: %v\n%s", args, runErr, err, stdout)
	}
	var findings []string
	for _, d := range output.Diagnostics {
		findings = append(findings, fmt.Sprintf("%s:%d %s %s", d.File, d.Line, d.Severity, d.Code))
	}
	return findings
}

func TestReleasedSettingsAreRead(t *testing.T) {
	got, mistakes := config.Parse(releasedFiles(t)[config.FileName], nil)
	if len(mistakes) > 0 {
		t.Errorf("the settings have the mistakes %v", mistakes)
	}
	want := config.Settings{
		Cluster: schema.Options{
			KubernetesVersion: "1.34",
			CrossplaneVersion: 2,
			APIVersions:       []string{"resource.k8s.io/v1beta2"},
			FeatureGates:      map[string]bool{"ImageVolume": true},
		},
		Schemas: []string{".vendor"},
		Exclude: []string{"./generated"},
		Policy: config.Policy{
			UnknownKinds: new(schema.Error),
			SkipGroups:   []string{"*.private.example"},
			Severities:   map[schema.Code]schema.Severity{schema.CodeDuplicateKey: schema.Error},
		},
		Overrides: []config.Override{{
			Paths: []string{"./drafts/"},
			Policy: config.Policy{
				UnknownKinds: new(schema.Warning),
				SkipGroups:   []string{"draft.example"},
				Severities:   map[schema.Code]schema.Severity{schema.CodeUnknownField: schema.Warning},
			},
		}},
		DiagnosticsScope: "open",
		LoadRestrictor:   "none",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the settings (-want +got):\n%s", diff)
	}
}

func TestReleasedWorkspaceGivesTheSameFindings(t *testing.T) {
	releasedFiles(t).enter(t)
	want := []string{
		"drafts/policy.yaml:4 warning unknown-kind",
		"drafts/policy.yaml:6 warning unknown-field",
		"new/policy.yaml:2 error unknown-kind",
		"new/policy.yaml:6 error duplicate-key",
		"new/schemas.yaml:2 error invalid-value", // by the imported CRD
		"new/schemas.yaml:4 error invalid-value", // by the imported JSON Schema
		"new/schemas.yaml:6 error invalid-value", // by the setting schemas
	}
	if diff := cmp.Diff(want, checkInChild(t, "--baseline", "baseline.json")); diff != "" {
		t.Errorf("the findings beyond the baseline (-want +got):\n%s", diff)
	}
}

// Without this, a baseline would also seem to work if its findings were lost.
func TestReleasedBaselineHasFindingsToHide(t *testing.T) {
	releasedFiles(t).enter(t)
	want := []string{
		"known/chair.yaml:7 warning conflicting-template",
		"known/plain.yaml:1 error unknown-field",
		"known/prod/port.yaml:5 error invalid-value",
		"known/seat.yaml:7 warning conflicting-template",
		"known/secret.yaml:5 error invalid-value",
		"known/secret.yaml:11 error wrong-type",
	}
	if got := checkInChild(t, "known", "shared"); !slices.Equal(got, want) {
		t.Errorf("without the baseline there is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestImportingAReleasedSchemaAgainChangesNothing(t *testing.T) {
	files := releasedFiles(t)
	files.enter(t)
	expectRun(t, files[config.SchemaFolder+"/example.com/lamps.yaml"], []string{"import", "-"}, 0, "0 written, 1 unchanged")
}

func TestABaselineHidesAFindingThatHasMovedIntoItsPatch(t *testing.T) {
	tree{
		"map.yaml": goodConfigMap, "p.yaml": "- {op: remove, path: /absent/key}\n",
		"kustomization.yaml":        "resources: [map.yaml]\npatches: [{path: p.yaml, target: {kind: ConfigMap}}]\n",
		"inline/map.yaml":           goodConfigMap,
		"inline/kustomization.yaml": "resources: [map.yaml]\npatches: [{patch: '- {op: remove, path: /absent/key}', target: {kind: ConfigMap}}]\n",
		"baseline.json": `{"version": 1, "findings": [
			{"file": "kustomization.yaml", "field": "patches[].path", "code": "build-failed", "message": "kustomize build fails", "count": 1},
			{"file": "inline/kustomization.yaml", "field": "patches[]", "code": "build-failed", "message": "kustomize build fails", "count": 1}]}`,
	}.enter(t)
	expectFindings(t, "", "", "inline/kustomization.yaml:2 error build-failed", "p.yaml:1 error build-failed")
	expectFindings(t, "", "--baseline baseline.json")
}

func TestABasesKnownFindingHidesNoNewOneInItsPatch(t *testing.T) {
	tree{"base/kustomization.yaml": "resources: [map.yaml]\n", "base/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: old}"}.enter(t)
	expectFindings(t, "", "--baseline baseline.json --write-baseline")
	tree{"prod/kustomization.yaml": "resources: [../base]\npatches: [{patch: '- {op: add, path: /immutable, value: new}', target: {kind: ConfigMap}}]\n"}.write(t)
	expectFindings(t, "", "--baseline baseline.json", "prod/kustomization.yaml:2 error wrong-type")
}
