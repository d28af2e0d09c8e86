package main

import (
	"testing"
	"testing/fstest"
)

func TestBundleDropsDescriptionsButNotPropertiesOfThatName(t *testing.T) {
	module := fstest.MapFS{"crds/a.yaml": {Data: []byte(`kind: Namespace
---
kind: CustomResourceDefinition
metadata: {name: a, labels: {b: c}}
spec: {versions: [{schema: {openAPIV3Schema: {description: x, properties: {description: {description: y, type: string}}}}}]}
`)}}
	const want = `[
{"metadata":{"name":"a"},"spec":{"versions":[{"schema":{"openAPIV3Schema":{"properties":{"description":{"type":"string"}}}}}]}}
]
`
	if got, err := bundle(module, []string{"crds/*.yaml"}); err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := bundle(module, []string{"absent/*"}); err == nil {
		t.Error("a glob that matches nothing is accepted")
	}
}
