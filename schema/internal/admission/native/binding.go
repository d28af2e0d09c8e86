package native

import (
	"cmp"
	"errors"
	"slices"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// A binding is a policy with one of its bindings. Validating and mutating ones have this much in common.
type binding struct {
	policy, item request.Item
	constraints  *admissionregistration.MatchResources
	paramKind    *admissionregistration.ParamKind
	admissionregistration.ValidatingAdmissionPolicyBindingSpec
	// all are the items among which its parameters are.
	all []request.Item
}

// bindingsOf returns those of the policies of a kind.
func bindingsOf(kind string, items []request.Item) (found []binding) {
	ofKind := func(kind string) []request.Item {
		return slices.DeleteFunc(slices.Clone(items), func(item request.Item) bool {
			return schema.GVKOf(item.Object).GroupKind() != schema.GroupKind{Group: admissionregistration.GroupName, Kind: kind}
		})
	}
	bindings := ofKind(kind + "Binding")
	for _, p := range ofKind(kind) {
		spec := specOf[admissionregistration.ValidatingAdmissionPolicySpec](p)
		for _, item := range bindings {
			if schema.Get[string](item.Object, "spec", "policyName") == p.Name() && spec.MatchConstraints != nil {
				found = append(found, binding{p, item, spec.MatchConstraints, spec.ParamKind, *specOf[admissionregistration.ValidatingAdmissionPolicyBindingSpec](item), items})
			}
		}
	}
	return found
}

// specOf decodes that of an item, which is alike in all versions.
func specOf[T any](item request.Item) *T {
	spec := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(schema.Get[schema.Object](item.Object, "spec"), spec) // only a stand-in may not fit
	return spec
}

var objectInterfaces = admission.NewObjectInterfacesFromScheme(legacyscheme.Scheme)

func (b binding) match(r *request.Request) (bool, policy.Need) {
	matches, need := matchResources(r, b.constraints)
	if !matches || b.MatchResources == nil {
		return matches, need
	}
	matches, more := matchResources(r, b.MatchResources)
	return matches, cmp.Or(need, more)
}

func matchResources(r *request.Request, written *admissionregistration.MatchResources) (bool, policy.Need) {
	resources := written.DeepCopy()
	var ofNamespace, ofLabels, ofName policy.Need
	resources.NamespaceSelector, ofNamespace = r.KnownOfNamespace(written.NamespaceSelector)
	resources.ObjectSelector, ofLabels = r.KnownOfObject(written.ObjectSelector)
	namesObjects := func(rule admissionregistration.NamedRuleWithOperations) bool { return rule.ResourceNames != nil }
	if r.IsUnknown(request.NamePath) && slices.ContainsFunc(slices.Concat(resources.ResourceRules, resources.ExcludeResourceRules), namesObjects) {
		ofName, resources.ExcludeResourceRules = policy.NeedsValue, slices.DeleteFunc(resources.ExcludeResourceRules, namesObjects)
		for i := range resources.ResourceRules {
			resources.ResourceRules[i].ResourceNames = nil
		}
	}
	matches := func() bool {
		matches, _, _, err := matching.NewMatcher(onlyNamespace{namespace: r.Namespace.Typed()}, nil).Matches(r.Attributes(), objectInterfaces, criteria(*resources))
		return matches && err == nil
	}
	matchesExactly, need := matches(), cmp.Or(ofNamespace, ofLabels, ofName)
	if written.MatchPolicy != nil && *written.MatchPolicy == admissionregistration.Exact {
		return matchesExactly, need
	}
	// The server would also convert the object to another version that a rule names.
	rules := resources.ResourceRules
	if matchesExactly {
		rules = resources.ExcludeResourceRules
	}
	for i := range rules {
		rules[i].APIVersions = []string{"*"}
	}
	if matches() != matchesExactly {
		return true, policy.NeedsVersion
	}
	return matchesExactly, need
}

// criteria implements [matching.MatchCriteria].
type criteria admissionregistration.MatchResources

func (c criteria) GetParsedNamespaceSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(c.NamespaceSelector)
}

func (c criteria) GetParsedObjectSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(c.ObjectSelector)
}

func (c criteria) GetMatchResources() admissionregistration.MatchResources {
	return admissionregistration.MatchResources(c)
}

// onlyNamespace is as much of a lister as the matcher asks for.
type onlyNamespace struct {
	listers.NamespaceLister
	namespace *corev1.Namespace
}

func (l onlyNamespace) Get(string) (*corev1.Namespace, error) {
	if l.namespace == nil {
		return nil, errors.New("the object is in no namespace")
	}
	return l.namespace, nil
}

// parameters returns those that the policy runs with, one after the other. A policy that takes none has one without an object.
func (b binding) parameters(r *request.Request) (found []request.Item, need policy.Need) {
	if b.paramKind == nil || b.ParamRef == nil {
		return []request.Item{{}}, ""
	}
	selector, err := metav1.LabelSelectorAsSelector(b.ParamRef.Selector)
	namespace := cmp.Or(b.ParamRef.Namespace, schema.Get[string](r.Object, request.NamespacePath...))
	for _, item := range b.all {
		metadata := request.Wrap(item.Object).(metav1.Object)
		switch own := metadata.GetNamespace(); {
		case err != nil, own != "" && own != namespace, schema.GVKOf(item.Object) != schema.ParseGVK(b.paramKind.APIVersion, b.paramKind.Kind):
		case metadata.GetName() != b.ParamRef.Name && !selector.Matches(labels.Set(metadata.GetLabels())):
		case item.IsKnown():
			found = append(found, item)
		default:
			need = policy.NeedsValue
		}
	}
	if found == nil && need == "" { // the cluster may well have them
		need = policy.NeedsParameters
	}
	return found, need
}
