package celoffer

import (
	"maps"
	"reflect"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
)

// base has the libraries that the emulated release lets a new expression use.
func base() *cel.Env {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).NewExpressionsEnv()
}

// Rule returns the environment of a rule in a CRD's schema.
func Rule(self, oldSelf *schema.Field) *Environment {
	return &Environment{CEL: base(), Escape: apiservercel.Escape, Variables: scope{"self": {Field: self}, "oldSelf": {Field: oldSelf}}}
}

// Admission returns the environment of an admission policy or a webhook, without
// params, variables and authorizer. object is nil if it may be of any kind.
func Admission(object *schema.Field) *Environment {
	if object == nil {
		object = AnyObject("The object under review.")
	}
	request := gotype.Describe(reflect.TypeFor[admissionv1.AdmissionRequest]())
	namespace := gotype.Describe(reflect.TypeFor[corev1.Namespace]())
	return &Environment{CEL: base(), Variables: scope{
		plugincel.ObjectVarName:    {Field: object},
		plugincel.OldObjectVarName: {Field: object},
		plugincel.RequestVarName:   {Field: describeDeclared(plugincel.BuildRequestType(), request)},
		plugincel.NamespaceVarName: {Field: describeDeclared(plugincel.BuildNamespaceType(), namespace)},
	}}
}

// AnyObject describes what objects of all kinds have.
func AnyObject(description string) *schema.Field {
	f := gotype.Describe(reflect.TypeFor[metav1.PartialObjectMetadata]())
	f.Description, f.Open = description, true
	return f
}

// Authorizer returns the variable that asks what the requester may do.
func Authorizer() Variable {
	f := describe(library.AuthorizerType, nil)
	f.Properties = map[string]*schema.Field{"requestResource": describe(library.ResourceCheckType, nil)}
	return Variable{Field: f}
}

// Compose declares "variables": those given, and then one for each name and expression in a list.
func (e *Environment) Compose(given map[string]*schema.Field, list []any) {
	all := primitive("object")
	all.Properties = map[string]*schema.Field{}
	maps.Copy(all.Properties, given)
	e.Variables[plugincel.VariableVarName] = Variable{Field: all}
	for _, item := range list {
		name, expression := schema.Get[string](item, "name"), schema.Get[string](item, "expression")
		var f schema.Field
		if known := e.TypeOf(expression); known != nil {
			f = *known
		}
		if f.Description = expression; name != "" {
			all.Properties[name] = &f
		}
	}
}
