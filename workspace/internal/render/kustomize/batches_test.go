package kustomize

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestBatchesGiveWhatTheWholeBuildDoes(t *testing.T) {
	defer func(size int) { batchSize = size }(batchSize)
	random := rand.New(rand.NewPCG(1, 2))
	objects := func(from, to int, prefix string) string {
		var text strings.Builder
		for n := from; n < to; n++ {
			fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n---\n{apiVersion: v1, kind: Pod, metadata: {name: p%[1]d}, "+
				"spec: {volumes: [{name: a, configMap: {name: %sc%d}}, {name: b, configMap: {name: made}}]}}\n", n, prefix, random.IntN(to))
		}
		return text.String()
	}
	revise, root := open(t, tree{
		"base/a.yaml": objects(0, 30, ""), "base/b.yaml": objects(30, 50, ""), "app/c.yaml": objects(50, 80, "b-"),
		"base/kustomization.yaml": "{resources: [a.yaml, b.yaml], namePrefix: b-, configMapGenerator: [{name: made, literals: [a=b]}]}",
		app: `{resources: [../base, c.yaml], nameSuffix: -s, namespace: n1, configMapGenerator: [{name: c3, behavior: merge, literals: [a=b]}], patches: [
  {patch: "{apiVersion: v1, kind: Pod, metadata: {name: p7}, spec: {volumes: [{name: c, configMap: {name: c61}}]}}"},
  {patch: "{apiVersion: v1, kind: Pod, metadata: {name: p9}, $patch: delete}"},
  {target: {kind: Pod, name: "p1.*"}, patch: "- {op: add, path: /spec/hostname, value: a}"}]}`,
	})
	c := revise().Ask(t.Context())
	p := NewPlan(c, Options{Dir: root + "/app"})
	fs := p.fileSystem(len(p.steps))
	whole, err := p.run(c, fs, false)
	if err != nil || len(whole.Objects) != 160 || !p.isDivisible() {
		t.Fatalf("the whole build gives %d objects: %v %s", len(whole.Objects), err, whole.Failure)
	}
	for _, batchSize = range []int{3, 10} {
		if built, ok := p.runInBatches(c, fs); !ok || !reflect.DeepEqual(built, whole.Objects) {
			t.Errorf("batches of %d give %d other objects", batchSize, len(built))
		}
	}
}

func TestWhatTiesObjectsTogetherIsBuiltWhole(t *testing.T) {
	for _, step := range []string{
		`patches: [{target: {kind: ConfigMap}, patch: "- op: replace\n  path: /metadata/name\n  value: a"}]`,
		`replacements: [{source: {kind: ConfigMap}, targets: [{select: {kind: Pod}, fieldPaths: [metadata.name]}]}]`,
		`sortOptions: {order: legacy}`,
	} {
		revise, root := open(t, tree{"app/a.yaml": configMap, app: "resources: [a.yaml]\n" + step})
		if NewPlan(revise().Ask(t.Context()), Options{Dir: root + "/app"}).isDivisible() {
			t.Errorf("it is divided with %s", step)
		}
	}
}
