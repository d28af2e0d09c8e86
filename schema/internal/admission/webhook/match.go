// Package webhook is Gatekeeper's part in admission: mutators, expansion and constraints, in the order of its webhooks. It also runs gator's cases.
package webhook

import (
	"cmp"
	"slices"
	"strings"

	configv1alpha1 "github.com/open-policy-agent/gatekeeper/v3/apis/config/v1alpha1"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/controller/config/process"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// Rules returns those of Gatekeeper's objects among some items.
func Rules(items []request.Item) []*request.Rule {
	excluder := process.New()
	for _, item := range inGroup("config.gatekeeper.sh", items) {
		excluder.Add(decode[configv1alpha1.Config](item.JSON).Spec.Match)
	}
	mutators, rules := mutatorRules(items, webhook{excluder, process.Mutation})
	return slices.Concat(rules, expansionRules(items, mutators), constraintRules(items, webhook{excluder, process.Webhook}))
}

func inGroup(group string, items []request.Item) []request.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item request.Item) bool { return schema.GVKOf(item.Object).Group != group })
}

// decode reads a manifest that the server has accepted. Only a stand-in may not fit.
func decode[T any](encoded []byte) *T {
	typed := new(T)
	_ = json.Unmarshal(encoded, typed)
	return typed
}

// A webhook is one of the two, as Gatekeeper's own manifests install it.
type webhook struct {
	excluder *process.Excluder
	process  process.Process
}

const (
	ownNamespace = "gatekeeper-system"
	ignoreLabel  = "admission.gatekeeper.sh/ignore"
)

// skips reports whether the object is in a namespace that Gatekeeper leaves alone.
func (w webhook) skips(r *request.Request) bool {
	object := &unstructured.Unstructured{Object: r.Object}
	name, labels := object.GetName(), object.GetLabels()
	switch {
	case r.Namespace != nil && r.Namespace.HasName:
		name, labels = r.Namespace.Name, r.Namespace.Labels
	case !r.Is("Namespace"):
		return false
	}
	_, isIgnored := labels[ignoreLabel]
	isExcluded, _ := w.excluder.IsNamespaceExcluded(w.process, object) // it never fails
	return name == ownNamespace || isIgnored || isExcluded
}

// matcher returns the Match of a rule. It asks upstream's matches about the namespace that fits the criteria best.
func (w webhook) matcher(criteria *match.Match, matches func(*types.Mutable) (bool, error)) func(*request.Request) (bool, policy.Need) {
	namesNamespaces := len(criteria.Namespaces)+len(criteria.ExcludedNamespaces)+len(w.excluder.GetExcludedNamespaces(w.process)) > 0
	return func(r *request.Request) (bool, policy.Need) {
		namespace, need := r.Namespace.Favouring(criteria.NamespaceSelector)
		switch {
		case r.Is("Namespace"):
			need = r.NeedOfSelector(criteria.NamespaceSelector)
		case r.Namespace != nil && !r.Namespace.HasName && namesNamespaces:
			namespace, need = new(*namespace), policy.NeedsNamespace
			if namespace.Name = "any"; len(criteria.Namespaces) > 0 {
				namespace.Name = strings.Trim(string(criteria.Namespaces[0]), "*")
			}
		}
		if namesObject := criteria.Name != "" || r.Is("Namespace") && namesNamespaces; namesObject && r.IsUnknown(request.NamePath) {
			need = policy.NeedsValue
		}
		isMatch, err := matches(mutable(r, namespace))
		return isMatch && err == nil && !w.skips(r), cmp.Or(need, r.NeedOfSelector(criteria.LabelSelector))
	}
}

// mutable returns the request as upstream matches and mutates it. It shares the object.
func mutable(r *request.Request, namespace *corev1.Namespace) *types.Mutable {
	m := &types.Mutable{Object: &unstructured.Unstructured{Object: r.Object}, Namespace: namespace, Source: types.SourceTypeOriginal, Operation: r.Operation()}
	if r.Expansion != nil {
		m.Source = types.SourceTypeGenerated
	}
	return m
}

func criteriaOf(item request.Item) *match.Match {
	return &decode[struct {
		Spec struct {
			Match match.Match `json:"match"`
		} `json:"spec"`
	}](item.JSON).Spec.Match
}
