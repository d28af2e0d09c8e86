package builtin

import (
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

// linuxCapabilities are the kernel's. Kubernetes passes them on unchecked, and has no list.
var linuxCapabilities = []string{
	"AUDIT_CONTROL", "AUDIT_READ", "AUDIT_WRITE", "BLOCK_SUSPEND", "BPF", "CHECKPOINT_RESTORE", "CHOWN", "DAC_OVERRIDE",
	"DAC_READ_SEARCH", "FOWNER", "FSETID", "IPC_LOCK", "IPC_OWNER", "KILL", "LEASE", "LINUX_IMMUTABLE", "MAC_ADMIN",
	"MAC_OVERRIDE", "MKNOD", "NET_ADMIN", "NET_BIND_SERVICE", "NET_BROADCAST", "NET_RAW", "PERFMON", "SETFCAP", "SETGID",
	"SETPCAP", "SETUID", "SYSLOG", "SYS_ADMIN", "SYS_BOOT", "SYS_CHROOT", "SYS_MODULE", "SYS_NICE", "SYS_PACCT",
	"SYS_PTRACE", "SYS_RAWIO", "SYS_RESOURCE", "SYS_TIME", "SYS_TTY_CONFIG", "WAKE_ALARM",
}

var nodeLabels = []string{
	corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable,
	corev1.LabelInstanceTypeStable, corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
}

func nodeKeys(_ schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	if at.Parent().Parent().Key() == "matchFields" {
		return words.Closed(metav1.ObjectNameField)
	}
	return words.Free(nodeLabels...)
}

// secretKeys are the keys that a Secret's type gives a meaning to.
func secretKeys(secret schema.Object, _ schema.Path, _ schema.Resolver) []schema.Offer {
	return words.Free(map[corev1.SecretType][]string{
		corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
		corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
		corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
		corev1.SecretTypeBasicAuth:        {corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey},
		corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
	}[corev1.SecretType(schema.Get[string](secret, "type"))]...)
}

// targetTypes are those that the autoscaler can aim at, by the source of the metric.
func targetTypes(_ schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	switch at.Parent().Parent().Key() {
	case "resource", "containerResource":
		return words.Closed(autoscalingv2.UtilizationMetricType, autoscalingv2.AverageValueMetricType)
	case "pods":
		return words.Closed(autoscalingv2.AverageValueMetricType)
	}
	return words.Closed(autoscalingv2.ValueMetricType, autoscalingv2.AverageValueMetricType)
}

// podFields are those of the downward API, whose lists upstream does not export.
// They are free, since one label or annotation can be named too.
func podFields(_ schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	identity := words.Free("metadata.name", "metadata.namespace", "metadata.uid")
	if slices.Contains(at, any("downwardAPI")) {
		return append(identity, words.Free("metadata.labels", "metadata.annotations")...)
	}
	return append(identity, words.Free("spec.nodeName", "spec.serviceAccountName", "status.podIP", "status.podIPs", "status.hostIP", "status.hostIPs")...)
}
