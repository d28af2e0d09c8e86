package builtin

import (
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crd-ls/crd-ls/schema/internal/words"
)

// vocabularies has the words of the properties for which OpenAPI lists none.
var vocabularies = sync.OnceValue(func() map[string]words.Source {
	conditionStatus := oneOf(corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown)
	claimRetention := oneOf(appsv1.RetainPersistentVolumeClaimRetentionPolicyType, appsv1.DeletePersistentVolumeClaimRetentionPolicyType)
	cpuOrMemory := some(corev1.ResourceCPU, corev1.ResourceMemory)
	storage := some(corev1.ResourceStorage)
	topology := some(corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion)
	return map[string]words.Source{
		"meta.LabelSelectorRequirement.operator": oneOf(metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn, metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist),
		"meta.FieldSelectorRequirement.operator": oneOf(metav1.FieldSelectorOpIn, metav1.FieldSelectorOpNotIn, metav1.FieldSelectorOpExists, metav1.FieldSelectorOpDoesNotExist),

		"core.ResourceRequirements.limits":         computeResources,
		"core.ResourceRequirements.requests":       computeResources,
		"core.VolumeResourceRequirements.limits":   storage,
		"core.VolumeResourceRequirements.requests": storage,
		"core.PersistentVolumeSpec.capacity":       storage,
		"core.ResourceQuotaSpec.hard":              quotaResources,
		"core.LimitRangeItem.type":                 oneOf(corev1.LimitTypeContainer, corev1.LimitTypePod, corev1.LimitTypePersistentVolumeClaim),
		"core.LimitRangeItem.default":              limitedResources,
		"core.LimitRangeItem.defaultRequest":       limitedResources,
		"core.LimitRangeItem.max":                  limitedResources,
		"core.LimitRangeItem.maxLimitRequestRatio": limitedResources,
		"core.LimitRangeItem.min":                  limitedResources,
		"node.Overhead.podFixed":                   computeResources,

		"core.VolumeMount.name":                    volumeNames,
		"core.VolumeDevice.name":                   volumeNames,
		"core.HTTPGetAction.port":                  portNames,
		"core.TCPSocketAction.port":                portNames,
		"core.ResourceClaim.name":                  claimNames,
		"core.ResourceFieldSelector.containerName": containerNames,

		"core.Capabilities.add":              some(linuxCapabilities...),
		"core.Capabilities.drop":             some(append([]string{"ALL"}, linuxCapabilities...)...),
		"core.ObjectFieldSelector.fieldPath": podFields,
		"core.ResourceFieldSelector.resource": some(
			corev1.ResourceLimitsCPU, corev1.ResourceLimitsMemory, corev1.ResourceLimitsEphemeralStorage,
			corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory, corev1.ResourceRequestsEphemeralStorage),
		"core.Container.restartPolicy":                  oneOf(corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyOnFailure, corev1.ContainerRestartPolicyNever),
		"core.ContainerRestartRule.action":              oneOf(corev1.ContainerRestartRuleActionRestart, corev1.ContainerRestartRuleActionRestartAllContainers),
		"core.ContainerRestartRuleOnExitCodes.operator": oneOf(corev1.ContainerRestartRuleOnExitCodesOpIn, corev1.ContainerRestartRuleOnExitCodesOpNotIn),
		"core.ContainerResizePolicy.resourceName":       oneOf(corev1.ResourceCPU, corev1.ResourceMemory),
		"core.ContainerResizePolicy.restartPolicy":      oneOf(corev1.NotRequired, corev1.RestartContainer),
		"core.EmptyDirVolumeSource.medium":              some(corev1.StorageMediumMemory, corev1.StorageMediumHugePages),
		"core.VolumeMount.recursiveReadOnly":            oneOf(corev1.RecursiveReadOnlyDisabled, corev1.RecursiveReadOnlyIfPossible, corev1.RecursiveReadOnlyEnabled),
		"core.PodOS.name":                               oneOf(corev1.Linux, corev1.Windows),
		"core.PodSecurityContext.seLinuxChangePolicy":   oneOf(corev1.SELinuxChangePolicyMountOption, corev1.SELinuxChangePolicyRecursive),

		"core.PodSpec.nodeSelector":                 some(nodeLabels...),
		"core.NodeSelectorRequirement.key":          nodeKeys,
		"core.PodAffinityTerm.topologyKey":          topology,
		"core.TopologySpreadConstraint.topologyKey": topology,

		"core.Secret.type": some(
			corev1.SecretTypeOpaque, corev1.SecretTypeTLS, corev1.SecretTypeDockerConfigJson, corev1.SecretTypeBasicAuth,
			corev1.SecretTypeSSHAuth, corev1.SecretTypeServiceAccountToken, corev1.SecretTypeDockercfg, corev1.SecretTypeBootstrapToken),
		"core.Secret.data":       secretKeys,
		"core.Secret.stringData": secretKeys,

		"apps.StatefulSetPersistentVolumeClaimRetentionPolicy.whenDeleted": claimRetention,
		"apps.StatefulSetPersistentVolumeClaimRetentionPolicy.whenScaled":  claimRetention,
		"batch.PodFailurePolicyOnExitCodesRequirement.containerName":       containerNames,
		"batch.PodFailurePolicyOnPodConditionsPattern.status":              conditionStatus,

		"autoscaling.MetricSpec.type": oneOf(
			autoscalingv2.ResourceMetricSourceType, autoscalingv2.ContainerResourceMetricSourceType,
			autoscalingv2.PodsMetricSourceType, autoscalingv2.ObjectMetricSourceType, autoscalingv2.ExternalMetricSourceType),
		"autoscaling.MetricTarget.type":                  targetTypes,
		"autoscaling.ResourceMetricSource.name":          cpuOrMemory,
		"autoscaling.ContainerResourceMetricSource.name": cpuOrMemory,
		"autoscaling.HPAScalingPolicy.type":              oneOf(autoscalingv2.PodsScalingPolicy, autoscalingv2.PercentScalingPolicy),
		"autoscaling.HPAScalingRules.selectPolicy":       oneOf(autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect, autoscalingv2.DisabledPolicySelect),

		"rbac.PolicyRule.verbs":     verbs,
		"rbac.PolicyRule.apiGroups": apiGroups,
		"rbac.PolicyRule.resources": resources,
		"rbac.RoleRef.kind":         oneOf("Role", "ClusterRole"),
		"rbac.RoleRef.apiGroup":     oneOf(rbacv1.GroupName),
		"rbac.Subject.kind":         oneOf(rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind),
		"rbac.Subject.apiGroup":     subjectGroups,

		"admissionregistration.RuleWithOperations.apiGroups":              apiGroups,
		"admissionregistration.RuleWithOperations.apiVersions":            apiVersions,
		"admissionregistration.RuleWithOperations.resources":              resources,
		"admissionregistration.NamedRuleWithOperations.apiGroups":         apiGroups,
		"admissionregistration.NamedRuleWithOperations.apiVersions":       apiVersions,
		"admissionregistration.NamedRuleWithOperations.resources":         resources,
		"admissionregistration.MutatingWebhook.admissionReviewVersions":   some(admissionv1.SchemeGroupVersion.Version),
		"admissionregistration.ValidatingWebhook.admissionReviewVersions": some(admissionv1.SchemeGroupVersion.Version),
		"admissionregistration.ParamRef.parameterNotFoundAction":          oneOf(admissionregistrationv1.DenyAction, admissionregistrationv1.AllowAction),
		"admissionregistration.Validation.reason":                         oneOf(metav1.StatusReasonInvalid, metav1.StatusReasonForbidden, metav1.StatusReasonRequestEntityTooLarge),

		"flowcontrol.FlowDistinguisherMethod.type":        oneOf(flowcontrolv1.FlowDistinguisherMethodByUserType, flowcontrolv1.FlowDistinguisherMethodByNamespaceType),
		"flowcontrol.LimitResponse.type":                  oneOf(flowcontrolv1.LimitResponseTypeQueue, flowcontrolv1.LimitResponseTypeReject),
		"flowcontrol.PriorityLevelConfigurationSpec.type": oneOf(flowcontrolv1.PriorityLevelEnablementLimited, flowcontrolv1.PriorityLevelEnablementExempt),
		"flowcontrol.Subject.kind":                        oneOf(flowcontrolv1.SubjectKindServiceAccount, flowcontrolv1.SubjectKindUser, flowcontrolv1.SubjectKindGroup),

		"networking.IngressClassParametersReference.scope": oneOf(networkingv1.IngressClassParametersReferenceScopeCluster, networkingv1.IngressClassParametersReferenceScopeNamespace),
		"storage.CSIDriverSpec.fsGroupPolicy":              oneOf(storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy, storagev1.FileFSGroupPolicy, storagev1.NoneFSGroupPolicy),
		"storage.CSIDriverSpec.volumeLifecycleModes":       oneOf(storagev1.VolumeLifecyclePersistent, storagev1.VolumeLifecycleEphemeral),
	}
})
