package kro_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"weak"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/systems"
)

// useCluster validates the examples in a new cluster, and returns its kinds.
func useCluster(t *testing.T) map[schema.GVK]weak.Pointer[schema.Kind] {
	t.Helper()
	cluster, err := systems.All{}.Cluster(schema.Options{KubernetesVersion: "1.34"})
	if err != nil {
		t.Fatal(err)
	}
	view := schema.NewRegistry(cluster, nil).View("")
	files, err := filepath.Glob("../../../examples/*/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for document := range strings.SplitSeq(string(content), "\n---\n") {
			var object schema.Object
			if err := yaml.Unmarshal([]byte(document), &object); err != nil {
				t.Fatal(err)
			}
			view.Validate(object)
		}
	}
	kinds := map[schema.GVK]weak.Pointer[schema.Kind]{}
	for _, listing := range view.Listings() {
		kinds[listing.GVK] = weak.Make(cluster.Own(listing.GVK))
	}
	return kinds
}

// Each change of settings makes a new cluster.
func TestNothingKeepsAReplacedClusterAlive(t *testing.T) {
	replaced := useCluster(t)
	if _, listed := replaced[schema.ParseGVK("apps/v1", "Deployment")]; !listed {
		t.Fatal("the built-in kinds are not listed")
	}
	useCluster(t)
	runtime.GC()
	for gvk, kind := range replaced {
		if kind.Value() != nil {
			t.Errorf("%v is still alive", gvk)
		}
	}
}
