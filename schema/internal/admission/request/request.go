// Package request is what admission's steps share: a request with what is not known of it, and the form of a rule.
package request

import (
	"context"
	"encoding/json"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
)

// A Request is one that admission gets. Nothing in it is changed once it is shared.
type Request struct {
	// Old is nil for a create.
	Object, Old schema.Object
	Plural      string
	// Namespace is nil if the object is in none.
	Namespace *Namespace
	// Unknown are the places in the object whose values, or absence, say nothing.
	Unknown []schema.Path
	// Origin is where the manifest has what the object is made from.
	Origin schema.Path
	// Expansion is set for an object that Gatekeeper has made of another, and IsMade for one that a controller makes.
	Expansion *Expansion
	IsMade    bool
}

// An Expansion is what an ExpansionTemplate says of its objects.
type Expansion struct {
	Name, Action string
	// Operation is that on the object which it is made from.
	Operation admissionv1.Operation
}

// With returns the request for another state of the object.
func (r *Request) With(object schema.Object) *Request {
	with := *r
	with.Object = object
	return &with
}

// WithUnknown returns the request with more places that are not known.
func (r *Request) WithUnknown(places ...schema.Path) *Request {
	with := *r
	with.Unknown = slices.Concat(r.Unknown, places)
	return &with
}

// Inner returns the request for an object that is made from a part of this one.
func (r *Request) Inner(at schema.Path, object schema.Object) *Request {
	inner := &Request{Object: object, Namespace: r.Namespace, Origin: r.Origin.Child(at...), IsMade: r.IsMade}
	for _, path := range r.Unknown {
		if path.HasPrefix(at...) {
			inner.Unknown = append(inner.Unknown, path[len(at):])
		} else if path.Equal(NamePath) || path.Equal(NamespacePath) {
			inner.Unknown = append(inner.Unknown, path)
		}
	}
	return inner
}

// Places in every object.
var (
	NamePath      = schema.Path{"metadata", "name"}
	NamespacePath = schema.Path{"metadata", "namespace"}
	LabelsPath    = schema.Path{"metadata", "labels"}
)

// IsUnknown reports whether the value at a path, or a part of it, is not known.
func (r *Request) IsUnknown(at schema.Path) bool { return overlaps(r.Unknown, at) }

func overlaps(paths []schema.Path, at schema.Path) bool {
	return slices.ContainsFunc(paths, func(path schema.Path) bool { return path.HasPrefix(at...) || at.HasPrefix(path...) })
}

// Is reports whether the object is of a kind in the core group.
func (r *Request) Is(kind string) bool {
	return schema.GVKOf(r.Object).GroupKind() == schema.GroupKind{Kind: kind}
}

// Resource is what the request is sent to.
func (r *Request) Resource() runtimeschema.GroupVersionResource {
	return schema.GVKOf(r.Object).GroupVersion().WithResource(r.Plural)
}

// Operation is a create or an update.
func (r *Request) Operation() admissionv1.Operation {
	if r.Expansion != nil {
		return r.Expansion.Operation
	} else if r.Old != nil {
		return admissionv1.Update
	}
	return admissionv1.Create
}

// Review returns the request as a webhook gets it, without a user.
func (r *Request) Review() *admissionv1.AdmissionRequest {
	kind, resource := metav1.GroupVersionKind(schema.GVKOf(r.Object)), metav1.GroupVersionResource(r.Resource())
	review := &admissionv1.AdmissionRequest{
		Kind: kind, Name: schema.Get[string](r.Object, NamePath...), Namespace: schema.Get[string](r.Object, NamespacePath...),
		Operation: r.Operation(), Object: raw(r.Object), OldObject: raw(r.Old),
	}
	if r.Expansion == nil {
		review.Resource, review.RequestResource, review.RequestKind, review.DryRun = resource, &resource, &kind, new(false)
	}
	return review
}

func raw(object schema.Object) (extension runtime.RawExtension) {
	if object != nil {
		extension.Raw, _ = json.Marshal(object) // it came from JSON
	}
	return extension
}

// Attributes returns the request as the server's own plugins get it, without a user.
func (r *Request) Attributes() *admission.VersionedAttributes {
	name, namespace := schema.Get[string](r.Object, NamePath...), schema.Get[string](r.Object, NamespacePath...)
	var options runtime.Object = &metav1.CreateOptions{}
	if r.Old != nil {
		options = &metav1.UpdateOptions{}
	}
	if r.Is("Namespace") {
		namespace = name
	}
	return Versioned(admission.NewAttributesRecord(Wrap(r.Object), Wrap(r.Old), schema.GVKOf(r.Object), namespace, name,
		r.Resource(), "", admission.Operation(r.Operation()), options, false, &user.DefaultInfo{}))
}

// Versioned returns attributes whose objects need no conversion.
func Versioned(a admission.Attributes) *admission.VersionedAttributes {
	return &admission.VersionedAttributes{
		Attributes: a, VersionedKind: a.GetKind(), VersionedObject: admission.NewLazyObject(a.GetObject()), VersionedOldObject: admission.NewLazyObject(a.GetOldObject()),
	}
}

// Wrap returns an object as upstream takes it, or nil.
func Wrap(object schema.Object) runtime.Object {
	if object == nil {
		return nil
	}
	return &unstructured.Unstructured{Object: object}
}

// An Item is a decoded [policy.Item].
type Item struct {
	policy.Item
	Number int
	Object schema.Object
}

// Name is that of the item's object.
func (item Item) Name() string { return schema.Get[string](item.Object, NamePath...) }

// Title names the item in a sentence.
func (item Item) Title() string { return policy.Title(schema.GVKOf(item.Object).Kind, item.Name()) }

// IsKnown reports whether the cluster has the item as it is here.
func (item Item) IsKnown() bool { return !item.IsUncertain && len(item.Unknown) == 0 }

// A Rule is a policy that is in force. It has one of Mutate, Expand and Validate.
type Rule struct {
	// Binding is the policy itself, if that needs none.
	Policy, Binding Item
	// SeesExpansions means that it is asked about the objects that Expand makes.
	SeesExpansions bool
	// Repeats means that it mutates once more if the object has changed.
	Repeats bool
	// Match reports whether the rule may apply. With a need, that is not certain.
	Match func(*Request) (bool, policy.Need)

	// Mutate returns the object, changed or not.
	Mutate func(context.Context, *Request) (schema.Object, []Answer)
	Expand func(*Request) ([]*Request, []Answer)
	// Validate is also asked about parts of the object, to find the line.
	Validate func(context.Context, *Request) []Answer
}

// An Answer is an objection, or what it would take to know whether there is one.
type Answer struct {
	policy.Effect
	policy.Need
	Message string
	// Title, if set, is that of a part of the policy.
	Title string
	// Rule is a path in the policy. At is one in the object, if the rule knows it.
	Rule, At schema.Path
	// Parameters has the number of the item that it has run with, if any.
	Parameters []int
	// Code is the text that has decided it.
	Code string
}

// Needing returns the answer of a rule that cannot decide.
func Needing(need policy.Need) []Answer { return []Answer{{Effect: policy.Undecided, Need: need}} }
