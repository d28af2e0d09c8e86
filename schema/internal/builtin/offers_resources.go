package builtin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/helper"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

var containerResources = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage,
	corev1.ResourceHugePagesPrefix + "2Mi", corev1.ResourceHugePagesPrefix + "1Gi",
}

// computeResources are what a container, or a pod as a whole, can ask for.
func computeResources(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	written := schema.Get[schema.Object](object, at...)
	_, hasCPU := written[string(corev1.ResourceCPU)]
	_, hasMemory := written[string(corev1.ResourceMemory)]
	forPod := at.Parent().Parent().Key() == "spec"
	return words.Free(slices.DeleteFunc(slices.Clone(containerResources), func(name corev1.ResourceName) bool {
		// Huge pages cannot stand alone, and need a limit.
		if helper.IsHugePageResourceName(core.ResourceName(name)) {
			limit := schema.Get[any](object, at.Parent().Child("limits", string(name))...)
			return !hasCPU && !hasMemory || at.Key() == "requests" && limit == nil
		}
		return forPod && name == corev1.ResourceEphemeralStorage
	})...)
}

// limitedResources are those that an item of a LimitRange can bound.
func limitedResources(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	if corev1.LimitType(schema.Get[string](object, at.Parent().Child("type")...)) == corev1.LimitTypePersistentVolumeClaim {
		return words.Free(corev1.ResourceStorage)
	}
	return words.Free(corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage)
}

var standardQuotas = []core.ResourceName{
	core.ResourceCPU, core.ResourceMemory, core.ResourceEphemeralStorage,
	core.ResourceRequestsCPU, core.ResourceRequestsMemory, core.ResourceRequestsEphemeralStorage, core.ResourceRequestsStorage,
	core.ResourceLimitsCPU, core.ResourceLimitsMemory, core.ResourceLimitsEphemeralStorage,
	core.ResourcePods, core.ResourceConfigMaps, core.ResourceSecrets, core.ResourcePersistentVolumeClaims,
	core.ResourceServices, core.ResourceServicesLoadBalancers, core.ResourceServicesNodePorts,
	core.ResourceReplicationControllers, core.ResourceQuotas,
}

// quotaResources are those that all of a quota's scopes apply to.
func quotaResources(quota schema.Object, _ schema.Path, _ schema.Resolver) []schema.Offer {
	scopes := textsAt(quota, "spec", "scopes")
	for _, requirement := range schema.Get[[]any](quota, "spec", "scopeSelector", "matchExpressions") {
		scopes = append(scopes, schema.Get[string](requirement, "scopeName"))
	}
	return words.Free(slices.DeleteFunc(slices.Clone(standardQuotas), func(name core.ResourceName) bool {
		return slices.ContainsFunc(scopes, func(scope string) bool {
			return !helper.IsResourceQuotaScopeValidForResource(core.ResourceQuotaScope(scope), name)
		})
	})...)
}

// textsAt returns the strings in the list at a path.
func textsAt(value any, path ...any) []string {
	var texts []string
	for _, item := range schema.Get[[]any](value, path...) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
