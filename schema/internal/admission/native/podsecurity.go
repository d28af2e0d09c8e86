package native

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/pod-security-admission/api"
	podsecurity "k8s.io/pod-security-admission/policy"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

var evaluator = sync.OnceValue(func() podsecurity.Evaluator {
	e, _ := podsecurity.NewEvaluator(podsecurity.DefaultChecks(), new(api.MajorMinorVersion(1, builtin.Minor()))) // upstream's checks are sound
	return e
})

// A mode is one of the three uses of a level.
type mode struct {
	api.LevelVersion
	effect              policy.Effect
	label, versionLabel string
}

// PodSecurity returns the rule of a Namespace's labels, if they ask for anything.
func PodSecurity(namespace *request.Namespace) []*request.Rule {
	if namespace == nil || namespace.Item.Object == nil {
		return nil
	}
	unrestricted := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	levels, _ := api.PolicyToEvaluate(namespace.Labels, api.Policy{Enforce: unrestricted, Audit: unrestricted, Warn: unrestricted}) // only a stand-in can be wrong
	isKnown := func(m mode) bool { return namespace.Knows(m.label) && namespace.Knows(m.versionLabel) }
	modes := slices.DeleteFunc([]mode{
		{levels.Enforce, policy.Refuses, api.EnforceLevelLabel, api.EnforceVersionLabel},
		{levels.Warn, policy.Warns, api.WarnLevelLabel, api.WarnVersionLabel},
		{levels.Audit, policy.Audits, api.AuditLevelLabel, api.AuditVersionLabel},
	}, func(m mode) bool {
		return isKnown(m) && (m.Level == api.LevelPrivileged || namespace.Labels[m.label] == "")
	})
	if len(modes) == 0 {
		return nil
	}
	match := func(r *request.Request) (bool, policy.Need) {
		if slices.ContainsFunc(r.Unknown, func(at schema.Path) bool { return slices.Contains(at, any("securityContext")) }) {
			return createsPod(r), policy.NeedsValue
		}
		return createsPod(r), ""
	}
	validate := func(_ context.Context, r *request.Request) (answers []request.Answer) {
		var pod corev1.Pod
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(r.Object, &pod) // the server has decoded it
		for _, m := range modes {
			if !isKnown(m) {
				answers = append(answers, request.Needing(policy.NeedsPolicy)...)
				continue
			}
			for _, answer := range m.objections(&pod) {
				if !slices.ContainsFunc(answers, func(graver request.Answer) bool { return graver.Message == answer.Message }) {
					answers = append(answers, answer)
				}
			}
		}
		return answers
	}
	item := namespace.Item
	item.Item = policy.Item{} // what is not known of it counts label by label
	return []*request.Rule{{Policy: item, Binding: item, Match: match, Validate: validate}}
}

// createsPod leaves out updates, of which these plugins judge next to none.
func createsPod(r *request.Request) bool { return r.Is("Pod") && r.Old == nil }

func (m mode) objections(pod *corev1.Pod) (answers []request.Answer) {
	for _, result := range evaluator().EvaluatePod(m.LevelVersion, &pod.ObjectMeta, &pod.Spec) {
		if !result.Allowed {
			answers = append(answers, request.Answer{
				Effect: m.effect, Title: fmt.Sprintf("Pod Security %q", m.String()), Rule: request.LabelsPath.Child(m.label),
				Message: fmt.Sprintf("%s (%s)", result.ForbiddenReason, result.ForbiddenDetail),
			})
		}
	}
	return answers
}
