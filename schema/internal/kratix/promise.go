package kratix

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

var (
	workflowsPath    = schema.Path{"spec", "workflows"}
	dependenciesPath = schema.Path{"spec", "dependencies"}
	scopePath        = apiPath.Child("spec", "scope")
	// configPath is newer than the bundled CRD.
	configPath = workflowsPath.Child("config")
)

// extend adds Kratix's own verdict, descriptions and parts to the Promise's CRD.
func extend(kind *schema.Kind) {
	server, plain := kind.Validate, kind.Fields
	kind.Validate = func(promise schema.Object, kinds schema.Resolver) []schema.Problem {
		refused := slices.DeleteFunc(server(promise, kinds), func(p schema.Problem) bool {
			return p.Code == schema.CodeUnknownField && (p.Path.Equal(configPath) || p.Path.HasPrefix("status"))
		})
		return slices.Concat(refused, apiProblems(promise), webhookProblems(promise))
	}
	kind.Fields = sync.OnceValue(func() *schema.Field { return describe(plain()) })
	kind.Parts = &schema.Parts{Manifests: func(promise schema.Object) []schema.Path {
		var paths []schema.Path
		for i := range schema.Get[[]any](promise, dependenciesPath...) {
			paths = append(paths, dependenciesPath.Child(i))
		}
		return paths
	}}
}

func describe(root *schema.Field) *schema.Field {
	text := &schema.Field{Types: []string{"string"}}
	root = crd.Graft(root, apiPath, crd.ManifestFields())
	root = crd.Graft(root, scopePath, words.With(root.At(scopePath), words.Always(words.Closed(apiextensionsv1.NamespaceScoped))))
	root = crd.Graft(root, configPath, &schema.Field{
		Types: []string{"object"}, Open: true,
		Properties: map[string]*schema.Field{"pipelineNamespace": text, "reconciliationInterval": text},
	})
	return crd.Describe(root, map[string]string{
		"spec.api":                  "The CRD of the requests that this Promise serves. Kratix replaces its status.",
		"spec.dependencies":         "Manifests that every chosen destination gets once, before any request.",
		"spec.destinationSelectors": "Labels of the destinations that get this Promise's work.",
		"spec.requiredPromises":     "Promises that must be installed before this one is available.",
		"spec.workflows":            "The pipelines that Kratix runs.",
		"spec.workflows.config":     "Where and how often pipelines run.",
		"spec.workflows.promise":    "Pipelines for the Promise itself.",
		"spec.workflows.resource":   "Pipelines for each request.",
	})
}

// webhookProblems are the webhook's checks that need no cluster.
func webhookProblems(promise schema.Object) []schema.Problem {
	var problems []schema.Problem
	if schema.Get[string](promise, scopePath...) == "Cluster" {
		problem := schema.Errorf(schema.CodeInvalidTemplate, scopePath, "a Promise's API must be Namespaced")
		problem.Suggestion = "Namespaced"
		problems = append(problems, problem)
	}
	for _, workflow := range []string{"promise", "resource"} {
		for _, action := range []string{"configure", "delete"} {
			problems = append(problems, pipelineProblems(promise, workflow, action)...)
		}
	}
	return problems
}

func pipelineProblems(promise schema.Object, workflow, action string) []schema.Problem {
	const longestID = 60
	var problems []schema.Problem
	list, seen := workflowsPath.Child(workflow, action), map[string]bool{}
	for i, pipeline := range schema.Get[[]any](promise, list...) {
		name, at := schema.Get[string](pipeline, "metadata", "name"), list.Child(i, "metadata", "name")
		id := schema.Get[string](promise, "metadata", "name") + "-" + workflow + "-" + action + "-" + name
		switch gvk := schema.GVKOf(pipeline); {
		case schema.TypeOf(pipeline) != "object": // the API server reports that
		case gvk.Kind != "Pipeline":
			problems = append(problems, schema.Errorf(schema.CodeInvalidTemplate, list.Child(i, "kind"), "a workflow's steps must have the kind Pipeline"))
		case gvk.Group != promiseKind.Group || gvk.Version != "v1alpha1":
			problems = append(problems, schema.Errorf(schema.CodeInvalidTemplate, list.Child(i, "apiVersion"), "a Pipeline's apiVersion must be %s/v1alpha1", promiseKind.Group))
		case name == "" && seen[name]:
			problems = append(problems, schema.Errorf(schema.CodeDuplicateValue, at, "an earlier pipeline has no name either; give each its own metadata.name"))
		case seen[name]:
			problems = append(problems, schema.Errorf(schema.CodeDuplicateValue, at, "an earlier pipeline is also called %s", schema.Quote(name)))
		case len(id) > longestID:
			problems = append(problems, schema.Errorf(schema.CodeInvalidValue, at,
				"this name is too long: Kratix builds %q from it, which may have at most %d characters", schema.Shorten(id, 100), longestID))
		}
		seen[name] = true
	}
	return problems
}
