package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// smallBatches divides even small builds, whatever that costs.
func smallBatches(t *testing.T, size int) {
	oldSize, oldShare := batchSize, budgetShare
	batchSize, budgetShare = size, 1000
	t.Cleanup(func() { batchSize, budgetShare = oldSize, oldShare })
}

func planOf(t *testing.T, content tree) (*query.Ctx, *Plan) {
	t.Helper()
	revise, root := open(t, content)
	c := revise().Ask(t.Context())
	p := NewPlan(c, Options{Dir: root + "/app"})
	if len(p.faults)+len(p.gaps) > 0 {
		t.Fatalf("it cannot be built: %v %v", p.faults, p.gaps)
	}
	return c, p
}

// compareWithWhole builds in batches too, and returns the whole build. Batches may leave a failure to that.
func compareWithWhole(t *testing.T, content tree) buildReply {
	t.Helper()
	c, p := planOf(t, content)
	s := p.upTo(len(p.steps))
	whole, wholeErr := p.run(c, s.files(), withObjects)
	result, err := s.buildInBatches(c)
	if errors.Is(err, errIndivisible) && whole.Failure != "" {
		return whole
	} else if err := errors.Join(wholeErr, err); err != nil {
		t.Fatalf("%v: %s", err, content[app])
	}
	lines := func(reply buildReply) (lines []string) {
		for _, o := range reply.Objects {
			lines = append(lines, o.Origin+" "+string(o.JSON))
		}
		slices.Sort(lines)
		return lines
	}
	want, got := lines(whole), lines(result.buildReply)
	if !slices.Equal(want, got) {
		only := func(these, others []string) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(others, line) }), "\n")
		}
		t.Errorf("only the whole build gives\n%.2000s\nand only batches give\n%.2000s\nfor %s",
			cmp.Or(whole.Failure, only(want, got)), cmp.Or(result.Failure, only(got, want)), content[app])
	}
	return whole
}

func object(kind, rest string) string {
	version := map[string]string{"Ingress": "networking.k8s.io/v1", "RoleBinding": "rbac.authorization.k8s.io/v1", "ClusterRoleBinding": "rbac.authorization.k8s.io/v1"}[kind]
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, %s}\n", cmp.Or(version, "v1"), kind, rest)
}

func podUsing(name, configMap string) string {
	return object("Pod", fmt.Sprintf("metadata: {name: %s}, spec: {volumes: [{name: a, configMap: {name: %s}}], containers: [{name: a, args: [$(V)]}]}", name, configMap))
}

func configMaps(count int) string {
	var text strings.Builder
	for n := range count {
		text.WriteString(object("ConfigMap", fmt.Sprintf("metadata: {name: c%d}, data: {a: v%[1]d}", n)))
	}
	return text.String()
}

func renaming(from, to string) string {
	return fmt.Sprintf(`{target: {kind: ConfigMap, name: %s}, patch: "- {op: replace, path: /metadata/name, value: %s}"}`, from, to)
}

// randomSteps returns fields of a kustomization for the objects c0 to c7 and p0 to p7. Some make the build fail.
func randomSteps(random *rand.Rand, word string) string {
	n := func() int { return random.IntN(8) }
	oneOf := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	choices := []string{
		"namePrefix: " + word + "-",
		"nameSuffix: -" + word,
		"namespace: " + oneOf(word, "prod"),
		"sortOptions: {order: legacy}",
		fmt.Sprintf("configMapGenerator: [{name: %s}]", oneOf("made", fmt.Sprintf("c%d, behavior: merge, literals: [b=c]", n()))),
		fmt.Sprintf("vars: [{name: %s, objref: {apiVersion: v1, kind: Pod, name: p%d}, fieldref: {fieldPath: 'spec.volumes[0].configMap.name'}}]", oneOf("V", "W"), n()),
		fmt.Sprintf("replacements: [{source: {kind: ConfigMap, name: %s}, targets: [%s]}]", oneOf(fmt.Sprint("c", n()), fmt.Sprint("c", n()), "new"), oneOf(
			"{select: {kind: Pod}, fieldPaths: [spec.volumes.0.configMap.name]}",
			"{select: {kind: Pod}, options: {delimiter: '-', index: -1}}",
			fmt.Sprintf("{select: {kind: ConfigMap, name: c%d}, options: {delimiter: '-', index: 9}}", n()))),
		fmt.Sprintf("transformers: ['{apiVersion: builtin, metadata: {name: t, namespace: t}, kind: %s}']", oneOf(
			"PrefixTransformer, prefix: t-, fieldSpecs: [{kind: ConfigMap, path: metadata/name}]", "NamespaceTransformer")),
		fmt.Sprintf("patches: [%s, %s]", oneOf(renaming(fmt.Sprint("c", n()), "new"), renaming(fmt.Sprint("c", n()), fmt.Sprint("c", n())),
			fmt.Sprintf(`{patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, $patch: delete}"}`, n())),
			oneOf(fmt.Sprintf(`{patch: "{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {volumes: [{name: b, configMap: {name: c%d}}]}}"}`, n(), n()),
				fmt.Sprintf(`{target: {name: p%d}, patch: "- {op: add, path: /metadata/namespace, value: prod}"}`, n()),
				fmt.Sprintf(`{target: {name: c%d}, patch: "- {op: add, path: /metadata/annotations/config.kubernetes.io~1local-config, value: 'true'}"}`, n()))),
	}
	return strings.Join(slices.DeleteFunc(choices, func(string) bool { return random.IntN(4) > 0 }), "\n") + "\n"
}

func TestBatchesGiveWhatTheWholeBuildDoes(t *testing.T) {
	smallBatches(t, 5)
	built := 0
	const rounds = 40
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 2))
		pods := ""
		for n := range 8 {
			name := fmt.Sprint("c", random.IntN(8))
			pods += podUsing(fmt.Sprint("p", n), []string{name, name, "base-" + name, "t-" + name, "new", "made"}[random.IntN(6)])
		}
		content := tree{
			"base/maps.yaml": configMaps(8), "base/pods.yaml": pods,
			"base/kustomization.yaml": "resources: [maps.yaml, pods.yaml]\n" + randomSteps(random, "base"),
			"part/kustomization.yaml": "kind: Component\nresources: []\n" + randomSteps(random, "part"),
			"one/kustomization.yaml":  "resources: [../base]\ncomponents: [../part]\n",
			"two/kustomization.yaml":  "resources: [../base]\n" + []string{"namespace: two", "namePrefix: two-"}[random.IntN(2)],
			app:                       "resources: " + []string{"[../one]", "[../one, ../two]"}[random.IntN(2)] + "\n" + randomSteps(random, "app"),
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if whole := compareWithWhole(t, content); whole.Failure == "" {
				built++
			}
		})
	}
	if built < rounds/4 || built == rounds {
		t.Errorf("%d of %d overlays build, which tries too little", built, rounds)
	}
}

func TestBatchesHeedWhatIsNotPlainlyNamed(t *testing.T) {
	binding := func(kind, namespace string) string {
		return object(kind, "metadata: {name: a}, subjects: [{kind: ServiceAccount, name: runner, namespace: "+namespace+"}]")
	}
	secret, other := object("Secret", "metadata: {name: a}"), object("Secret", "metadata: {name: b}")
	for name, test := range map[string]struct {
		first, last, steps string
		fails              bool
	}{
		"a name in an annotation": {
			first: object("Ingress", "metadata: {name: a}"), last: other, steps: "namePrefix: p-\ncommonAnnotations: {nginx.ingress.kubernetes.io/auth-secret: b}",
		},
		"two Namespaces": {
			first: object("Namespace", "metadata: {name: one}"), last: object("Namespace", "metadata: {name: two, annotations: {config.kubernetes.io/local-config: 'true'}}"),
			steps: "namespace: prod", fails: true,
		},
		"a subject's namespace": {
			first: binding("ClusterRoleBinding", "prod") + object("ServiceAccount", "metadata: {name: runner}"), last: object("Secret", "metadata: {name: b, namespace: prod}"),
			steps: "namespace: prod\nnamePrefix: p-",
		},
		"a subject in another namespace": {
			first: binding("RoleBinding", "far"), last: object("ServiceAccount", "metadata: {name: runner, namespace: far}"), steps: "namePrefix: p-",
		},
		"a name that is put together": {
			first: podUsing("a", "web-X"), last: object("ConfigMap", "metadata: {name: web-v3}"),
			steps: "namePrefix: p-\nreplacements: [{source: {name: c3, fieldPath: data.a}, targets: [{select: {kind: Pod}, fieldPaths: [spec.volumes.0.configMap.name], options: {delimiter: '-', index: 1}}]}]",
		},
		"a var that takes a reference": {
			first: podUsing("a", "c20"), last: podUsing("b", "none"),
			steps: "namePrefix: p-\nvars: [{name: V, objref: {apiVersion: v1, kind: Pod, name: a}, fieldref: {fieldPath: 'spec.volumes[0].configMap.name'}}]",
		},
		"a reference that is configured": {
			first: object("Widget", "metadata: {name: a}, home: b"), last: object("Namespace", "metadata: {name: b}"), steps: "namespace: prod\nconfigurations: [references.yaml]",
		},
		"a patch for a new name": {
			first: secret, last: other, steps: "patches: [" + renaming("c20", "new") + ", {patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: new}, data: {b: c}}'}]",
		},
		"local configuration with a new name": {
			first: podUsing("a", "new"), last: object("ConfigMap", "metadata: {name: b, annotations: {config.kubernetes.io/local-config: 'true'}}"),
			steps: "namePrefix: p-\npatches: [" + renaming("b", "new") + "]",
		},
		"a reference from a patch to one of two": {
			first: podUsing("a", "none") + object("ConfigMap", "metadata: {name: b}"), last: object("ConfigMap", "metadata: {name: d}"), fails: true,
			steps: "patches: [" + strings.Join([]string{renaming("b", "same"), renaming("b", "one"), renaming("d", "same"), renaming("d", "two"),
				`{target: {kind: Pod}, patch: "- {op: add, path: /spec/volumes/0/configMap/name, value: same}"}`}, ", ") + "]",
		},
		"a new name that is taken": {first: secret, last: other, steps: "patches: [" + renaming("c20", "c1") + "]", fails: true},
		"a patch for nothing":      {first: secret, last: other, steps: "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: d20}}'}]", fails: true},
		"a patch that fails":       {first: secret, last: other, steps: "patches: [{target: {name: c20}, patch: '- {op: remove, path: /spec}'}]", fails: true},
		"a target that is missed":  {first: secret, last: other, steps: "patches: [{target: {name: d20}, patch: '- {op: remove, path: /spec}'}]"},
		"two sources":              {first: secret, last: other, steps: "replacements: [{source: {kind: Secret}, targets: []}]", fails: true},
		"an object twice":          {first: secret, last: secret, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			content := tree{
				"app/first.yaml": test.first, "app/filler.yaml": configMaps(30), "app/last.yaml": test.last,
				"app/references.yaml": "nameReference: [{kind: Namespace, fieldSpecs: [{kind: Widget, path: home}]}]",
				app:                   "resources: [first.yaml, filler.yaml, last.yaml]\n" + test.steps,
			}
			c, p := planOf(t, content)
			want := p.Build(c).Faults
			smallBatches(t, 3)
			if whole := compareWithWhole(t, content); (whole.Failure != "") != test.fails {
				t.Errorf("the whole build's failure is %q", whole.Failure)
			}
			if got := p.Build(c).Faults; !reflect.DeepEqual(got, want) {
				t.Errorf("batches give the faults\n%v\nand the whole build\n%v", got, want)
			}
		})
	}
}

func TestAFailureInOneUseOfABaseIsToldFromThatInAnother(t *testing.T) {
	for size := 2; size < 8; size++ {
		content := tree{"base/all.yaml": configMaps(9), "base/kustomization.yaml": "resources: [all.yaml]", app: "resources: [../t0, ../t1, ../t2]"}
		for n := range 3 {
			content[fmt.Sprintf("t%d/kustomization.yaml", n)] = fmt.Sprintf("{resources: [../base], namespace: t%d, patches: [%s, "+
				"{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: new}, data: {b: c}}'}]}", n, renaming("c4", "new"))
		}
		smallBatches(t, size)
		if whole := compareWithWhole(t, content); whole.Failure != "" {
			t.Fatal(whole.Failure)
		}
	}
}

func TestAFailureThatOnlyABatchHasIsNotReported(t *testing.T) {
	smallBatches(t, 3)
	const patch = "{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: new}, %s}'}"
	for name, content := range map[string]tree{
		"two steps look up one name": {
			"app/all.yaml": configMaps(30),
			app:            fmt.Sprintf("{resources: [all.yaml], patches: [%s, "+patch+", %s, "+patch+"]}", renaming("c5", "new"), "$patch: delete", renaming("c25", "new"), "data: {b: c}"),
		},
		"an unrelated object settles a reference": {
			"base/a.yaml": object("ServiceAccount", "metadata: {name: sa}"), "base/kustomization.yaml": "resources: [a.yaml]",
			"a/kustomization.yaml": "{resources: [../base], namePrefix: a-}", "b/kustomization.yaml": "{resources: [../base], namePrefix: b-}",
			"both/kustomization.yaml": "{resources: [../a, ../b], transformers: ['{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: t, namespace: prod}}']}",
			"app/all.yaml": object("ClusterRoleBinding", "metadata: {name: a}, subjects: [{kind: ServiceAccount, name: sa, namespace: prod}]") +
				configMaps(30) + object("Secret", "metadata: {name: other, namespace: prod}"),
			app: "{resources: [../both, all.yaml], namePrefix: p-}",
		},
	} {
		c, p := planOf(t, content)
		if output := p.Build(c); len(output.Faults) > 0 || len(output.Objects) < 29 {
			t.Errorf("where %s it has %d objects, and %v", name, len(output.Objects), output.Faults)
		}
	}
}

func TestACollisionCountsThoughBothAreDeleted(t *testing.T) {
	smallBatches(t, 3)
	whole := compareWithWhole(t, tree{
		"base/a.yaml": object("Secret", "metadata: {name: a}"), "base/kustomization.yaml": "{resources: [a.yaml], namePrefix: p-}",
		"app/all.yaml": configMaps(9) + object("Secret", "metadata: {name: p-a}"),
		app:            "{resources: [../base, all.yaml], patches: [{target: {kind: Secret}, patch: '{apiVersion: v1, kind: Secret, metadata: {name: a}, $patch: delete}'}]}",
	})
	if !isRepeatedObject(whole.Failure) {
		t.Errorf("the failure is %q", whole.Failure)
	}
}

func TestAGeneratorCollidesWithWhatHasLeftItsNamespace(t *testing.T) {
	smallBatches(t, 3)
	whole := compareWithWhole(t, tree{
		"base/all.yaml": configMaps(9), "base/kustomization.yaml": "{resources: [all.yaml], namespace: base}",
		app: "{resources: [../base], configMapGenerator: [{name: c1}]}",
	})
	if !strings.Contains(whole.Failure, "exists") {
		t.Errorf("the failure is %q", whole.Failure)
	}
}

func TestCopiedAnnotationsHaveNoOrigin(t *testing.T) {
	c, p := planOf(t, tree{
		"app/a.yaml": object("Secret", "metadata: {name: a, annotations: {b: c}}"),
		app:          `{resources: [a.yaml], patches: [{target: {name: a}, patch: "- {op: copy, from: /metadata/annotations, path: /stringData}"}]}`,
	})
	if built := string(p.Build(c).Objects[0].JSON); strings.Contains(built, originKey) || strings.Count(built, `"b":"c"`) != 2 {
		t.Errorf("it is built as %s", built)
	}
}

// Within the usual budget, the work of the batches is under half that of the whole build.
func TestUsualOverlaysAreDivided(t *testing.T) {
	defer func(size int) { batchSize = size }(batchSize)
	batchSize = 4
	tenants := tree{
		"base/all.yaml":           object("Namespace", "metadata: {name: any}") + configMaps(2) + podUsing("web", "made"),
		"base/kustomization.yaml": "{resources: [all.yaml], configMapGenerator: [{name: made}]}",
		app:                       "resources:",
	}
	for n := range 30 {
		tenants[app] += fmt.Sprintf("\n- ../t%d", n)
		tenants[fmt.Sprintf("t%d/kustomization.yaml", n)] = fmt.Sprintf("{resources: [../base], namespace: t%d, configMapGenerator: [{name: made, behavior: merge, literals: [a=b]}], "+
			"patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, $patch: delete}'}]}", n)
	}
	flat := func(steps string) tree {
		return tree{"app/all.yaml": configMaps(100) + object("Secret", "metadata: {name: s}"), app: "resources: [all.yaml]\n" + steps}
	}
	for name, content := range map[string]tree{
		"a base for each tenant": tenants,
		"all are renamed":        flat("replacements: [{source: {kind: Secret}, targets: [{select: {kind: ConfigMap}, options: {delimiter: '-', index: -1}}]}]"),
		"a var":                  flat("vars: [{name: V, objref: {apiVersion: v1, kind: Secret, name: s}}]"),
		"a plugin":               flat("transformers: ['{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: t}, suffix: -t, fieldSpecs: [{path: metadata/name}]}']"),
		"a chart": {
			"app/charts/a/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "app/charts/a/templates/all.yaml": podUsing("web", "c99") + configMaps(100),
			app: "{namePrefix: p-, helmCharts: [{name: a}]}",
		},
		"a failure": flat("patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: absent}}'}]"),
	} {
		c, p := planOf(t, content)
		if _, err := p.upTo(len(p.steps)).buildInBatches(c); err != nil || p.objects < 100 {
			t.Errorf("%s, with %d objects: %v", name, p.objects, err)
		}
		compareWithWhole(t, content)
	}
}

func TestWhatHasNoOriginOrIsReadTwoWaysIsBuiltWhole(t *testing.T) {
	smallBatches(t, 3)
	for _, step := range []string{
		"configMapGenerator: [{name: made, files: [all.yaml]}]",
		"configMapGenerator: [{name: made, files: [kustomization.yaml]}]",
		"generators: ['{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: made}}']",
		"replacements: [{source: {name: c1, fieldPath: metadata.annotations}, targets: [{select: {name: c20}, fieldPaths: [metadata.annotations]}]}]",
		"replacements: [{source: {name: c1, fieldPath: metadata.annotations}, targets: [{select: {name: c20}, fieldPaths: [metadata.annotations]}]}]\n" +
			`transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: c1}, $patch: delete}"}']`,
	} {
		c, p := planOf(t, tree{"app/all.yaml": configMaps(30), app: "resources: [all.yaml]\n" + step})
		if _, err := p.upTo(len(p.steps)).buildInBatches(c); !errors.Is(err, errIndivisible) {
			t.Errorf("it is divided with %s: %v", step, err)
		} else if output := p.Build(c); len(output.Objects) < 29 {
			t.Errorf("with %s it has %d objects: %v", step, len(output.Objects), output.Faults)
		}
	}
}
