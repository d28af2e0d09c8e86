// Package webhook is Gatekeeper's part in admission: mutators, expansion and constraints, in the order of its webhooks. It also runs gator's cases.
package webhook

import (
	"cmp"
	"slices"

	configv1alpha1 "github.com/open-policy-agent/gatekeeper/v3/apis/config/v1alpha1"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/controller/config/process"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// Rules returns those of Gatekeeper's objects among some items.
func Rules(items []request.Item) []*request.Rule {
	validating := webhook{excluder: process.New(), process: process.Webhook}
	for _, item := range inGroup("config.gatekeeper.sh", items) {
		validating.excluder.Add(decode[configv1alpha1.Config](item.JSON).Spec.Match)
		if !item.IsKnown() {
			validating.need = policy.NeedsPolicy
		}
	}
	mutating := validating
	mutating.process = process.Mutation
	mutators, rules := mutatorRules(items, mutating)
	return slices.Concat(rules, expansionRules(items, mutators, validating), constraintRules(items, validating))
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
	// need is set if its exclusions are not known.
	need policy.Need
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

// matcher returns the Match of a rule, which also needs a test of its own to hold. Criteria on what is not known are left out.
func (w webhook) matcher(written *match.Match, applies func(*request.Request) bool) func(*request.Request) (bool, policy.Need) {
	namesNamespaces := len(written.Namespaces)+len(written.ExcludedNamespaces)+len(w.excluder.GetExcludedNamespaces(w.process)) > 0
	return func(r *request.Request) (bool, policy.Need) {
		criteria := *written
		var ofNamespace, ofLabels, ofName policy.Need
		criteria.NamespaceSelector, ofNamespace = r.KnownOfNamespace(written.NamespaceSelector)
		criteria.LabelSelector, ofLabels = r.KnownOfObject(written.LabelSelector)
		if isNameless := r.Namespace != nil && !r.Namespace.HasName || r.Is("Namespace") && r.IsUnknown(request.NamePath); isNameless && namesNamespaces {
			criteria.Namespaces, criteria.ExcludedNamespaces, ofNamespace = nil, nil, policy.NeedsNamespace
		}
		if criteria.Name != "" && r.IsUnknown(request.NamePath) {
			criteria.Name, ofName = "", policy.NeedsValue
		}
		m := mutable(r)
		matches, err := match.Matches(&criteria, &match.Matchable{Object: m.Object, Namespace: m.Namespace, Source: m.Source})
		return matches && err == nil && applies(r) && !w.skips(r), cmp.Or(ofNamespace, ofLabels, ofName, w.need)
	}
}

// mutable returns the request as upstream matches and mutates it. It shares the object.
func mutable(r *request.Request) *types.Mutable {
	m := &types.Mutable{Object: &unstructured.Unstructured{Object: r.Object}, Namespace: r.Namespace.Typed(), Source: types.SourceTypeOriginal, Operation: r.Operation()}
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
