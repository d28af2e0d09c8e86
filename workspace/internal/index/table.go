package index

// This file is the one table of how objects name each other. A path has dots between its keys, and * for each item of a list.

// The targets that are no kinds of their own.
const (
	// Pods are those that a workload makes, and a Pod itself.
	Pods = "Pod"
	// Container is one of the object's own.
	Container = "container"
)

// A reference is a place that names an object. Its other paths lead on from at.
type reference struct {
	at string
	// to is the target's kind. If kind is set, that is written there, and to is its default.
	to, kind        string
	name, namespace string
	// keys and ports name parts of the target.
	keys, ports string
	// selector is where labels stand in for the name.
	selector string
	// anyNamespace is a path that, if it is written, makes a selector look elsewhere.
	anyNamespace string
	// onlyNames means that a port that is a number need not be declared.
	onlyNames bool
	// quiet means that it needs no warning, or that another check gives one.
	quiet bool
}

// A product is an object that exists once another does, or what an object has for others to name.
type product struct {
	kind string
	// name has the paths of its name, of which the first that is written counts.
	name []string
	// keys are mappings, ports values, and labels a mapping. Without them, it may have any.
	keys, ports []string
	labels      string
	// keyNames are values that become keys.
	keyNames string
	// openers let it have any key or port, if they are written. One that is PATH=VALUE needs that value.
	openers []string
}

// A row is all that is known of a kind.
type row struct {
	// pod is where it has the metadata and the spec of pods, or "." for the object itself.
	pod        string
	references []reference
	products   []product
}

const (
	secret, configMap, service = "Secret", "ConfigMap", "Service"
	ownName                    = "metadata.name"
	ownKind                    = "."
)

var inContainer = []reference{
	{at: "env.*.valueFrom.secretKeyRef", to: secret, name: "name", keys: "key"},
	{at: "env.*.valueFrom.configMapKeyRef", to: configMap, name: "name", keys: "key"},
	{at: "envFrom.*.secretRef", to: secret, name: "name"},
	{at: "envFrom.*.configMapRef", to: configMap, name: "name"},
}

// probes are the places in a container that name its own ports.
var probes = []string{
	"livenessProbe.httpGet.port", "readinessProbe.httpGet.port", "startupProbe.httpGet.port",
	"livenessProbe.tcpSocket.port", "readinessProbe.tcpSocket.port", "startupProbe.tcpSocket.port",
	"lifecycle.postStart.httpGet.port", "lifecycle.preStop.httpGet.port",
}

var inPodSpec = []reference{
	{to: "ServiceAccount", name: "serviceAccountName"},
	{at: "imagePullSecrets.*", to: secret, name: "name"},
	{at: "volumes.*.secret", to: secret, name: "secretName", keys: "items.*.key"},
	{at: "volumes.*.configMap", to: configMap, name: "name", keys: "items.*.key"},
	{at: "volumes.*.projected.sources.*.secret", to: secret, name: "name", keys: "items.*.key"},
	{at: "volumes.*.projected.sources.*.configMap", to: configMap, name: "name", keys: "items.*.key"},
	{at: "volumes.*.csi.nodePublishSecretRef", to: secret, name: "name"},
	{at: "volumes.*.persistentVolumeClaim", to: "PersistentVolumeClaim", name: "claimName"},
}

func serviceAt(at string) reference {
	return reference{at: at, to: service, name: "name", namespace: "namespace", ports: "port"}
}

func byKindAt(at string) reference {
	return reference{at: at, kind: "kind", name: "name", namespace: "namespace"}
}

func makesSecret(name ...string) row { return row{products: []product{{kind: secret, name: name}}} }

var (
	workload = row{pod: "spec.template"}
	binding  = row{references: []reference{byKindAt("roleRef"), byKindAt("subjects.*")}}
	webhooks = row{references: []reference{serviceAt("webhooks.*.clientConfig.service")}}
	route    = row{references: []reference{
		{at: "spec.rules.*.backendRefs.*", to: service, kind: "kind", name: "name", namespace: "namespace", ports: "port"},
		{at: "spec.parentRefs.*", to: "Gateway", kind: "kind", name: "name", namespace: "namespace"},
	}}
	dependsOn  = reference{at: "spec.dependsOn.*", to: ownKind, name: "name", namespace: "namespace", quiet: true}
	fluxSource = row{references: []reference{{at: "spec.secretRef", to: secret, name: "name"}}}
)

// table has the rows by Kind.group. A row for *.group stands for the other kinds of that group and of those below it.
// A custom kind without a row may be an operator's, which makes objects that are named after it.
var table = map[string]row{
	"Pod":                   {pod: "."},
	"ReplicationController": workload,
	"Deployment.apps":       workload,
	"DaemonSet.apps":        workload,
	"ReplicaSet.apps":       workload,
	"Job.batch":             workload,
	"CronJob.batch":         {pod: "spec.jobTemplate.spec.template"},
	"StatefulSet.apps":      {pod: "spec.template", references: []reference{{at: "spec", to: service, name: "serviceName"}}},
	"Rollout.argoproj.io":   workload,

	"ConfigMap":      {products: []product{{kind: configMap, name: []string{ownName}, keys: []string{"data", "binaryData"}}}},
	"Secret":         {products: []product{{kind: secret, name: []string{ownName}, keys: []string{"data", "stringData"}}}},
	"ServiceAccount": {references: []reference{{at: "imagePullSecrets.*", to: secret, name: "name"}}},
	"Service": {
		references: []reference{{at: "spec", to: Pods, selector: "selector", ports: "ports.*.targetPort", onlyNames: true}},
		products:   []product{{kind: service, name: []string{ownName}, ports: []string{"spec.ports.*.port", "spec.ports.*.name"}, labels: "metadata.labels", openers: []string{"spec.externalName"}}},
	},
	"Endpoints":                      {references: []reference{{at: "metadata", to: service, name: "name", quiet: true}}},
	"EndpointSlice.discovery.k8s.io": {references: []reference{{at: "metadata.labels", to: service, name: "kubernetes.io/service-name"}}},
	"PersistentVolume":               {references: []reference{{at: "spec.claimRef", to: "PersistentVolumeClaim", name: "name", namespace: "namespace"}}},
	"Ingress.networking.k8s.io": {references: []reference{
		{at: "spec.rules.*.http.paths.*.backend.service", to: service, name: "name", ports: "port.*"},
		{at: "spec.defaultBackend.service", to: service, name: "name", ports: "port.*"},
		{at: "spec.tls.*", to: secret, name: "secretName"},
	}},
	"NetworkPolicy.networking.k8s.io": {references: []reference{
		{at: "spec.podSelector", to: Pods, selector: "matchLabels"},
		{at: "spec.ingress.*.from.*", to: Pods, selector: "podSelector.matchLabels", anyNamespace: "namespaceSelector"},
		{at: "spec.egress.*.to.*", to: Pods, selector: "podSelector.matchLabels", anyNamespace: "namespaceSelector"},
	}},
	"PodDisruptionBudget.policy": {references: []reference{{at: "spec.selector", to: Pods, selector: "matchLabels"}}},

	"HorizontalPodAutoscaler.autoscaling":      {references: []reference{byKindAt("spec.scaleTargetRef")}},
	"VerticalPodAutoscaler.autoscaling.k8s.io": {references: []reference{byKindAt("spec.targetRef")}},
	"ScaledObject.keda.sh":                     {references: []reference{{at: "spec.scaleTargetRef", to: "Deployment", kind: "kind", name: "name"}}},

	"RoleBinding.rbac.authorization.k8s.io":                         binding,
	"ClusterRoleBinding.rbac.authorization.k8s.io":                  binding,
	"ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": {references: []reference{{at: "spec", to: "ValidatingAdmissionPolicy", name: "policyName"}}},
	"MutatingAdmissionPolicyBinding.admissionregistration.k8s.io":   {references: []reference{{at: "spec", to: "MutatingAdmissionPolicy", name: "policyName"}}},
	"MutatingWebhookConfiguration.admissionregistration.k8s.io":     webhooks,
	"ValidatingWebhookConfiguration.admissionregistration.k8s.io":   webhooks,
	"APIService.apiregistration.k8s.io":                             {references: []reference{serviceAt("spec.service")}},
	"CustomResourceDefinition.apiextensions.k8s.io":                 {references: []reference{serviceAt("spec.conversion.webhook.clientConfig.service")}},

	"HTTPRoute.gateway.networking.k8s.io": route,
	"GRPCRoute.gateway.networking.k8s.io": route,
	"TLSRoute.gateway.networking.k8s.io":  route,
	"TCPRoute.gateway.networking.k8s.io":  route,
	"UDPRoute.gateway.networking.k8s.io":  route,
	"Gateway.gateway.networking.k8s.io": {references: []reference{
		{at: "spec.listeners.*.tls.certificateRefs.*", to: secret, kind: "kind", name: "name", namespace: "namespace"},
	}},
	"ReferenceGrant.gateway.networking.k8s.io": {references: []reference{byKindAt("spec.to.*")}},
	"ServiceMonitor.monitoring.coreos.com": {references: []reference{
		{at: "spec", to: service, selector: "selector.matchLabels", ports: "endpoints.*.port", anyNamespace: "namespaceSelector"},
	}},
	"PodMonitor.monitoring.coreos.com": {references: []reference{
		{at: "spec", to: Pods, selector: "selector.matchLabels", ports: "podMetricsEndpoints.*.port", onlyNames: true, anyNamespace: "namespaceSelector"},
	}},

	"HelmRelease.helm.toolkit.fluxcd.io": {references: []reference{
		byKindAt("spec.chart.spec.sourceRef"), byKindAt("spec.chartRef"),
		dependsOn,
		{at: "spec.valuesFrom.*", kind: "kind", name: "name", keys: "valuesKey"},
	}},
	"GitRepository.source.toolkit.fluxcd.io":  fluxSource,
	"OCIRepository.source.toolkit.fluxcd.io":  fluxSource,
	"HelmRepository.source.toolkit.fluxcd.io": fluxSource,
	"Bucket.source.toolkit.fluxcd.io":         fluxSource,
	"HelmChart.source.toolkit.fluxcd.io":      {references: []reference{byKindAt("spec.sourceRef")}},
	"*.toolkit.fluxcd.io": {references: []reference{
		{at: "spec.sourceRef", kind: "kind", name: "name", namespace: "namespace", quiet: true},
		dependsOn,
		{at: "spec.postBuild.substituteFrom.*", kind: "kind", name: "name", quiet: true},
	}},

	"ExternalSecret.external-secrets.io": {products: []product{{
		kind: secret, name: []string{"spec.target.name", ownName}, keyNames: "spec.data.*.secretKey",
		openers: []string{"spec.dataFrom", "spec.target.template", "spec.target.creationPolicy=Merge", "spec.target.creationPolicy=None"},
	}}},
	"ClusterExternalSecret.external-secrets.io":      makesSecret("spec.externalSecretSpec.target.name", "spec.externalSecretName", ownName),
	"Certificate.cert-manager.io":                    makesSecret("spec.secretName"),
	"OnePasswordItem.onepassword.com":                makesSecret(ownName),
	"VaultStaticSecret.secrets.hashicorp.com":        makesSecret("spec.destination.name"),
	"VaultDynamicSecret.secrets.hashicorp.com":       makesSecret("spec.destination.name"),
	"SecretProviderClass.secrets-store.csi.x-k8s.io": makesSecret("spec.secretObjects.*.secretName"),
	"SopsSecret.isindir.github.com":                  makesSecret("spec.secretTemplates.*.name"),
	"Bundle.trust.cert-manager.io":                   {products: []product{{kind: configMap, name: []string{ownName}}, {kind: secret, name: []string{ownName}}}},
	"SealedSecret.bitnami.com": {products: []product{
		{kind: secret, name: []string{ownName}, keys: []string{"spec.encryptedData", "spec.template.data"}},
	}},

	"PrometheusRule.monitoring.coreos.com": {},
	"*.k8s.io":                             {},
	"*.istio.io":                           {},
	"*.cilium.io":                          {},
	"*.containo.us":                        {},
	"*.traefik.io":                         {},
	"*.route.openshift.io":                 {},
	"*.cert-manager.io":                    {},
	"*.external-secrets.io":                {},
}

// installsChart is the one kind with a row that makes objects which are named after it.
const installsChart = "HelmRelease"

// makerNames are where such an object has the names that it passes on.
var makerNames = []string{ownName, "spec.releaseName", "spec.source.helm.releaseName"}

// fillsIn are parts of the annotations for which a controller adds keys to an object, or makes the Secrets that it names.
var fillsIn = []string{"replicate-from", "replicated", "/reflects", "generat", "inject", "cert-manager.io/", "tls-acme", "service-account", "sealedsecrets", "serving-cert"}
