package builtin

import (
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

// required replaces OpenAPI's lists of required fields where they differ from
// what a manifest needs. Keys are definitions without "io.k8s.api.".
var required = map[string][]string{
	"admissionregistration.v1.MutatingAdmissionPolicy":              {"spec"},
	"admissionregistration.v1.MutatingAdmissionPolicyBinding":       {"spec"},
	"admissionregistration.v1.MutatingAdmissionPolicyBindingSpec":   {"policyName"},
	"admissionregistration.v1.MutatingAdmissionPolicySpec":          {"matchConstraints", "mutations", "reinvocationPolicy"},
	"admissionregistration.v1.ValidatingAdmissionPolicy":            {"spec"},
	"admissionregistration.v1.ValidatingAdmissionPolicyBinding":     {"spec"},
	"admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec": {"policyName", "validationActions"},
	"admissionregistration.v1.ValidatingAdmissionPolicySpec":        {"matchConstraints", "validations"},
	"admissionregistration.v1.NamedRuleWithOperations":              {"apiGroups", "apiVersions", "operations", "resources"},
	"admissionregistration.v1.RuleWithOperations":                   {"apiGroups", "apiVersions", "operations", "resources"},

	"apps.v1.DaemonSet":   {"spec"},
	"apps.v1.Deployment":  {"spec"},
	"apps.v1.ReplicaSet":  {"spec"},
	"apps.v1.StatefulSet": {"spec"},

	"apps.v1.ControllerRevision": {"data"},
	"apps.v1.ReplicaSetSpec":     {"selector", "template"},

	"autoscaling.v1.CrossVersionObjectReference": {"apiVersion", "kind", "name"},
	"autoscaling.v1.HorizontalPodAutoscaler":     {"spec"},
	"autoscaling.v2.CrossVersionObjectReference": {"apiVersion", "kind", "name"},
	"autoscaling.v2.HorizontalPodAutoscaler":     {"spec"},

	"batch.v1.CronJob":         {"spec"},
	"batch.v1.Job":             {"spec"},
	"batch.v1.JobTemplateSpec": {"spec"},

	"core.v1.ConfigMapEnvSource":         {"name"},
	"core.v1.ConfigMapKeySelector":       {"name", "key"},
	"core.v1.ConfigMapVolumeSource":      {"name"},
	"core.v1.Container":                  {"name", "image"},
	"core.v1.ExecAction":                 {"command"},
	"core.v1.LimitRangeSpec":             nil,
	"core.v1.PersistentVolume":           {"spec"},
	"core.v1.PersistentVolumeClaim":      {"spec"},
	"core.v1.PersistentVolumeClaimSpec":  {"accessModes", "resources"},
	"core.v1.PersistentVolumeSpec":       {"accessModes", "capacity"},
	"core.v1.Pod":                        {"spec"},
	"core.v1.PodTemplate":                {"template"},
	"core.v1.PodTemplateSpec":            {"spec"},
	"core.v1.ReplicationController":      {"spec"},
	"core.v1.ReplicationControllerSpec":  {"template"},
	"core.v1.SecretEnvSource":            {"name"},
	"core.v1.SecretKeySelector":          {"name", "key"},
	"core.v1.SecretVolumeSource":         {"secretName"},
	"core.v1.Service":                    {"spec"},
	"core.v1.ServiceSpec":                {"ports"},
	"core.v1.VolumeResourceRequirements": {"requests"},

	"networking.v1.HTTPIngressPath":       {"path", "pathType", "backend"},
	"networking.v1.Ingress":               {"spec"},
	"networking.v1.IngressClass":          {"spec"},
	"networking.v1.IngressClassSpec":      {"controller"},
	"networking.v1.IngressServiceBackend": {"name", "port"},

	"rbac.v1.RoleRef": {"kind", "name"},
}

// mustWrite returns the fields of a definition that a person has to write.
func mustWrite(name string, s *spec.Schema) []string {
	names, ok := required[strings.TrimPrefix(name, "io.k8s.api.")]
	if !ok {
		names = s.Required
	}
	return slices.DeleteFunc(slices.Clone(names), func(field string) bool {
		_, exists := s.Properties[field]
		return !exists
	})
}
