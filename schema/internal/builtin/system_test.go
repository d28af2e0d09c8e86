package builtin

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

// everything returns a release's server with all of its APIs switched on.
func everything(minor int) *server {
	var apiVersions []string
	for _, api := range facts.APIs {
		apiVersions = append(apiVersions, api.APIVersion)
	}
	return newServer(minor, apiVersions)
}

func TestEveryKindHasRulesAndFields(t *testing.T) {
	servers := []*server{everything(facts.Newest)}
	for minor := facts.Oldest; minor < facts.Newest; minor++ {
		servers = append(servers, newServer(minor, nil))
	}
	for _, s := range servers {
		for _, kind := range s.kinds {
			bare := schema.Object{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind}
			problems := kind.Validate(bare, nil)
			for _, p := range problems {
				if p.Severity == schema.Info || p.Code == schema.CodeInternalError {
					t.Errorf("1.%d %v: %s", s.minor, kind.GVK, p.Message)
				}
			}
			if needsNoName := kind.Kind == "SelfSubjectReview" || kind.Kind == "LimitRange"; schema.HasErrors(problems) == needsNoName {
				t.Errorf("1.%d %v: an empty object gives %v", s.minor, kind.GVK, problems)
			}
			if kind.Fields().Child("metadata").Child("name") == nil {
				t.Errorf("1.%d %v has no fields", s.minor, kind.GVK)
			}
			if strategy := strategies()[kind.GroupKind().String()]; strategy != nil && strategy.NamespaceScoped() != kind.Namespaced {
				t.Errorf("1.%d %v has another scope than its strategy", s.minor, kind.GVK)
			}
		}
	}
}

func TestRequiredNamesRealFields(t *testing.T) {
	fields := newRelease(facts.Newest).fields
	for name, want := range required {
		f := fields.Field("io.k8s.api." + name)
		if f == nil || !slices.Equal(f.Required, want) {
			t.Errorf("%s does not have the fields %v", name, want)
		}
	}
}

func TestFieldsFollowTheRelease(t *testing.T) {
	for minor, has := range map[int]bool{34: false, 37: true} {
		spec := newRelease(minor).fields.Field("io.k8s.api.core.v1.PodSpec")
		if got := spec.At(schema.Path{"volumes", 0, "emptyDir", "mode"}) != nil; got != has {
			t.Errorf("1.%d has emptyDir.mode: %v", minor, got)
		}
		if got := slices.Contains(spec.At(schema.Path{"tolerations", 0, "operator"}).Enum, "Gt"); got != has {
			t.Errorf("1.%d has the operator Gt: %v", minor, got)
		}
	}
}

func TestRefusal(t *testing.T) {
	for _, c := range []struct {
		minor                  int
		kind, want, suggestion string
	}{
		{34, "batch/v1beta1 CronJob", "error apiVersion: removed in Kubernetes 1.25; use batch/v1", "batch/v1"},
		{34, "extensions/v1beta1 Ingress", "error apiVersion: 1.22; use networking.k8s.io/v1, whose fields differ", ""},
		{34, "policy/v1beta1 PodSecurityPolicy", "error apiVersion: 1.25; use Pod Security Admission", ""},
		{34, "settings.k8s.io/v1alpha1 PodPreset", "error apiVersion: removed before Kubernetes 1.31", ""},
		{32, "flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema", "error apiVersion: removed in Kubernetes 1.32", "flowcontrol.apiserver.k8s.io/v1"},
		{33, "resource.k8s.io/v1 DeviceClass", "error apiVersion: needs Kubernetes 1.34", ""},
		{34, "admissionregistration.k8s.io/v1beta1 MutatingAdmissionPolicy", "error apiVersion: --api-version admissionregistration.k8s.io/v1beta1", ""},
		{34, "v1 ComponentStatus", "error kind: not created", ""},
		{34, "apps/v1 Job", "error apiVersion: did you mean", "batch/v1"},
		{34, "apps Deployment", "error apiVersion: did you mean", "apps/v1"},
		{34, "app/v1 Deployment", "error apiVersion: did you mean", "apps/v1"},
		{34, "autoscaling/v3 HorizontalPodAutoscaler", "error apiVersion: did you mean", "autoscaling/v2"},
		{34, "apps/v1 Deploymnet", "error kind: did you mean", "Deployment"},
		{34, "v1 PVC", "error kind: did you mean", "PersistentVolumeClaim"},
		{34, "v1 Cronjob", `error kind: "CronJob" in "batch/v1"`, ""},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		got := newServer(c.minor, nil).Refusal(schema.ParseGVK(apiVersion, kind))
		if got == nil {
			t.Fatalf("%s is not refused", c.kind)
		}
		expect(t, []schema.Problem{*got}, c.want)
		if got.Suggestion != c.suggestion {
			t.Errorf("%s: the suggestion is %q, want %q", c.kind, got.Suggestion, c.suggestion)
		}
	}
	for _, gvk := range []schema.GVK{
		schema.ParseGVK("serving.knative.dev/v1", "Service"),
		schema.ParseGVK("gateway.networking.k8s.io/v1", "Gateway"),
		schema.ParseGVK("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"),
		schema.ParseGVK("skaffold/v4", "Config"),
	} {
		if got := newServer(34, nil).Refusal(gvk); got != nil {
			t.Errorf("%v is another system's, but: %s", gvk, got.Message)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]schema.Options{
		`"1.30"; use 1.31 to ` + Newest():        {KubernetesVersion: "1.30"},
		`"latest"; use 1.31`:                     {KubernetesVersion: "latest"},
		`did you mean "resource.k8s.io/v1beta2"`: {APIVersions: []string{"resource.k8s.io/v1bta2"}},
		"it can switch on":                       {APIVersions: []string{"beta"}},
		`did you mean "ImageVolume"`:             {FeatureGates: map[string]bool{"ImageVolumes": true}},
		"can be set for Kubernetes 1.31":         {KubernetesVersion: "1.31", FeatureGates: map[string]bool{"EnvFiles": true}},
	} {
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%+v) = %v, want an error with %s", options, err, want)
		}
	}
}

// Emulation is for a whole process, so each case runs in one of its own.
func TestEmulation(t *testing.T) {
	service := manifest("v1 Service", "metadata: {name: 1st}, spec: {ports: [{port: 80}]}")
	policy := manifest("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy", `spec: {validations: [{expression: "[2, 1].sort() == [1, 2]"}],
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}`)
	noImage := workloadWith("StatefulSet", "containers: [{name: c}]", "")
	endpoints := manifest("v1 Endpoints", "")
	for name, c := range map[string]struct {
		options schema.Options
		minor   int
		cases   [][]string
	}{
		"oldest": {schema.Options{KubernetesVersion: "v1.31.4-eks.1", APIVersions: []string{"resource.k8s.io/v1alpha3"}}, 31, [][]string{
			{endpoints},
			{manifest("flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema", "spec: {priorityLevelConfiguration: {name: p}}"), "warning apiVersion: unavailable from 1.32"},
			{manifest("resource.k8s.io/v1alpha3 ResourceClaim", ""), "info kind: not checked"},
			{noImage, "warning spec.template.spec.containers[0].image: refused from Kubernetes 1.34"},
			{workloadWith("StatefulSet", "restartPolicy: Never, "+container, ""), "error spec.template.spec.restartPolicy: Always"},
			{workloadWith("StatefulSet", container, "serviceName: a.b"), "warning spec.serviceName: from Kubernetes 1.33"},
			{podWith("", "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: In, values: [a/b]}]}]}}}"),
				"warning spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values[0]: from Kubernetes 1.33"},
			{manifest("autoscaling/v2 HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: x}, maxReplicas: 2}"), "warning spec.scaleTargetRef.apiVersion: from Kubernetes 1.34"},
		}},
		"middle": {schema.Options{KubernetesVersion: "1.34"}, 34, [][]string{
			{service, "error metadata.name: DNS-1035"},
			{policy, "error spec.validations[0].expression: sort"},
			{noImage, "error spec.template.spec.containers[0].image: missing"},
			{endpoints, "warning apiVersion: since Kubernetes 1.33; use discovery.k8s.io/v1 EndpointSlice"},
			{podWith("", "volumes: [{name: v, emptyDir: {mode: 1}}]"), "error spec.volumes[0].emptyDir.mode: needs Kubernetes 1.37"},
			{podWith("", "initContainers: [{name: i, image: i, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]"),
				"warning spec.initContainers[0].resizePolicy[0].restartPolicy: from Kubernetes 1.36"},
		}},
		"gate": {schema.Options{KubernetesVersion: "1.34", FeatureGates: map[string]bool{"RelaxedServiceNameValidation": true, "ContainerRestartRules": true}}, 34, [][]string{
			{service},
			{podWith("", "initContainers: [{name: i, image: i, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]"),
				"warning spec.initContainers[0].restartPolicy: from Kubernetes 1.35"},
		}},
		"user namespace": {schema.Options{KubernetesVersion: "1.33"}, 33, [][]string{
			{podWith("volumeDevices: [{name: v, devicePath: /v}]", "hostUsers: false, volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]"),
				"warning spec.containers[0].volumeDevices: from Kubernetes 1.34"},
		}},
		"short-lived field": {schema.Options{KubernetesVersion: "1.35"}, 35, [][]string{{podWith("", "workloadRef: {name: w}")}}},
		"newest": {schema.Options{}, facts.Newest, [][]string{
			{service}, {policy},
			{podWith("", "workloadRef: {name: w}"), "error spec.workloadRef: removed in Kubernetes 1.36"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if !inOwnProcess(t) {
				return
			}
			for range 2 {
				if _, err := New(c.options); err != nil || Minor() != c.minor {
					t.Fatalf("New gives 1.%d and %v", Minor(), err)
				}
			}
			if _, err := New(schema.Options{KubernetesVersion: "1.32"}); err == nil || !strings.Contains(err.Error(), "restart") {
				t.Errorf("changing the release gives %v", err)
			}
			for _, c := range c.cases {
				expect(t, Validate(parse(t, c[0])), c[1:]...)
			}
		})
	}
}

// inOwnProcess reports whether this process exists for t alone. If not, it runs t in one that does.
func inOwnProcess(t *testing.T) bool {
	const variable = "CRD_LS_TEST_PROCESS"
	if os.Getenv(variable) == t.Name() {
		return true
	}
	command := exec.Command(os.Args[0], fmt.Sprintf("-test.run=^%s$", t.Name()))
	command.Env = append(os.Environ(), variable+"="+t.Name())
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}
