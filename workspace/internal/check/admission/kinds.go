package admission

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/workload"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

const (
	nativeGroup      = "admissionregistration.k8s.io"
	constraintsGroup = "constraints.gatekeeper.sh"
	mutationsGroup   = "mutations.gatekeeper.sh"
	podSecurity      = "pod-security.kubernetes.io/"
)

var (
	namespaceKind  = schema.GroupKind{Kind: "Namespace"}
	limitRangeKind = schema.GroupKind{Kind: "LimitRange"}
	priorityKind   = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	podKind        = schema.GroupKind{Kind: "Pod"}
	templateKind   = schema.GroupKind{Group: "templates.gatekeeper.sh", Kind: "ConstraintTemplate"}
	expansionKind  = schema.GroupKind{Group: "expansion.gatekeeper.sh", Kind: "ExpansionTemplate"}
	configKind     = schema.GroupKind{Group: "config.gatekeeper.sh", Kind: "Config"}
)

// isPolicy reports whether the objects of a kind are policies, or parts of one.
func isPolicy(kind schema.GroupKind) bool {
	switch kind.Group {
	case nativeGroup:
		return strings.Contains(kind.Kind, "AdmissionPolicy")
	case constraintsGroup, mutationsGroup:
		return true
	}
	return slices.Contains([]schema.GroupKind{limitRangeKind, templateKind, expansionKind, configKind}, kind)
}

func mentionsPolicy(content string) bool {
	return files.Mentions(content, ".gatekeeper.sh/v") || files.Mentions(content, "AdmissionPolicy") || files.Mentions(content, podSecurity) || mentionsKind(content, limitRangeKind.Kind)
}

// mentionsKind reports whether a text, in YAML or JSON, may have an object of a kind.
func mentionsKind(content, kind string) bool {
	if !files.Mentions(content, kind) {
		return false
	}
	for before := range strings.SplitSeq(content, kind) {
		if strings.HasSuffix(strings.TrimRight(before, "\"': \t\r\n"), "kind") {
			return true
		}
	}
	return false
}

// restrictsPods reports whether a Namespace has a level of Pod Security that may refuse anything.
func restrictsPods(namespace any) bool {
	return slices.ContainsFunc([]string{"enforce", "warn", "audit"}, func(mode string) bool {
		level := schema.Get[string](namespace, "metadata", "labels", podSecurity+mode)
		return level != "" && level != "privileged"
	})
}

func runsPods(kind schema.GroupKind) bool {
	return kind == podKind || workload.PodTemplate(kind) != nil
}
