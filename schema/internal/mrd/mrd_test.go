package mrd

import (
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func queues() schema.Object {
	version := func(name string, storage bool) any {
		return schema.Object{"name": name, "served": true, "storage": storage,
			"schema": schema.Object{"openAPIV3Schema": schema.Object{"type": "object"}}}
	}
	return schema.Object{
		"apiVersion": "apiextensions.crossplane.io/v1alpha1", "kind": mrdKind.Kind,
		"metadata": schema.Object{"name": "queues.example.org", "labels": schema.Object{"team": "a"}},
		"spec": schema.Object{
			"group": "example.org", "names": schema.Object{"kind": "Queue", "plural": "queues"},
			"versions": []any{version("v2", true), version("v1", false)},
		},
	}
}

func TestDeriveSortsVersionsAndLeadsBack(t *testing.T) {
	definitions, err := New(schema.Options{}).Derive(queues(), nil)
	if err != nil {
		t.Fatal(err)
	}
	derived, first := definitions[0], definitions[0].Kinds[0]
	if first.Version != "v1" || !first.Namespaced || derived.CRD.Labels != nil || len(derived.Faults()) > 0 {
		t.Errorf("got %+v with faults %v", derived.CRD, derived.Faults())
	}
	if at := first.Declaration(schema.Path{"spec"}); !at.HasPrefix("spec", "versions", 1) {
		t.Errorf("v1 is declared at %s", at)
	}
}

func TestCrossplane1HasNone(t *testing.T) {
	system := New(schema.Options{CrossplaneVersion: 1})
	if _, err := system.Derive(queues(), nil); err == nil || len(system.Kinds()) > 0 {
		t.Error("Crossplane 1 serves MRDs")
	}
}
