package composition

import (
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
)

var goTemplateGVK = schema.GVK{Group: "gotemplating.fn.crossplane.io", Version: "v1beta1", Kind: "GoTemplate"}

// ownFunctions are those of function-go-templating v0.13, which cannot be linked.
var ownFunctions = gotemplate.Functions{
	"include":                      {Signature: "(string, any) string", Description: "What a define prints when it gets a value as dot."},
	"toYaml":                       {Signature: "(any) string", Description: "The value as YAML."},
	"fromYaml":                     {Signature: "(string) any", Description: "The value that a text of YAML holds."},
	"randomChoice":                 {Signature: "(...string) string", Description: "One of the arguments, by chance."},
	"setResourceNameAnnotation":    {Signature: "(string) string", Description: "The annotation that names a composed resource, as a line of YAML."},
	"getCompositeResource":         {Signature: "(map) map", Description: "The observed composite resource of a request."},
	"getComposedResource":          {Signature: "(map, string) map", Description: "The observed composed resource of a name."},
	"getComposedConnectionDetails": {Signature: "(map, string) map", Description: "The connection details of the composed resource of a name."},
	"getResourceCondition":         {Signature: "(string, map) condition", Description: "The condition of a type in a resource."},
	"getExtraResources":            {Signature: "(map, string) list", Description: "The extra resources that were required under a name."},
	"getExtraResourcesFromContext": {Signature: "(map, string) list", Description: "The extra resources that an earlier step put in the context under a name."},
	"getCredentialData":            {Signature: "(map, string) map", Description: "The data of the step's credentials of a name."},
}

var templateFunctions = sync.OnceValue(func() gotemplate.Functions { return gotemplate.WithSprig(ownFunctions) })

// requestFields describes what a template gets as dot.
func requestFields(composite *schema.Field) *schema.Field {
	open := func(description string) *schema.Field {
		return &schema.Field{Types: []string{"object"}, Open: true, Description: description}
	}
	state := func(description string) *schema.Field {
		resources := open("The composed resources, by their names.")
		resources.Values = shape.Object("", shape.Fields{"resource": open("The object."), "connectionDetails": open("Its connection details, in base64.")})
		return shape.Object(description, shape.Fields{
			"composite": shape.Object("The composite resource.", shape.Fields{"resource": composite, "connectionDetails": open("Its connection details, in base64.")}),
			"resources": resources,
		})
	}
	return shape.Object("", shape.Fields{
		"observed":       state("What the cluster has now."),
		"desired":        state("What the steps before have asked for."),
		"context":        open("What the steps before have passed on, such as the environment."),
		"extraResources": open("The objects that were required, by the names of the requirements."),
		"input":          open("This step's input."),
	})
}

var goTemplateFields = sync.OnceValue(func() *schema.Field {
	return shape.Object("Composes resources from Go templates, with function-go-templating.", shape.Fields{
		"apiVersion": shape.Text("The version of this input."),
		"kind":       shape.Text("The kind of this input."),
		"metadata":   {Types: []string{"object"}, Open: true, Description: "Not used by the function."},
		"ttl":        shape.Text("How long Crossplane may cache the function's answer, such as 5m."),
		"source":     shape.Text("Where the templates are.", "Inline", "FileSystem", "Environment"),
		"inline": shape.Object("The templates, for the source Inline.", shape.Fields{
			"template":  shape.Text("One template, which prints YAML documents."),
			"templates": shape.List("Several templates, which are joined as documents. They count only without template.", shape.Text("")),
		}),
		"fileSystem":  shape.Object("For the source FileSystem.", shape.Fields{"dirPath": shape.Text("A folder in the function's pod.")}),
		"environment": shape.Object("For the source Environment.", shape.Fields{"key": shape.Text("The key of the environment that holds the template.")}),
		"delims":      shape.Object("Other delimiters of actions. Both must be given.", shape.Fields{"left": shape.Text("In place of {{."), "right": shape.Text("In place of }}.")}),
		"options":     shape.List("Options of Go's text/template.", shape.Text("", "missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error")),
	}, "source")
})

// goTemplateInputProblems reports what makes the function refuse its input. One without a source may get its templates from the function's flags.
func goTemplateInputProblems(input schema.Object) []schema.Problem {
	problems := slices.Concat(schema.CheckShape(goTemplateFields(), input), unsupportedValues(goTemplateFields(), input))
	needs := map[any]schema.Path{"Inline": {"inline", "template"}, "FileSystem": {"fileSystem", "dirPath"}, "Environment": {"environment", "key"}}
	switch at := needs[schema.Get[string](input, "source")]; {
	case len(problems) > 0:
	case input["source"] == nil && input["inline"] != nil:
		problems = append(problems, schema.MissingField(schema.Path{"source"}))
	case at != nil && strings.TrimSpace(schema.Get[string](input, at...)) == "" && schema.Get[any](input, "inline", "templates") == nil:
		problems = append(problems, schema.MissingField(at))
	}
	return problems
}
