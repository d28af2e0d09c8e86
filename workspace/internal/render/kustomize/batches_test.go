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
		if built, ok := p.runInBatches(c, fs); !ok || !reflect.DeepEqual(built.Objects, whole.Objects) {
			t.Errorf("batches of %d give %d other objects", batchSize, len(built.Objects))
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

func TestBatchesHeedWhatNoObjectNames(t *testing.T) {
	defer func(size int) { batchSize = size }(batchSize)
	var filler strings.Builder
	for n := range 40 {
		fmt.Fprintf(&filler, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n", n)
	}
	object := func(kind, rest string) string { return "{apiVersion: v1, kind: " + kind + ", " + rest + "}\n" }
	for name, test := range map[string]struct{ first, last, steps string }{
		"a name in an annotation": {
			"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}}", object("Secret", "metadata: {name: basic}"),
			"namePrefix: p-\ncommonAnnotations: {nginx.ingress.kubernetes.io/auth-secret: basic}",
		},
		"two Namespaces": {
			object("Namespace", "metadata: {name: one}"), object("Namespace", "metadata: {name: two, annotations: {config.kubernetes.io/local-config: 'true'}}"), "namespace: prod",
		},
		"a subject's namespace": {
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: b, apiGroup: rbac.authorization.k8s.io}, " +
				"subjects: [{kind: ServiceAccount, name: runner, namespace: prod}]}\n---\n" + object("ServiceAccount", "metadata: {name: runner}"),
			object("Secret", "metadata: {name: other, namespace: prod}"), "namespace: prod\nnamePrefix: p-",
		},
		"a resource that is data too": {
			object("Secret", "metadata: {name: a}"), object("Secret", "metadata: {name: b}"), "configMapGenerator: [{name: made, files: [first.yaml]}]",
		},
		"a patch for nothing": {
			object("Secret", "metadata: {name: a}"), object("Secret", "metadata: {name: b}"), "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c99}}'}]",
		},
	} {
		revise, root := open(t, tree{
			"app/first.yaml": test.first, "app/filler.yaml": filler.String(), "app/last.yaml": test.last, app: "resources: [first.yaml, filler.yaml, last.yaml]\n" + test.steps,
		})
		c := revise().Ask(t.Context())
		var told [2][]string
		for i, size := range []int{100, 3} {
			batchSize = size
			output := NewPlan(c, Options{Dir: root + "/app"}).Build(c)
			for _, o := range output.Objects {
				told[i] = append(told[i], string(o.JSON))
			}
			for _, fault := range output.Faults {
				told[i] = append(told[i], fmt.Sprint(fault.At, fault.Message))
			}
		}
		if told[0] == nil || !reflect.DeepEqual(told[0], told[1]) {
			t.Errorf("with %s the whole build gives\n%q\nand batches give\n%q", name, told[0], told[1])
		}
	}
}
