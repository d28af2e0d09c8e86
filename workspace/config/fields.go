package config

import (
	"maps"
	"sync"

	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
)

// Fields describes the settings, for checking and completing them.
var Fields = sync.OnceValue(func() *schema.Field {
	severity := func(description string) *schema.Field {
		return shape.Text(description, "error", "warning", "info", "ignore")
	}
	byCode := shape.Fields{}
	for _, code := range schema.Codes() {
		byCode[string(code)] = severity("How gravely to report " + string(code) + ".")
	}
	policy := shape.Fields{
		"unknownKinds": severity("Severity for a kind that nothing defines. The default is info."),
		"skipGroups":   texts("API groups, as globs, whose unknown kinds are never reported."),
		"severity":     shape.Object("Severity by diagnostic code.", byCode),
	}
	override := shape.Object("", maps.Clone(policy))
	override.Properties["paths"] = texts("The files that this applies to, in gitignore syntax.")
	override.Required = []string{"paths"}

	rendering := shape.Object("", shape.Fields{
		"chart": {Types: []string{"string"}, Description: "The chart's folder."},
		"files": texts("Values files, the strongest last."),
	})
	rendering.Required = []string{"chart", "files"}

	settings := shape.Object("Settings of crd-ls.", shape.Fields{
		"kubernetesVersion": {Types: []string{"string", "number"}, Description: "The Kubernetes release whose built-in kinds apply. The default is the newest known."},
		"crossplaneVersion": {Types: []string{"integer", "string"}, Enum: []any{int64(1), int64(2)}, Description: "The major version of Crossplane. Unset, what either accepts passes."},
		"apiVersions":       texts("Alpha and beta GROUP/VERSIONs that the cluster has switched on."),
		"featureGates": {
			Types: []string{"object", "array"}, Description: "Feature gates that the cluster sets: NAME: true, or a list of NAME=true.",
			Values: &schema.Field{Types: []string{"boolean"}}, Items: &schema.Field{Types: []string{"string"}},
		},
		"schemas":                 texts("Files and folders with more CRDs, templates or JSON Schemas. They are read, never reported on."),
		"policies":                texts("Files and folders whose policies, Namespaces and parameters are in force for the whole workspace. What they refuse is an error."),
		"exclude":                 texts("Files to leave out, in gitignore syntax."),
		"placeholders":            texts("Regular expressions for your own placeholders, such as __[A-Z_]+__. Their values count as not known yet."),
		"overrides":               {Types: []string{"array"}, Items: override, Description: "Severities and the unknown-kind rule for some paths."},
		"helmValues":              {Types: []string{"array"}, Items: rendering, Description: "More values to render charts with. Each entry is one rendering."},
		"baseline":                {Types: []string{"string"}, Description: "A file of known findings, which the editor and check leave out. check --write-baseline makes it."},
		"catalog":                 {Types: []string{"string"}, Description: "The URL or folder in which import looks for unknown kinds."},
		"apply":                   shape.Text("How objects reach the cluster. Unset, as the Flux or Argo CD object that deploys them does it.", "create", "client-side", "server-side"),
		"base":                    {Types: []string{"string", "number"}, Description: "A git revision, such as origin/main. Objects are judged as updates of those at its merge base with HEAD."},
		"diagnosticsScope":        shape.Text("Whether the editor also shows the errors of closed files. The default is workspace.", "workspace", "open"),
		"kustomizeLoadRestrictor": shape.Text("Set to none if you build with --load-restrictor LoadRestrictionsNone. The default is rootOnly.", "rootOnly", "none"),
	})
	maps.Copy(settings.Properties, policy)
	return settings
})

func texts(description string) *schema.Field { return shape.List(description, shape.Text("")) }
