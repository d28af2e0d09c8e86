package livetest

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
)

func TestPoliciesAgreeWithAPIServer(t *testing.T) {
	server, version := start(t)
	post := func(object schema.Object, options string) (refusal string) {
		url, _ := urlOf(t, server, object)
		response, err := server.Do(http.MethodPost, url+options, object)
		check(t, err)
		var status struct{ Message string }
		if !response.OK() {
			check(t, json.Unmarshal(response.Body, &status))
		}
		return status.Message
	}
	for _, object := range read(t, "testdata/admission/policies.yaml") {
		if refusal := post(object, ""); refusal != "" {
			t.Fatal(refusal)
		}
	}
	const dryRun = "?dryRun=All&fieldValidation=Strict"
	valid := read(t, "testdata/admission/objects.yaml")
	tooMany := runtime.DeepCopyJSON(valid[1]) // the last policy refuses it
	schema.Path{"spec", "replicas"}.Set(tooMany, int64(9))
	if !server.Until(func() bool { return post(tooMany, dryRun) != "" }) {
		t.Fatal("the policies never came into force")
	}

	mutator := newMutator(*seed, slices.Concat(valid, read(t, "testdata/*.yaml")))
	var cases []mutant
	var refusals []string
	for i := range *mutants / 4 {
		c := mutator.mutate(valid[i%len(valid)])
		if schema.Get[string](c.object, "metadata", "namespace") == "guarded" && schema.GVKOf(c.object) == schema.GVKOf(valid[i%len(valid)]) {
			cases, refusals = append(cases, c), append(refusals, post(c.object, dryRun))
		}
	}
	policies, err := filepath.Abs("testdata/admission/policies.yaml")
	check(t, err)
	compare(t, version, cases, refusals, ourErrors(t, version, read(t, "testdata/crd.yaml")[0], cases, "--policies", policies))
}
