package builtin

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

// serverErrors returns the errors for an object as upstream gives them.
func serverErrors(t *testing.T, object schema.Object) field.ErrorList {
	t.Helper()
	api := &facts.APIs[slices.IndexFunc(facts.APIs, func(api facts.API) bool { return gvkOf(&api) == schema.GVKOf(object) })]
	v := newValidator(api, newRelease(facts.Newest))
	typed, ok := v.decode(object)
	if !ok {
		t.Fatalf("%v does not decode", object)
	}
	v.scheme.Default(typed)
	internal, err := v.scheme.UnsafeConvertToVersion(typed, runtime.InternalGroupVersioner)
	if err != nil {
		t.Fatal(err)
	}
	errs, _ := v.create(internal)
	return errs
}

func TestUpstreamText(t *testing.T) {
	var messages, paths, located []string
	for _, text := range []string{
		strings.Replace(workloadWith("Deployment", container, ""), "labels: {app: a}", "labels: {app: a/b}", 1),
		strings.Replace(workloadWith("Deployment", container, ""), "app: a", "app: a/b", 1),
		workloadWith("StatefulSet", "containers: [{name: C, image: i}], restartPolicy: Never", "serviceName: A"),
		manifest("apps/v1 ReplicaSet", "spec: {template: {metadata: {labels: {a: a/b}}}}"),
		podWith("resources: {requests: {cpu: 2}, limits: {cpu: 1}}, volumeDevices: [{name: v, devicePath: /v}]",
			`hostUsers: false, serviceAccountName: A, tolerations: [{key: k, value: a/b}],
			volumes: [{name: v, downwardAPI: {items: [{path: /a}]}}],
			affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: In, values: [a/b]}]}]}}},
			initContainers: [{name: d, image: i, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}],
				restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]`),
		podWith("resources: {limits: {cpu: 2, gpu: 1}}", "resources: {limits: {cpu: 1}}"),
		manifest("v1 PersistentVolumeClaim", "spec: {dataSource: {kind: PersistentVolumeClaim}, dataSourceRef: {kind: PersistentVolumeClaim}}"),
		manifest("batch/v1 Job", "spec: {template: {spec: {"+container+"}}}"),
		manifest("v1 Node", "spec: {taints: [{key: k, effect: Soon}]}"),
		manifest("v1 Service", "spec: {clusterIP: none, ports: [{port: 80}]}"),
		manifest("v1 Secret", "metadata: {name: A}, stringData: {a/b: c}"),
		manifest("networking.k8s.io/v1 Ingress", "spec: {}"),
		manifest("autoscaling/v1 HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: x}, maxReplicas: 2, targetCPUUtilizationPercentage: -1}"),
		manifest("events.k8s.io/v1 Event", "eventTime: '2025-01-31T09:30:00.000000Z', regarding: {namespace: a}, note: "+strings.Repeat("a", 2000)),
		manifest("v1 Event", "metadata: {name: x, namespace: a}, eventTime: '2025-01-31T09:30:00.000000Z'"),
	} {
		object := parse(t, text)
		for _, err := range serverErrors(t, object) {
			messages, paths = append(messages, err.Detail), append(paths, err.Field)
			located = append(located, ruleText(schema.GVKOf(object).Kind, err))
		}
	}
	for _, rule := range versionRules() {
		for _, re := range []*regexp.Regexp{rule.matches, rule.except} {
			if re != nil && !slices.ContainsFunc(located, re.MatchString) {
				t.Errorf("upstream no longer gives an error like %s", re)
			}
		}
	}
	for _, r := range respellings() {
		if !slices.ContainsFunc(paths, r.from.MatchString) {
			t.Errorf("upstream no longer gives a path like %s", r.from)
		}
	}
	for _, pattern := range upstreamText.Unmatched(messages) {
		t.Errorf("upstream no longer says %q", pattern)
	}
}
