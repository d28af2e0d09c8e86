package builtin

import (
	"slices"

	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/apiserver/pkg/util/feature"
	dracel "k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/kubernetes/pkg/features"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/celoffer"
)

// expressions has the properties that hold CEL.
var expressions = map[string]func(schema.Object, schema.Path, int, schema.Resolver) []schema.Offer{
	"admissionregistration.Validation.expression":           completeAdmission,
	"admissionregistration.Validation.messageExpression":    completeAdmission,
	"admissionregistration.Variable.expression":             completeAdmission,
	"admissionregistration.MatchCondition.expression":       completeAdmission,
	"admissionregistration.AuditAnnotation.valueExpression": completeAdmission,
	"admissionregistration.ApplyConfiguration.expression":   completeAdmission,
	"admissionregistration.JSONPatch.expression":            completeAdmission,
	"resource.CELDeviceSelector.expression":                 completeDevice,
	"resource.DeviceDerivedAttribute.expression":            completeDevice,
}

// completeAdmission completes an expression of a policy or a webhook, with the variables that the server gives it.
func completeAdmission(object schema.Object, at schema.Path, offset int, kinds schema.Resolver) []schema.Offer {
	rules := schema.Get[[]any](object, "spec", "matchConstraints", "resourceRules")
	if at.HasPrefix("webhooks", schema.Any) {
		rules = schema.Get[[]any](object, at[:2].Child("rules")...)
	}
	e := celoffer.Admission(matchedFields(rules, kinds))
	// The server also compiles the authorizer in an annotation, and the namespace in a condition, but gives them no value.
	if at.Key() == "expression" {
		e.Variables[plugincel.AuthorizerVarName] = celoffer.Authorizer()
	}
	isCondition := at.Parent().Parent().Key() == "matchConditions"
	if isCondition {
		delete(e.Variables, plugincel.NamespaceVarName)
	}
	if paramKind := schema.Get[schema.Object](object, "spec", "paramKind"); paramKind != nil {
		params := celoffer.AnyObject("The object that the binding's paramRef names.")
		if kind, _ := kinds.Resolve(schema.GVKOf(paramKind)); kind != nil {
			params = kind.Fields()
		}
		e.Variables[plugincel.ParamsVarName] = celoffer.Variable{Field: params}
	}
	if at.HasPrefix("spec", "mutations") {
		if patching, err := e.CEL.Extend(library.JSONPatch()); err == nil {
			e.CEL = patching
		}
	}
	variables := schema.Get[[]any](object, "spec", "variables")
	if i, ok := at.Parent()[len(at)-2].(int); ok && at.HasPrefix("spec", "variables") {
		variables = variables[:i]
	}
	if len(variables) > 0 && !isCondition {
		e.Compose(nil, variables)
	}
	return e.Complete(schema.Get[string](object, at...), 0, offset)
}

// matchedFields describes the objects of the kinds that admission rules name. It is nil if they may be of any.
func matchedFields(rules []any, kinds schema.Resolver) *schema.Field {
	var matched []schema.Listing
	for _, rule := range rules {
		versions, resources := textsAt(rule, "apiVersions"), textsAt(rule, "resources")
		if slices.Contains(resources, wildcard) {
			return nil
		}
		matched = append(matched, slices.DeleteFunc(served(kinds, textsAt(rule, "apiGroups")), func(l schema.Listing) bool {
			return !slices.Contains(resources, l.Plural) || !slices.Contains(versions, l.Version) && !slices.Contains(versions, wildcard)
		})...)
	}
	return celoffer.AnyOf(matched, kinds)
}

func completeDevice(object schema.Object, at schema.Path, offset int, _ schema.Resolver) []schema.Offer {
	// Only a compiled expression tells its environment.
	env := dracel.GetCompiler(dracel.Features{
		EnableConsumableCapacity: feature.DefaultFeatureGate.Enabled(features.DRAConsumableCapacity),
		EnableListTypeAttributes: feature.DefaultFeatureGate.Enabled(features.DRAListTypeAttributes),
	}).CompileCELExpression("true", dracel.Options{EnvType: new(environment.NewExpressions)}).Environment
	e := celoffer.Environment{CEL: env, Variables: map[string]celoffer.Variable{"device": celoffer.Declared(env, "device")}}
	return e.Complete(schema.Get[string](object, at...), 0, offset)
}
