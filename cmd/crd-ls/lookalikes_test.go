package main

import (
	"fmt"
	"strings"
	"testing"
)

const smallChart = "{apiVersion: v2, name: c, version: 1.0.0}\n"

// Each of these looks like something that is treated otherwise.
func TestLookalikes(t *testing.T) {
	policyFor := func(resource, expression string) string {
		return replaced(admissionPolicy("p", expression), "deployments", resource)
	}
	composition := func(input string) string {
		return "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: a}\nspec:\n  compositeTypeRef: {apiVersion: ex.org/v1, kind: Deployment}\n" +
			"  mode: Pipeline\n  pipeline:\n  - step: a\n    functionRef: {name: f}\n    input: " + input + "\n"
	}
	var longKeys strings.Builder
	for i := range 7000 {
		fmt.Fprintf(&longKeys, "  %0244d: ''\n", i)
	}
	for name, c := range map[string]struct {
		files tree
		want  []string
	}{
		"a commit that reads as a quantity": {tree{
			"a.yaml": "{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: a}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}\n---\n" +
				"{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: a, annotations: {commit: '12e4567'}}, spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 2}}}]}}\n",
		}, []string{"a.yaml:3 error policy-denied"}},
		"a size that is all in the keys": {tree{
			"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + strings.ReplaceAll(longKeys.String(), "  0", "  k"),
		}, []string{"a.yaml:4 error too-large"}},
		"an item with the kind of its list": {tree{
			"p.yaml": policyFor("configmaps", "false"), "a.yaml": "{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a, namespace: a}}]}\n",
		}, []string{"a.yaml:1 error policy-denied"}},
		"a port that the server picks": {tree{
			"p.yaml": policyFor("services", "object.spec.healthCheckNodePort < 32700"),
			"a.yaml": "{apiVersion: v1, kind: Service, metadata: {name: a, namespace: a}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}\n",
		}, nil},
		"a finalizer that a controller adds": {tree{
			"p.yaml": policyFor("pods", "has(object.metadata.finalizers)"),
			"a.yaml": "{apiVersion: batch/v1, kind: Job, metadata: {name: a, namespace: a}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}\n",
		}, nil},
		"an empty ExpansionTemplate": {tree{
			"a.yaml": "{apiVersion: expansion.gatekeeper.sh/v1alpha1, kind: ExpansionTemplate, metadata: {name: a}, spec: {applyTo: [], templateSource: a, generatedGVK: {kind: Pod}}}\n",
		}, []string{"a.yaml:1 error invalid-value"}},
		"a kind that a patch set writes": {tree{"a.yaml": composition(`{apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, patchSets: [{name: s, patches: [{fromFieldPath: spec.k, toFieldPath: kind}]}],
      resources: [{name: a, base: {apiVersion: v1, kind: ConfigMap, stringData: {a: b}}, patches: [{type: PatchSet, patchSetName: s}]}]}`)}, nil},
		"the archive of a chart with a longer name": {tree{
			"Chart.yaml":              "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: oauth, version: 1.0.0, repository: 'https://charts.example.com'}]}\n",
			"charts/oauth2-1.0.0.tgz": archiveOf(t, tree{"oauth2/Chart.yaml": replaced(smallChart, "name: c", "name: oauth2")}), "templates/a.yaml": `# {{ include "oauth.name" . }}`,
		}, []string{"Chart.yaml:1 info not-fetched"}},
		"an empty value of an ApplicationSet": {tree{
			"c/Chart.yaml": smallChart, "c/values.yaml": "old: x\n", "c/templates/a.yaml": `{{ if and .Values.new .Values.old }}{{ fail "only one" }}{{ end }}`,
			"a.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a}, spec: {generators: [{list: {elements: [{e: a}]}}], template: {metadata: {name: '{{e}}'},
  spec: {project: a, destination: {namespace: a}, source: {repoURL: 'https://example.com/r.git', path: c, helm: {valuesObject: {old: '', new: z}}}}}}}`,
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.enter(t)
			expectFindings(t, "", "--policies . --unknown-kinds ignore", c.want...)
		})
	}
}

func TestEmptyPathIsRefused(t *testing.T) {
	tree{"bad.yaml": badConfigMap}.enter(t)
	var output strings.Builder
	if status := run(t.Context(), []string{"check", "--schemas", ""}, nil, &output, &output); status != exitFailure {
		t.Errorf("the flag gives status %d:\n%s", status, &output)
	}
	tree{".crd-ls.yaml": "schemas: ['']\n"}.write(t)
	if status, _, _ := runLine(t, "", "check"); status != exitFailure {
		t.Errorf("the setting gives status %d", status)
	}
}
