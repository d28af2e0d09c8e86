package builtin

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

// The default of the server's --service-node-port-range.
const firstNodePort, lastNodePort = 30000, 32767

// allocate stands in for the server's address and port allocators, which
// complete a Service before it is validated. It refuses only what every cluster would.
func allocate(s *core.Service) (errs field.ErrorList, warnings []string) {
	spec, at := &s.Spec, field.NewPath("spec")
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if spec.Type == core.ServiceTypeExternalName {
		return nil, nil
	}
	singleStack := spec.ClusterIP != core.ClusterIPNone || len(spec.Selector) > 0
	if spec.IPFamilyPolicy != nil {
		singleStack = *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack
	}
	if singleStack && (len(spec.ClusterIPs) == 2 || len(spec.IPFamilies) == 2) {
		errs = append(errs, field.Invalid(at.Child("ipFamilyPolicy"), spec.IPFamilyPolicy,
			"two addresses or IP families need PreferDualStack or RequireDualStack"))
	}
	if spec.Type != core.ServiceTypeNodePort && spec.Type != core.ServiceTypeLoadBalancer {
		return errs, nil
	}

	// Entries with the same port may share a node port; nothing else may.
	portOf := map[int32]int32{}
	claim := func(at *field.Path, nodePort, port int32) {
		if other, taken := portOf[nodePort]; taken && other != port {
			errs = append(errs, field.Duplicate(at, nodePort))
		}
		portOf[nodePort] = port
		if nodePort < firstNodePort || nodePort > lastNodePort {
			warnings = append(warnings, fmt.Sprintf("%s: %d is refused unless the cluster's range is wider than the default, %d-%d", at, nodePort, firstNodePort, lastNodePort))
		}
	}
	for i, port := range spec.Ports {
		if port.NodePort != 0 {
			claim(at.Child("ports").Index(i).Child("nodePort"), port.NodePort, port.Port)
		}
	}
	if service.NeedsHealthCheck(s) {
		if spec.HealthCheckNodePort != 0 {
			claim(at.Child("healthCheckNodePort"), spec.HealthCheckNodePort, -1)
		} else {
			spec.HealthCheckNodePort = lastNodePort
		}
	}
	return errs, warnings
}
