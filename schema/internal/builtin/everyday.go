package builtin

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// An everydayKind is one that people write by hand, with what a new one needs beyond its required fields.
type everydayKind struct {
	kind   string
	blanks []schema.Blank
}

// everyday is in the order in which completion offers the kinds.
var everyday = []everydayKind{
	{"Deployment", selectedPods},
	{"Service", []schema.Blank{named("spec.selector.app"), blank("spec.ports.0.port", "80")}},
	{"ConfigMap", nil},
	{"Secret", nil},
	{"Ingress", []schema.Blank{
		blank("spec.rules.0.host", "example.com"),
		blank("spec.rules.0.http.paths.0.path", "/"),
		blank("spec.rules.0.http.paths.0.pathType", "Prefix"),
		named("spec.rules.0.http.paths.0.backend.service.name"),
		blank("spec.rules.0.http.paths.0.backend.service.port.number", "80"),
	}},
	{"Namespace", nil},
	{"ServiceAccount", nil},
	{"Pod", []schema.Blank{named("spec.containers.0.name")}},
	{"Job", jobPods("spec")},
	{"CronJob", append([]schema.Blank{blank("spec.schedule", `"0 * * * *"`)}, jobPods("spec.jobTemplate.spec")...)},
	{"StatefulSet", selectedPods},
	{"DaemonSet", selectedPods},
	{"PersistentVolumeClaim", []schema.Blank{blank("spec.accessModes.0", "ReadWriteOnce"), blank("spec.resources.requests.storage", "1Gi")}},
	{"Role", rules},
	{"RoleBinding", binding("Role")},
	{"ClusterRole", rules},
	{"ClusterRoleBinding", binding("ClusterRole")},
	{"NetworkPolicy", []schema.Blank{named("spec.podSelector.matchLabels.app"), blank("spec.policyTypes.0", "Ingress")}},
	{"HorizontalPodAutoscaler", []schema.Blank{
		blank("spec.scaleTargetRef.apiVersion", "apps/v1"),
		blank("spec.scaleTargetRef.kind", "Deployment"),
		named("spec.scaleTargetRef.name"),
		blank("spec.maxReplicas", "3"),
	}},
	{"PodDisruptionBudget", []schema.Blank{named("spec.selector.matchLabels.app"), blank("spec.maxUnavailable", "1")}},
	{"ResourceQuota", []schema.Blank{blank("spec.hard.pods", "10")}},
	{"LimitRange", []schema.Blank{blank("spec.limits.0.type", "Container"), blank("spec.limits.0.default.memory", "512Mi")}},
	{"StorageClass", nil},
	{"PersistentVolume", []schema.Blank{
		blank("spec.accessModes.0", "ReadWriteOnce"),
		blank("spec.capacity.storage", "1Gi"),
		blank("spec.csi.driver", ""),
	}},
	{"PriorityClass", nil},
	{"ReplicaSet", selectedPods},
}

var (
	selectedPods = []schema.Blank{
		named("spec.selector.matchLabels.app"), named("spec.template.metadata.labels.app"), named("spec.template.spec.containers.0.name"),
	}
	rules = []schema.Blank{blank("rules.0.apiGroups.0", `""`), blank("rules.0.resources.0", ""), blank("rules.0.verbs.0", "")}
)

func jobPods(spec string) []schema.Blank {
	return []schema.Blank{blank(spec+".template.spec.restartPolicy", "Never"), named(spec + ".template.spec.containers.0.name")}
}

func binding(role string) []schema.Blank {
	return []schema.Blank{
		blank("roleRef.kind", role), blank("roleRef.name", ""),
		blank("subjects.0.kind", "ServiceAccount"), blank("subjects.0.name", ""), blank("subjects.0.namespace", "default"),
	}
}

// blank takes a dotted path, in which 0 is a list's item.
func blank(dotted, example string) schema.Blank {
	b := schema.Blank{Example: example}
	for step := range strings.SplitSeq(dotted, ".") {
		if step == "0" {
			b.Path = append(b.Path, 0)
		} else {
			b.Path = append(b.Path, step)
		}
	}
	return b
}

func named(dotted string) schema.Blank {
	b := blank(dotted, "")
	b.RepeatsName = true
	return b
}

// everydayFirst gives the everyday kinds their blanks, and moves them to the front.
func everydayFirst(kinds []*schema.Kind) []*schema.Kind {
	var first []*schema.Kind
	for _, e := range everyday {
		for _, k := range kinds {
			if k.Kind == e.kind {
				k.Blanks, first = e.blanks, append(first, k)
			}
		}
	}
	return append(first, slices.DeleteFunc(kinds, func(k *schema.Kind) bool { return slices.Contains(first, k) })...)
}
