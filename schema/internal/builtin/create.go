package builtin

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/authentication"
	"k8s.io/kubernetes/pkg/apis/authorization"
	authorizationvalidation "k8s.io/kubernetes/pkg/apis/authorization/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	podsecurity "k8s.io/pod-security-admission/api"

	"github.com/crd-ls/crd-ls/schema/internal/apply"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

// A creator answers a request to create an object of an internal type, which it may change.
type creator func(runtime.Object) (errs field.ErrorList, warnings []string)

// creatorOf returns nil for an API whose rules are not linked.
func creatorOf(api *facts.API) creator {
	gvk := gvkOf(api)
	// Declarative validation picks its rules by the request's version.
	ctx := request.WithRequestInfo(context.Background(), &request.RequestInfo{
		IsResourceRequest: true, Verb: "create", APIGroup: gvk.Group, APIVersion: gvk.Version, Resource: api.Plural,
	})
	if strategy := strategies()[gvk.GroupKind().String()]; strategy != nil {
		return func(object runtime.Object) (field.ErrorList, []string) { return simulateCreate(ctx, strategy, object) }
	}
	if gvk.Group == authentication.GroupName || gvk.Group == authorization.GroupName || gvk.Kind == "Binding" {
		return func(object runtime.Object) (field.ErrorList, []string) { return validateReview(ctx, object), nil }
	}
	return nil
}

// simulateCreate does what the server does before it stores an object.
func simulateCreate(ctx context.Context, strategy rest.RESTCreateStrategy, object runtime.Object) (errs field.ErrorList, warnings []string) {
	metadata := object.(metav1.ObjectMetaAccessor).GetObjectMeta()
	fillMetadata(metadata, strategy.NamespaceScoped())
	if metadata.GetName() == "" && metadata.GetGenerateName() != "" && strategy.GenerateName("") != "" {
		metadata.SetName(apply.GeneratedName(metadata.GetGenerateName()))
	}
	ctx = request.WithNamespace(ctx, metadata.GetNamespace())
	warnings = dropRepeatedOwners(metadata)

	switch object := object.(type) {
	case *core.Service:
		var unusual []string
		errs, unusual = allocate(object)
		warnings = append(warnings, unusual...)
	case *core.Namespace:
		_, errs = podsecurity.PolicyToEvaluate(object.Labels, podsecurity.Policy{})
	}
	strategy.PrepareForCreate(ctx, object)
	if errs = append(errs, rest.ValidateCreate(ctx, object, strategy)...); len(errs) > 0 {
		return errs, nil
	}
	return nil, append(warnings, strategy.WarningsOnCreate(ctx, object)...)
}

// fillMetadata sets what kubectl and the server would, to the same values on every run.
func fillMetadata(metadata metav1.Object, namespaced bool) {
	rest.WipeObjectMetaSystemFields(metadata)
	metadata.SetUID("00000000-0000-4000-8000-000000000000")
	metadata.SetCreationTimestamp(metav1.NewTime(time.Unix(1, 0)))
	metadata.SetManagedFields(nil)
	if namespaced {
		metadata.SetNamespace(cmp.Or(metadata.GetNamespace(), metav1.NamespaceDefault))
	} else {
		metadata.SetNamespace("")
	}
}

// dropRepeatedOwners does what the server's handler does before validation.
func dropRepeatedOwners(metadata metav1.Object) (warnings []string) {
	var kept []metav1.OwnerReference
	for i, owner := range metadata.GetOwnerReferences() {
		if slices.ContainsFunc(kept, func(other metav1.OwnerReference) bool { return reflect.DeepEqual(owner, other) }) {
			warnings = append(warnings, fmt.Sprintf("metadata.ownerReferences[%d]: repeats an earlier entry, and is dropped", i))
		} else {
			kept = append(kept, owner)
		}
	}
	metadata.SetOwnerReferences(kept)
	return warnings
}

// validateReview checks a request that the server answers without storing it.
func validateReview(ctx context.Context, object runtime.Object) field.ErrorList {
	spec := field.NewPath("spec")
	if metadata, err := meta.Accessor(object); err == nil {
		rest.WipeObjectMetaSystemFields(metadata)
		if _, local := object.(*authorization.LocalSubjectAccessReview); !local {
			metadata.SetNamespace("")
		}
	}
	switch object := object.(type) {
	case *core.Binding:
		return corevalidation.ValidatePodBinding(object)
	case *authentication.TokenReview:
		if object.Spec.Token == "" {
			return field.ErrorList{field.Required(spec.Child("token"), "")}
		}
	case *authorization.SelfSubjectRulesReview:
		if object.Spec.Namespace == "" {
			return field.ErrorList{field.Required(spec.Child("namespace"), "")}
		}
	case *authorization.SubjectAccessReview:
		return authorizationvalidation.ValidateSubjectAccessReviewCreate(ctx, legacyscheme.Scheme, object)
	case *authorization.SelfSubjectAccessReview:
		return authorizationvalidation.ValidateSelfSubjectAccessReviewCreate(ctx, legacyscheme.Scheme, object)
	case *authorization.LocalSubjectAccessReview:
		if attributes := object.Spec.ResourceAttributes; attributes != nil {
			object.Namespace = cmp.Or(object.Namespace, attributes.Namespace, metav1.NamespaceDefault)
		}
		return authorizationvalidation.ValidateLocalSubjectAccessReviewCreate(ctx, legacyscheme.Scheme, object)
	}
	return nil
}
