package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
	"github.com/crd-ls/crd-ls/schema/internal/published"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// typeWarnings are those that the controller manager writes into the status of a ValidatingAdmissionPolicy which the server has accepted.
func typeWarnings(object schema.Object, said []schema.Problem, kinds schema.Resolver) (problems []schema.Problem) {
	isRefused := func(p schema.Problem) bool { return p.Severity == schema.Error || p.Code == schema.CodeLimitExceeded }
	if kinds == nil || object["kind"] != "ValidatingAdmissionPolicy" || slices.ContainsFunc(said, isRefused) {
		return nil
	}
	var policy admissionregistration.ValidatingAdmissionPolicy
	if decodeInto(&policy, object) != nil {
		return nil
	}
	problems = unmatchedResources(object, kinds)
	checker := validating.TypeChecker{SchemaResolver: publishedKinds{Resolver: kinds}, RestMapper: publishedKinds{Resolver: kinds}}
	types := checker.CreateContext(&policy)
	for i, validation := range policy.Spec.Validations {
		for _, key := range []string{"expression", "messageExpression"} {
			source := map[string]string{"expression": validation.Expression, "messageExpression": validation.MessageExpression}[key]
			if source != "" && cost.Context(kinds).Err() == nil {
				problems = append(problems, typeWarning(schema.Path{"spec", "validations", i, key}, source, checker.CheckExpression(types, source))...)
			}
		}
	}
	return problems
}

// typeWarning tells of an expression's first fault, and of all the kinds that it has one for.
func typeWarning(at schema.Path, source string, results validating.TypeCheckingResults) []schema.Problem {
	results = slices.DeleteFunc(results, func(result *validating.TypeCheckingResult) bool { return result.Issues == nil })
	if len(results) == 0 {
		return nil
	}
	var names []string
	for _, result := range results {
		names = append(names, result.GVK.Kind)
	}
	problem, isPlaced := verdict.CompileError(at, source, results[0].Issues.Error())
	if !isPlaced {
		problem = schema.Errorf(schema.CodeInvalidExpression, at, "%s does not compile: %s", at.Key(), verdict.Tidy(results[0].Issues.Error()))
	}
	problem.Severity = schema.Warning
	problem.Message += fmt.Sprintf(" (for %s; the server accepts the policy, and warns in its status)", strings.Join(slices.Compact(names), ", "))
	return []schema.Problem{problem}
}

// publishedKinds is as much of discovery and OpenAPI as the type checker asks for.
type publishedKinds struct {
	meta.RESTMapper
	schema.Resolver
}

func (k publishedKinds) KindsFor(resource runtimeschema.GroupVersionResource) (kinds []schema.GVK, _ error) {
	for _, listing := range k.Listings() {
		if listing.GroupVersion().WithResource(listing.Plural) == resource {
			kinds = append(kinds, listing.GVK)
		}
	}
	return kinds, nil
}

func (k publishedKinds) ResolveSchema(gvk schema.GVK) (*spec.Schema, error) {
	if kind, _ := k.Resolve(gvk); kind != nil {
		if s := published.Schema(kind); s != nil {
			return new(withQuantities(*s)), nil
		}
	}
	return nil, resolver.ErrSchemaNotFound
}

// withQuantities gives them a type. The controller manager knows none, and so calls `limits` an undefined field though the policy works.
func withQuantities(s spec.Schema) spec.Schema {
	if len(s.Type) == 0 && len(s.OneOf) > 0 {
		s.Extensions = spec.Extensions{"x-kubernetes-int-or-string": true} // the one way to spell dyn
	}
	if s.Items != nil && s.Items.Schema != nil {
		s.Items = &spec.SchemaOrArray{Schema: new(withQuantities(*s.Items.Schema))}
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		s.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: new(withQuantities(*s.AdditionalProperties.Schema))}
	}
	s.Properties = maps.Clone(s.Properties)
	for name, property := range s.Properties {
		s.Properties[name] = withQuantities(property)
	}
	return s
}
