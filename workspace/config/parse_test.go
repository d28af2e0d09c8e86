package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func vet(o schema.Options) error {
	if o.KubernetesVersion == "0.1" {
		return errors.New("too old")
	}
	return nil
}

func parse(t *testing.T, content string) Settings {
	t.Helper()
	settings, mistakes := Parse(content, vet)
	if mistakes != nil {
		t.Fatalf("%q has the mistakes %v", content, mistakes)
	}
	return settings
}

func TestClusterSettings(t *testing.T) {
	want := schema.Options{KubernetesVersion: "1.30", CrossplaneVersion: 2, FeatureGates: map[string]bool{"A": true, "B": false}}
	for _, content := range []string{
		"kubernetesVersion: 1.30\ncrossplaneVersion: 2\nfeatureGates: {A: true, B: false}\n",
		`{"kubernetesVersion": "1.30", "crossplaneVersion": "2", "featureGates": ["A=true", "B=false"], "apiVersions": null}`,
	} {
		if got := parse(t, content).Cluster; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, want %+v", content, got, want)
		}
	}
}

func TestMistakeNamesItsPlaceAndCostsOnlyItsOwnSetting(t *testing.T) {
	for line, want := range map[string]string{
		"exclud: [a]":                        "2:1 exclude",
		"exclude: a":                         "2:10 exclude",
		"kubernetesVersion: 0.1":             "2:20 too old",
		"crossplaneVersion: 3":               "2:20 one of 1, 2",
		"unknownKinds: fatal":                "2:15 must be one of",
		"severity: {sintax: info}":           "2:12 syntax",
		"skipGroups: ['[']":                  "2:14 not a valid glob",
		"featureGates: [A]":                  "2:16 NAME=true",
		"overrides: [{unknownKinds: error}]": "2:14 paths",
	} {
		settings, mistakes := Parse("diagnosticsScope: open\n"+line, vet)
		if len(mistakes) != 1 || settings.DiagnosticsScope != "open" {
			t.Errorf("%q gives %+v and the mistakes %v", line, settings, mistakes)
			continue
		}
		place, part, _ := strings.Cut(want, " ")
		if m := mistakes[0]; fmt.Sprintf("%d:%d", m.Range.Start.Line+1, m.Range.Start.Column+1) != place || !strings.Contains(m.Message, part) {
			t.Errorf("%q gives %v, want %s", line, m, want)
		}
	}
}

func TestPolicyLayers(t *testing.T) {
	file := parse(t, `
unknownKinds: warning
skipGroups: ["*.skipped.example"]
severity: {duplicate-key: error}
overrides:
- {paths: [vendor/], unknownKinds: ignore, severity: {duplicate-key: info}}
- {paths: [vendor/ours/], unknownKinds: info}
`)
	settings := file.Under(parse(t, "unknownKinds: error"))
	for _, test := range []struct {
		path  string
		code  schema.Code
		group string
		want  schema.Severity
	}{
		{"a.yaml", schema.CodeUnknownKind, "example", schema.Error},
		{"a.yaml", schema.CodeUnknownKind, "a.skipped.example", schema.Ignore},
		{"a.yaml", schema.CodeDuplicateKey, "", schema.Error},
		{"a.yaml", schema.CodeIgnoredText, "", schema.Warning},
		{"vendor/a.yaml", schema.CodeUnknownKind, "example", schema.Ignore},
		{"vendor/ours/a.yaml", schema.CodeUnknownKind, "example", schema.Info},
		{"vendor/ours/a.yaml", schema.CodeDuplicateKey, "", schema.Info},
	} {
		if got := settings.PolicyFor(test.path).Severity(test.code, test.group, schema.Warning); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
