package gatekeeper

import (
	"maps"
	"sync"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"

	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

// sourceFields describes what each engine reads from a source, of which the CRD says nothing.
var sourceFields = shape.Fields{
	regoEngine: shape.Object("", shape.Fields{
		"rego":    shape.Text("Rego: the policy, a package with a violation rule."),
		"libs":    shape.List("Rego: modules that the policy can import, in packages below lib.", shape.Text("")),
		"version": shape.Text("Rego: the version of the language. The default is v0.", regoVersions...),
	}),
	celEngine: shape.Object("", shape.Fields{
		"validations": shape.List("CEL: the conditions that an object must meet.", shape.Object("", shape.Fields{
			"expression":        shape.Text("CEL that is true for an object that complies."),
			"message":           shape.Text("What to say when the expression is false."),
			"messageExpression": shape.Text("CEL that gives the message, in place of the fixed one."),
		}, "expression")),
		"variables": shape.List("CEL: named values, read as variables.NAME by later ones and by validations.", shape.Object("", shape.Fields{
			"name":       shape.Text("A CEL identifier other than params and anyObject."),
			"expression": shape.Text("CEL that gives the value."),
		}, "name", "expression")),
		"matchCondition": shape.List("CEL: conditions that a request must meet to be checked at all.", shape.Object("", shape.Fields{
			"name":       shape.Text("Names the condition in logs."),
			"expression": shape.Text("CEL that is true for the requests to check."),
		}, "name", "expression")),
		"failurePolicy": shape.Text("CEL: whether a request fails when an expression does. The default is Fail.", failurePolicies...),
		"generateVAP": {
			Types:       []string{"boolean"},
			Description: "CEL: whether Gatekeeper also generates a ValidatingAdmissionPolicy. By default it does.",
		},
	}),
}

// describe lets improve add to what a kind's CRD says about its fields.
func describe(kind *schema.Kind, improve func(*schema.Field) *schema.Field) {
	plain := kind.Fields
	kind.Fields = sync.OnceValue(func() *schema.Field { return improve(plain()) })
}

func templateFields(root *schema.Field) *schema.Field {
	anySource := shape.Object("", maps.Clone(sourceFields[regoEngine].Properties))
	maps.Copy(anySource.Properties, sourceFields[celEngine].Properties)
	anySource.Open = true

	root = crd.Graft(root, openAPIPath, crd.Keywords())
	root = crd.Graft(root, targetPath.Child("target"), shape.Text("", target.Name))
	root = crd.Graft(root, targetPath.Child("code", 0, "engine"), shape.Text("", engines...))
	root = crd.Graft(root, targetPath.Child("code", 0, "source"), anySource)
	root = require(root, nil, "spec")
	root = require(root, schema.Path{"spec"}, "crd", "targets")
	root = require(root, schema.Path{"spec", "crd"}, "spec")
	root = require(root, namesPath.Parent(), "names")
	root = require(root, namesPath, "kind")
	root = require(root, targetPath, "target")
	return crd.Describe(root, map[string]string{
		"spec":                                  "A policy, and the constraint kind that applies it. The template's name must be that kind in lower case.",
		"spec.crd":                              "The constraint kind that Gatekeeper creates.",
		"spec.crd.spec":                         "The names and parameters of the constraint kind.",
		"spec.crd.spec.names":                   "What constraints of this template are called.",
		"spec.crd.spec.names.kind":              "The constraint kind, served in constraints.gatekeeper.sh/v1beta1.",
		"spec.crd.spec.names.shortNames":        "Abbreviations of the kind for kubectl, in lower case.",
		"spec.crd.spec.validation":              "What a constraint may have in spec.parameters.",
		"spec.crd.spec.validation.legacySchema": "Lets the schema leave out types, and constraints have undeclared parameters.",
		openAPIPath.String():                    "The schema of spec.parameters, which Rego reads as input.parameters and CEL as variables.params.",
		"spec.targets":                          "Where the policy applies, and its code. There must be exactly one.",
		"spec.targets.target":                   "What is reviewed: Kubernetes admission requests.",
		"spec.targets.rego":                     "The policy in Rego v0: a package with a violation rule. It replaces a Rego entry in code.",
		"spec.targets.libs":                     "Modules that rego can import, in packages below lib.",
		"spec.targets.operations":               `The operations that the generated policy checks. "*" must stand alone.`,
		"spec.targets.code":                     "The policy, once for each engine. Gatekeeper loads one, and prefers CEL.",
		"spec.targets.code.engine":              "The language of the source: Rego, or K8sNativeValidation for CEL.",
		"spec.targets.code.source":              "The code and its settings. Its keys depend on the engine.",
		"status":                                "What Gatekeeper's pods report about the template.",
	})
}

// require marks keys that the webhook needs although the CRD does not.
func require(root *schema.Field, at schema.Path, keys ...string) *schema.Field {
	field := *root.At(at)
	field.Required = keys
	if len(at) == 0 {
		return &field
	}
	return crd.Graft(root, at, &field)
}

func constraintFields(root *schema.Field) *schema.Field {
	action := shape.Text("What a violation leads to. With scoped, scopedEnforcementActions says.", actions...)
	action.Default = root.At(actionPath).Default
	root = crd.Graft(root, actionPath, action)
	for _, selector := range []string{"labelSelector", "namespaceSelector"} {
		at := schema.Path{"spec", "match", selector, "matchExpressions", 0, "operator"}
		root = crd.Graft(root, at, words.With(root.At(at), words.Always(words.Closed(operators...))))
	}
	return crd.Graft(root, scopedPath, shape.List("An action for each enforcement point, used when enforcementAction is scoped.", shape.Object("", shape.Fields{
		"action": shape.Text("What a violation leads to at these points.", scopedActions...),
		"enforcementPoints": shape.List("Where the action applies.", shape.Object("", shape.Fields{
			"name": shape.Text("The webhook, the audit, gator, the generated policy, or all of them.", enforcementPoints...),
		}, "name")),
	}, "action", "enforcementPoints")))
}
