package gatekeeper

import (
	"maps"
	"sync"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

type properties = map[string]*schema.Field

func mapping(description string, fields properties, required ...string) *schema.Field {
	return &schema.Field{Types: []string{"object"}, Description: description, Properties: fields, Required: required}
}

func list(description string, items *schema.Field) *schema.Field {
	return &schema.Field{Types: []string{"array"}, Description: description, Items: items}
}

func text(description string, allowed ...string) *schema.Field {
	field := &schema.Field{Types: []string{"string"}, Description: description}
	for _, value := range allowed {
		field.Enum = append(field.Enum, value)
	}
	return field
}

// sourceFields describes what each engine reads from a source, of which the CRD says nothing.
var sourceFields = properties{
	regoEngine: mapping("", properties{
		"rego":    text("Rego: the policy, a package with a violation rule."),
		"libs":    list("Rego: modules that the policy can import, in packages below lib.", text("")),
		"version": text("Rego: the version of the language. The default is v0.", regoVersions...),
	}),
	celEngine: mapping("", properties{
		"validations": list("CEL: the conditions that an object must meet.", mapping("", properties{
			"expression":        text("CEL that is true for an object that complies."),
			"message":           text("What to say when the expression is false."),
			"messageExpression": text("CEL that gives the message, in place of the fixed one."),
		}, "expression")),
		"variables": list("CEL: named values, read as variables.NAME by later ones and by validations.", mapping("", properties{
			"name":       text("A CEL identifier other than params and anyObject."),
			"expression": text("CEL that gives the value."),
		}, "name", "expression")),
		"matchCondition": list("CEL: conditions that a request must meet to be checked at all.", mapping("", properties{
			"name":       text("Names the condition in logs."),
			"expression": text("CEL that is true for the requests to check."),
		}, "name", "expression")),
		"failurePolicy": text("CEL: whether a request fails when an expression does. The default is Fail.", failurePolicies...),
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
	anySource := mapping("", maps.Clone(sourceFields[regoEngine].Properties))
	maps.Copy(anySource.Properties, sourceFields[celEngine].Properties)
	anySource.Open = true

	root = crd.Graft(root, openAPIPath, crd.Keywords())
	root = crd.Graft(root, targetPath.Child("target"), text("", target.Name))
	root = crd.Graft(root, targetPath.Child("code", 0, "engine"), text("", engines...))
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
	action := text("What a violation leads to. With scoped, scopedEnforcementActions says.", actions...)
	action.Default = root.At(actionPath).Default
	root = crd.Graft(root, actionPath, action)
	for _, selector := range []string{"labelSelector", "namespaceSelector"} {
		at := schema.Path{"spec", "match", selector, "matchExpressions", 0, "operator"}
		root = crd.Graft(root, at, words.With(root.At(at), words.Always(words.Closed(operators...))))
	}
	return crd.Graft(root, scopedPath, list("An action for each enforcement point, used when enforcementAction is scoped.", mapping("", properties{
		"action": text("What a violation leads to at these points.", scopedActions...),
		"enforcementPoints": list("Where the action applies.", mapping("", properties{
			"name": text("The webhook, the audit, gator, the generated policy, or all of them.", enforcementPoints...),
		}, "name")),
	}, "action", "enforcementPoints")))
}
