package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// An offerTest is a buffer in an empty workspace. Its texts have the cursor at ‸.
type offerTest struct {
	*testing.T
	sample
}

func newOfferTest(t *testing.T, name string) offerTest {
	cluster, err := systems.All{}.Cluster(schema.Options{})
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	w := workspace.New(workspace.Root{Folder: folder}, config.Settings{}, cluster)
	w.Scan(t.Context())
	return offerTest{t, sample{Workspace: w, path: filepath.Join(folder, name)}}
}

func (t offerTest) offers(marked string) []analysis.Completion {
	before, after, _ := strings.Cut(marked, "‸")
	snapshot, file := t.with(before + after)
	return analysis.Complete(t.Context(), snapshot, file, len(before))
}

// refusals returns the errors of a text with a word at the cursor. A field that the word asks for may still be missing.
func (t offerTest) refusals(marked, word string) (messages []string) {
	snapshot, file := t.with(strings.Replace(marked, "‸", word, 1))
	for _, f := range new(analysis.Analyzer).Diagnose(t.Context(), snapshot, file).Findings {
		if f.Severity == schema.Error && f.Code != schema.CodeMissingField {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

// expect holds the words to be offered, and those after "!" to be left out because the server refuses them.
func (t offerTest) expect(marked, words string, sort analysis.CompletionSort) {
	t.Helper()
	var labels []string
	for _, offer := range t.offers(marked) {
		labels = append(labels, offer.Label)
		if refusals := t.refusals(marked, offer.Edit.NewText); refusals != nil {
			t.Errorf("%s\n%s is offered and refused: %q", marked, offer.Label, refusals)
		}
		if offer.Sort != sort {
			t.Errorf("%s\n%s is of sort %v, want %v", marked, offer.Label, offer.Sort, sort)
		}
	}
	for want := range strings.FieldsSeq(words) {
		word, absent := strings.CutPrefix(want, "!")
		if slices.Contains(labels, word) == absent {
			t.Errorf("%s\n%s does not hold for %q", marked, want, labels)
		}
		if absent && t.refusals(marked, fmt.Sprintf("%q", word)) == nil {
			t.Errorf("%s\n%s is not refused", marked, word)
		}
	}
}

// objectText spells an object of a kind such as "v1 Pod".
func objectText(kind, fields string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\n%s\n", apiVersion, kind, fields)
}

func podText(container, spec string) string {
	return objectText("v1 Pod", fmt.Sprintf("spec: {containers: [{name: c, image: i, %s}], %s}", container, spec))
}

func workloadText(kind, container, podSpec, spec string) string {
	const format = "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i, %s}], %s}}, %s}"
	return objectText("apps/v1 "+kind, fmt.Sprintf(format, container, podSpec, spec))
}

func rbacText(kind, fields string) string {
	return objectText("rbac.authorization.k8s.io/v1 "+kind, fields)
}

func autoscalerText(spec string) string {
	return objectText("autoscaling/v2 HorizontalPodAutoscaler", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, "+spec+"}")
}

func webhookText(fields string) string {
	return objectText("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
		"webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: 'https://example.com'}, "+fields+"}]")
}

func policyText(spec string) string {
	return objectText("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy",
		"spec: {matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]}, "+spec+"}")
}

func crdText(scope, openAPI string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pools.example.com}\n" +
		"spec: {group: example.com, names: {kind: Pool, plural: pools}, scope: " + scope +
		", versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, " + openAPI + "}}}]}\n"
}

func TestNoClosedOfferIsRefused(t *testing.T) {
	const nodeTerm = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{%s}]}}}"
	test := newOfferTest(t, "a.yaml")
	for _, c := range [][2]string{
		{rbacText("RoleBinding", "roleRef: {name: a, kind: ‸}"), "Role ClusterRole"},
		{rbacText("ClusterRoleBinding", "roleRef: {name: a, kind: ‸}"), "ClusterRole !Role"},
		{rbacText("RoleBinding", "roleRef: {name: a, kind: Role, apiGroup: ‸}"), "rbac.authorization.k8s.io"},
		{rbacText("RoleBinding", "roleRef: {name: a, kind: Role}\nsubjects: [{name: a, kind: ‸}]"), "ServiceAccount User Group"},
		{rbacText("RoleBinding", "roleRef: {name: a, kind: Role}\nsubjects: [{name: a, kind: User, apiGroup: ‸}]"), "rbac.authorization.k8s.io"},
		{rbacText("RoleBinding", "roleRef: {name: a, kind: Role}\nsubjects: [{name: a, kind: ServiceAccount, apiGroup: ‸}]"), `"" !rbac.authorization.k8s.io`},
		{objectText("policy/v1 PodDisruptionBudget", "spec: {selector: {matchExpressions: [{key: a, operator: ‸}]}}"), "In NotIn Exists DoesNotExist !Gt"},
		{podText("", fmt.Sprintf(nodeTerm, "matchExpressions: [{key: a, operator: ‸}]")), "In Exists Gt"},
		{podText("", fmt.Sprintf(nodeTerm, "matchFields: [{key: metadata.name, values: [a], operator: ‸}]")), "In NotIn !Gt !Exists"},
		{podText("", fmt.Sprintf(nodeTerm, "matchFields: [{operator: In, values: [a], key: ‸}]")), "metadata.name !kubernetes.io/os"},
		{podText("", "tolerations: [{key: a, operator: ‸}]"), "Equal Exists !Gt"},
		{podText("", "restartPolicy: ‸"), "Always Never"},
		{workloadText("Deployment", "", "restartPolicy: ‸", ""), "Always !Never"},
		{objectText("batch/v1 Job", "spec: {template: {spec: {containers: [{name: c, image: i}], restartPolicy: ‸}}}"), "Never OnFailure !Always"},
		{autoscalerText("metrics: [{type: ‸}]"), "Resource ContainerResource Pods Object External"},
		{autoscalerText("metrics: [{type: Resource, resource: {name: cpu, target: {averageValue: 1, type: ‸}}}]"), "Utilization AverageValue"},
		{autoscalerText("metrics: [{type: External, external: {metric: {name: a}, target: {value: 1, type: ‸}}}]"), "Value AverageValue"},
		{autoscalerText("behavior: {scaleUp: {policies: [{value: 1, periodSeconds: 1, type: ‸}]}}"), "Pods Percent"},
		{webhookText("rules: [{apiGroups: [a], apiVersions: [v1], resources: [b], operations: [CREATE, ‸]}]"), "UPDATE !*"},
		{crdText("‸", ""), "Namespaced Cluster"},
	} {
		test.expect(c[0], c[1], analysis.CompletesValue)
	}
}

func TestAValueIsOfferedBeforeTheFieldThatItNeeds(t *testing.T) {
	test := newOfferTest(t, "a.yaml")
	for want, marked := range map[string]string{
		"Equal":         podText("", "tolerations: [{operator: ‸}]"),
		"Bidirectional": podText("volumeMounts: [{name: a, mountPath: /a, mountPropagation: ‸}]", "volumes: [{name: a}]"),
		"Enabled":       podText("volumeMounts: [{name: a, mountPath: /a, recursiveReadOnly: ‸}]", "volumes: [{name: a}]"),
		"Unmasked":      podText("securityContext: {procMount: ‸}", ""),
		"FailIndex":     objectText("batch/v1 Job", "spec: {podFailurePolicy: {rules: [{action: ‸}]}}"),
	} {
		if !slices.ContainsFunc(test.offers(marked), func(c analysis.Completion) bool { return c.Label == want }) {
			t.Errorf("%s\n%s is not offered", marked, want)
		}
	}
}

func TestNoFreeOfferIsRefused(t *testing.T) {
	const (
		volumes = "volumes: [{name: cache, emptyDir: {}}, {name: disk, persistentVolumeClaim: {claimName: a}}]"
		claims  = "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
	)
	test := newOfferTest(t, "a.yaml")
	for _, c := range [][2]string{
		{podText("resources: {limits: {‸: 1Gi}}", ""), "cpu memory ephemeral-storage !storage !hugepages-2Mi"},
		{podText("resources: {limits: {cpu: 1, ‸: 1Gi}}", ""), "memory hugepages-2Mi"},
		{podText("resources: {requests: {cpu: 1, ‸: 1Gi}}", ""), "memory"},
		{podText("", "resources: {limits: {‸: 1Gi}}"), "cpu memory !ephemeral-storage"},
		{objectText("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {‸: 1Gi}}}"), "storage"},
		{objectText("v1 ResourceQuota", "spec: {hard: {‸: 1}}"), "pods limits.cpu requests.storage services.nodeports"},
		{objectText("v1 ResourceQuota", "spec: {scopes: [BestEffort], hard: {‸: 1}}"), "pods !limits.cpu !services"},
		{objectText("v1 LimitRange", "spec: {limits: [{type: Container, max: {‸: 1}}]}"), "cpu memory !storage"},
		{objectText("v1 LimitRange", "spec: {limits: [{type: PersistentVolumeClaim, max: {‸: 1}}]}"), "storage"},
		{objectText("v1 Secret", "type: ‸"), "Opaque kubernetes.io/tls kubernetes.io/dockerconfigjson"},
		{objectText("v1 Secret", "type: kubernetes.io/tls\nstringData: {‸: a}"), "tls.crt tls.key"},
		{podText("env: [{name: A, valueFrom: {fieldRef: {fieldPath: ‸}}}]", ""), "metadata.name spec.nodeName status.podIP !metadata.labels"},
		{podText("", "volumes: [{name: a, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: ‸}}]}}]"), "metadata.name metadata.labels !spec.nodeName"},
		{podText("", "volumes: [{name: a, projected: {sources: [{downwardAPI: {items: [{path: a, fieldRef: {fieldPath: ‸}}]}}]}}]"), "metadata.labels !status.podIP"},
		{podText("env: [{name: A, valueFrom: {resourceFieldRef: {resource: ‸}}}]", ""), "limits.cpu requests.memory"},
		{podText("securityContext: {capabilities: {add: [‸]}}", ""), "NET_BIND_SERVICE SYS_ADMIN"},
		{podText("securityContext: {capabilities: {drop: [‸]}}", ""), "ALL NET_RAW"},
		{podText("", "nodeSelector: {‸: a}"), "kubernetes.io/os"},
		{podText("volumeMounts: [{mountPath: /a, name: ‸}]", volumes), "cache disk"},
		{podText("volumeDevices: [{devicePath: /a, name: ‸}]", volumes), "disk !cache"},
		{podText("volumeDevices: [{devicePath: /a, name: disk}], volumeMounts: [{mountPath: /b, name: ‸}]", volumes), "cache !disk"},
		{workloadText("StatefulSet", "volumeMounts: [{mountPath: /a, name: ‸}]", volumes, claims), "cache data"},
		{podText("ports: [{name: http, containerPort: 80}], livenessProbe: {tcpSocket: {port: ‸}}", ""), "http"},
		{autoscalerText("metrics: [{type: Resource, resource: {target: {type: Utilization, averageUtilization: 1}, name: ‸}}]"), "cpu memory"},
		{rbacText("Role", "rules: [{apiGroups: [apps], resources: [deployments], verbs: [‸]}]"), "get deletecollection *"},
		{rbacText("Role", "rules: [{verbs: [get], resources: [pods], apiGroups: [‸]}]"), `"" apps *`},
		{rbacText("Role", "rules: [{verbs: [get], apiGroups: [''], resources: [‸]}]"), "pods pods/log *"},
		{webhookText("rules: [{operations: [CREATE], apiGroups: [apps, ‸], apiVersions: [v1], resources: [a]}]"), "batch !*"},
		{webhookText("rules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [‸], resources: [a]}]"), "v1 *"},
	} {
		sort := analysis.CompletesFreeValue
		if strings.Contains(c[0], "‸:") {
			sort = analysis.CompletesField
		}
		test.expect(c[0], c[1], sort)
	}
}

func TestEveryOfferedReleaseCanBeSet(t *testing.T) {
	offers := newOfferTest(t, config.FileName).offers("kubernetesVersion: ‸\n")
	if len(offers) < 2 {
		t.Fatalf("got %v", offers)
	}
	for _, offer := range offers {
		if err := (systems.All{}).Vet(schema.Options{KubernetesVersion: offer.Label}); err != nil || offer.Sort != analysis.CompletesFreeValue {
			t.Errorf("%+v: %v", offer, err)
		}
	}
}

func TestOfferedNamesCompile(t *testing.T) {
	const (
		valid      = "validations: [{expression: 'true'}]"
		declared   = "paramKind: {apiVersion: v1, kind: ConfigMap}, variables: [{name: a, expression: '1'}], "
		properties = "properties: {x-y: {type: string}, namespace: {type: string}, a.b/c__d: {type: string}, 1st: {type: string}}, "
	)
	test := newOfferTest(t, "a.yaml")
	for _, c := range [][2]string{
		{crdText("Cluster", properties+"x-kubernetes-validations: [{rule: 'has(self.‸)'}]"), "x__dash__y __namespace__ a__dot__b__slash__c__underscores__d kind"},
		{crdText("Cluster", "x-kubernetes-validations: [{rule: 'has(self.metadata.‸)'}]"), "name !labels"},
		{policyText("validations: [{expression: 'dyn(‸) != null'}]"), "object request namespaceObject authorizer !params"},
		{policyText(declared + "validations: [{expression: 'dyn(‸) != null'}]"), "params variables"},
		{policyText("validations: [{expression: 'has(request.‸)'}]"), "userInfo !uid"},
		{policyText("validations: [{expression: 'has(namespaceObject.metadata.‸)'}]"), "labels !ownerReferences"},
		{policyText("validations: [{expression: 'true', messageExpression: 'string(dyn(‸))'}]"), "object !authorizer"},
		{policyText(declared + valid + ", matchConditions: [{name: a, expression: 'dyn(‸) != null'}]"), "object params !variables"},
		{policyText(valid + ", variables: [{name: a, expression: '1'}, {name: b, expression: 'variables.‸'}, {name: c, expression: '1'}]"), "a !b !c"},
		{webhookText("matchConditions: [{name: a, expression: 'dyn(‸) != null'}]"), "object authorizer !params"},
	} {
		marked := c[0]
		var labels []string
		for _, offer := range test.offers(marked) {
			if strings.Contains(offer.Detail, "(") { // a function needs arguments
				continue
			}
			labels = append(labels, offer.Label)
			if refusals := test.refusals(marked, offer.Label); refusals != nil {
				t.Errorf("%s\n%s is offered and refused: %q", marked, offer.Label, refusals)
			}
		}
		for want := range strings.FieldsSeq(c[1]) {
			if name, absent := strings.CutPrefix(want, "!"); slices.Contains(labels, name) == absent || absent && test.refusals(marked, name) == nil {
				t.Errorf("%s\n%s does not hold for %q", marked, want, labels)
			}
		}
	}
}

func TestIndexIsFoundByItsKey(t *testing.T) {
	const marked = "apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nspec:\n" +
		"  crd: {spec: {validation: {openAPIV3Schema: {properties: {max-age: {}}}}}}\n  targets:\n  - rego: input.parameters.ma‸\n"
	offers := newOfferTest(t, "a.yaml").offers(marked)
	if len(offers) != 1 || offers[0].Filter != "max-age" || offers[0].Edit.Range.End.Column-offers[0].Edit.Range.Start.Column != len("ma") {
		t.Errorf("got %+v, want an item that an editor shows for the letters after the dot", offers)
	}
}

// Enter accepts an offer of a closed set, so such a set must hold all that is valid.
func TestValidValueIsTheFirstOfClosedOffers(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, _ *rand.Rand) {
		snapshot, file := s.with(s.text)
		for _, word := range lastWord.FindAllStringSubmatchIndex(s.text, -1) {
			written := s.text[word[2]:word[3]]
			offers := analysis.Complete(t.Context(), snapshot, file, word[3])
			if len(offers) > 0 && offers[0].Sort == analysis.CompletesValue && offers[0].Label != written {
				t.Errorf("%s would become %s", s.text[word[0]:word[1]], offers[0].Label)
			}
		}
	})
}

var lastWord = regexp.MustCompile(`(?m)(?:\w+:|-) ([A-Za-z][\w./-]*)$`)
