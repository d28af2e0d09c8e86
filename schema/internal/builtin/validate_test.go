package builtin

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

func parse(t testing.TB, text string) schema.Object {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	var object schema.Object
	if err == nil {
		err = json.Unmarshal(encoded, &object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// manifest spells an object named x, of a kind such as "v1 Pod", with more top-level fields.
func manifest(kind, fields string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	if !strings.Contains(fields, "metadata: {name") {
		fields = "metadata: {name: x}, " + fields
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", apiVersion, kind, fields)
}

func podWith(container, spec string) string {
	return manifest("v1 Pod", fmt.Sprintf("spec: {containers: [{name: c, image: i, %s}], %s}", container, spec))
}

func workloadWith(kind, podSpec, spec string) string {
	const template = "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {%s}}, %s}"
	return manifest("apps/v1 "+kind, "metadata: {name: x}, "+fmt.Sprintf(template, podSpec, spec))
}

const (
	container = "containers: [{name: c, image: i}]"
	claim     = "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
)

// expect checks problems against a "severity path: part of the message" for each.
func expect(t *testing.T, got []schema.Problem, want ...string) {
	t.Helper()
	var lines []string
	for _, p := range got {
		lines = append(lines, fmt.Sprintf("%v %v: %s", p.Severity, p.Path, p.Message))
	}
	same := len(lines) == len(want)
	for i := 0; same && i < len(want); i++ {
		place, part, _ := strings.Cut(want[i], ": ")
		same = strings.HasPrefix(lines[i], place+": ") && strings.Contains(lines[i], part)
	}
	if !same {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(lines, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func TestValidate(t *testing.T) {
	for name, c := range map[string][]string{
		"valid":             {workloadWith("Deployment", container, "")},
		"nulls":             {podWith("env: null, args: [null]", "")},
		"privileged":        {podWith("securityContext: {privileged: true}", "")},
		"headless":          {manifest("v1 Service", "spec: {clusterIP: None}")},
		"health check port": {manifest("v1 Service", "spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}")},
		"generated name":    {"{apiVersion: v1, kind: ConfigMap, metadata: {generateName: x-}}"},
		"exported":          {manifest("v1 Namespace", "metadata: {name: x, namespace: z, uid: u, resourceVersion: '7', managedFields: [{}]}")},

		"decoding errors hide nothing": {podWith("ports: [{containerPort: '80'}, {containerPort: 70000}], imagePulPolicy: Never", ""),
			`error spec.containers[0].imagePulPolicy: did you mean "imagePullPolicy"`,
			"error spec.containers[0].ports[0].containerPort: must be an integer",
			"error spec.containers[0].ports[1].containerPort: between 1 and 65535"},
		"a misspelt key is not missing too": {manifest("v1 Pod", "spec: {container: [{name: c, image: i}]}"), "error spec.container: unknown field"},
		"a mistyped label still matches": {strings.ReplaceAll(workloadWith("Deployment", container, ""), "labels: {app: a}", "labels: {app: 1}"),
			"error spec.template.metadata.labels.app: must be a string"},
		"a key far from home": {manifest("batch/v1 Job", "spec: {restartPolicy: Never, template: {spec: {"+container+"}}}"),
			"error spec.restartPolicy: belongs under spec.template.spec"},
		"volumes as a mapping": {podWith("volumeMounts: [{name: v, mountPath: /v}]", "volumes: {v: {}}"), "error spec.volumes: must be a list"},
		"too large":            {workloadWith("Deployment", container, "replicas: 2147483648"), "error spec.replicas: 32-bit"},
		"quantity":             {podWith("resources: {limits: {memory: 512MB}}", ""), `error spec.containers[0].resources.limits.memory: did you mean "512M"`},
		"huge exponent":        {podWith("resources: {limits: {cpu: '1e-999999999'}}", ""), "error spec.containers[0].resources.limits.cpu: exponent"},
		"hash like a number":   {podWith("args: ['1e999999999']", "")},
		"base64":               {manifest("v1 Secret", "data: {a: YQ==, b: not base64}"), "error data.b: is not base64"},
		"time":                 {manifest("v1 Secret", "metadata: {name: x, creationTimestamp: today}"), "error metadata.creationTimestamp: must be a time"},

		"no index": {podWith("volumeMounts: [{name: v, mountPath: /a, subPath: a}, {name: v, mountPath: /b, subPath: /b}, {name: v, mountPath: /c, subPath: /b}]", "volumes: [{name: v}]"),
			"error spec.containers[0].volumeMounts[1].subPath: relative", "error spec.containers[0].volumeMounts[2].subPath: relative"},
		"equal requests": {podWith("resources: {requests: {cpu: 2, memory: 2}, limits: {cpu: 3, memory: 1}}", ""), "error spec.containers[0].resources.requests.memory: less than"},
		"copied limit":   {podWith("resources: {limits: {gpu: 1}}", ""), "error spec.containers[0].resources.limits.gpu: standard resource"},
		"toleration":     {podWith("", "tolerations: [{key: k, value: a/b}]"), "error spec.tolerations[0].value: valid label"},
		"list item": {manifest("flowcontrol.apiserver.k8s.io/v1 FlowSchema", `spec: {priorityLevelConfiguration: {name: p},
			rules: [{subjects: [{kind: Group, group: {name: g}}], nonResourceRules: [{verbs: [get, peek], nonResourceURLs: [/]}]}]}`),
			"error spec.rules[0].nonResourceRules[0].verbs[1]: peek"},
		"strategy":       {workloadWith("Deployment", container, "strategy: {type: Rolling}"), "error spec.strategy.type: Recreate"},
		"template label": {strings.Replace(workloadWith("Deployment", container, ""), "labels: {", "labels: {b: a/b, ", 1), "error spec.template.metadata.labels.b: valid label"},
		"job name": {manifest("batch/v1 Job", "metadata: {name: "+strings.Repeat("j", 64)+"}, spec: {template: {spec: {restartPolicy: Never, "+container+"}}}"),
			"error metadata.name: 63"},
		"cluster IP":  {manifest("v1 Service", "spec: {clusterIP: none, ports: [{port: 80}]}"), "error spec.clusterIP: valid IP"},
		"Go spelling": {manifest("v1 Service", "spec: {type: LoadBalancer, loadBalancerSourceRanges: [all], ports: [{port: 80}]}"), "error spec.loadBalancerSourceRanges[0]: CIDR"},
		"string data": {manifest("v1 Secret", "stringData: {a/b: c}"), "error stringData.a/b: config key"},
		"taint":       {manifest("v1 Node", "spec: {taints: [{key: k, effect: Soon}]}"), "error spec.taints[0].effect: NoSchedule"},
		"storage":     {manifest("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce]}"), `error spec.resources.requests.storage: "resources.requests.storage"`},
		"older version": {manifest("autoscaling/v1 HorizontalPodAutoscaler", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: x}, maxReplicas: 2, targetCPUUtilizationPercentage: -1}"),
			"error spec.targetCPUUtilizationPercentage: greater than 0"},
		"volume after claims": {workloadWith("StatefulSet", container+", volumes: [{name: a}, {name: b, hostPath: {path: ../b}}]", claim),
			"error spec.template.spec.volumes[1].hostPath.path: '..'"},
		"claim name": {workloadWith("StatefulSet", container, strings.Replace(claim, "name: data", "name: a.b", 1)), "error spec.volumeClaimTemplates[0].metadata.name: dots"},

		"unknown volume": {podWith("volumeMounts: [{name: confg, mountPath: /v}]", "volumes: [{name: config}]"), `error spec.containers[0].volumeMounts[0].name: did you mean "config"`},
		"faulty volume":  {podWith("volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v, configMap: {}}]"), "error spec.volumes[0].configMap.name: missing"},
		"mismatch": {strings.Replace(workloadWith("Deployment", container, ""), "app: a", "app: b", 1),
			"error spec.template.metadata.labels: do not match spec.selector"},
		"faulty selector": {strings.Replace(workloadWith("StatefulSet", container, ""), "app: a", "app: a/b", 1), "error spec.selector.matchLabels.app: valid label"},
		"copied port":     {manifest("v1 Service", "spec: {ports: [{port: 70000}]}"), "error spec.ports[0].port: 65535"},
		"misspelt type": {manifest("v1 Service", "spec: {type: Loadbalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}"),
			`error spec.type: did you mean "LoadBalancer"`},
		"faulty neighbour": {workloadWith("Deployment", container, "strategy: {rollingUpdate: {maxSurge: many, maxUnavailable: 0}}"), "error spec.strategy.rollingUpdate.maxSurge: percent"},
		"missing mapping":  {manifest("rbac.authorization.k8s.io/v1 RoleBinding", ""), `error roleRef: missing required field "roleRef"`},

		"two families":   {manifest("v1 Service", "spec: {ipFamilies: [IPv4, IPv6], ports: [{port: 80}]}"), "error spec.ipFamilyPolicy: DualStack"},
		"node port":      {manifest("v1 Service", "spec: {type: NodePort, ports: [{port: 80, nodePort: 80}]}"), "warning spec.ports[0].nodePort: 30000-32767"},
		"pod security":   {manifest("v1 Namespace", "metadata: {name: x, labels: {pod-security.kubernetes.io/warn: strict}}"), "error metadata.labels[pod-security.kubernetes.io/warn]: baseline"},
		"server warning": {podWith("env: [{name: A}, {name: A}]", ""), "warning spec.containers[0].env[1]: hides previous"},
		"repeated owner": {manifest("v1 Secret", "metadata: {name: x, ownerReferences: [&o {apiVersion: v1, kind: Pod, name: p, uid: u, controller: true}, *o]}"),
			"warning metadata.ownerReferences[1]: repeats"},
		"review": {"{apiVersion: authorization.k8s.io/v1, kind: SelfSubjectRulesReview, spec: {}}", "error spec.namespace: missing"},
	} {
		t.Run(name, func(t *testing.T) {
			object := parse(t, c[0])
			before := runtime.DeepCopyJSON(object)
			expect(t, Validate(object), c[1:]...)
			if !reflect.DeepEqual(object, before) {
				t.Error("the object was changed")
			}
		})
	}
}

func TestSameAnswerOnEveryRun(t *testing.T) {
	object := parse(t, manifest("v1 ConfigMap", "metadata: {name: x, labels: {a: a b, b: a b, c d: e, f: g/h}}, data: {a b: x, c d: x, e f: x}"))
	first := Validate(object)
	if len(first) != 7 {
		t.Fatalf("got %d problems, want one for each of 7 mistakes: %v", len(first), first)
	}
	for range 20 {
		if again := Validate(object); !reflect.DeepEqual(first, again) {
			t.Fatalf("got %v, then %v", first, again)
		}
	}
}

func BenchmarkValidDeployment(b *testing.B) {
	object := parse(b, workloadWith("Deployment", "containers: [{name: c, image: i, ports: [{containerPort: 80}], resources: {limits: {memory: 1Gi}}}]", ""))
	for b.Loop() {
		Validate(object)
	}
}

// Settings may hide the many problems, and the one behind them must not pass in silence.
func TestStoppingAtTheLimitIsReported(t *testing.T) {
	entries := func(n int, format string) string {
		var all strings.Builder
		for i := range n {
			fmt.Fprintf(&all, format+", ", i)
		}
		return all.String()
	}
	for name, object := range map[string]func(n int) string{
		"unknown fields": func(n int) string { return podWith(entries(n, "key%d: 1"), "") },
		"invalid values": func(n int) string { return manifest("v1 ConfigMap", "data: {"+entries(n, "a/%d: x")+"}") },
		"invalid values beside a wrong type": func(n int) string {
			return manifest("v1 ConfigMap", "immutable: 1, data: {"+entries(n, "a/%d: x")+"}")
		},
		"invalid values beside a typo": func(n int) string {
			return podWith("imagePullPolicy: Alway, ports: ["+entries(n-1, "{containerPort: -1%d}")+"]", "")
		},
	} {
		for n, want := range map[int]int{maxProblems: 0, maxProblems + 1: 1} {
			warnings := slices.DeleteFunc(Validate(parse(t, object(n))), func(p schema.Problem) bool {
				return p.Code != schema.CodeLimitExceeded || p.Severity != schema.Warning
			})
			if len(warnings) != want {
				t.Errorf("%d %s: got %v, want %d", n, name, warnings, want)
			}
		}
	}
}

func TestUpstreamPanicIsReportedBesideOtherProblems(t *testing.T) {
	api := &facts.APIs[slices.IndexFunc(facts.APIs, func(api facts.API) bool { return api.Kind == "ConfigMap" })]
	v := newValidator(api, newRelease(facts.Newest))
	v.create = func(runtime.Object) (field.ErrorList, []string) { panic("bad input") }
	expect(t, v.validate(parse(t, manifest("v1 ConfigMap", "immutable: 1"))), "error immutable: must be a boolean", "warning kind: bad input")
}

func TestCELThatDoublesItsTypesIsNotCompiled(t *testing.T) {
	const policy = "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy"
	doubling := "[1]" + strings.Repeat(".map(x, {x: x})", 30)
	variables := "{name: v0, expression: '1'}"
	for i := range 30 {
		variables += fmt.Sprintf(", {name: v%d, expression: '{variables.v%d: variables.v%[2]d}'}", i+1, i)
	}
	for _, object := range []string{
		manifest(policy, "spec: {validations: [{expression: '"+doubling+"'}]}"),
		manifest(policy, "spec: {variables: ["+variables+"]}"),
		manifest("resource.k8s.io/v1 DeviceClass", "spec: {selectors: [{cel: {expression: '"+doubling+"'}}]}"),
	} {
		expect(t, Validate(parse(t, object)), "warning kind: its CEL would take longer")
	}
}
