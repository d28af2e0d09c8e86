package kro

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// rewordings replace the server's messages that speak of keywords which a graph cannot write.
var rewordings = [][2]string{
	{"must be atomic as item of a list", "the items of a set cannot be objects; use listType=map with a listMapKey"},
	{"is in x-kubernetes-list-map-keys, so it must have a default", "the field that listMapKey names must be required or have a default"},
	{"protected groups must have approval annotation", "groups under k8s.io and kubernetes.io belong to the Kubernetes project; use a domain of your own"},
}

// serverFaults returns the API server's objections to the derived CRD, each on its marker.
func (g *graph) serverFaults(definition *schema.Definition) []schema.Problem {
	faults := crd.TemplateFaults(definition)
	if schema.HasErrors(faults) { // a warning with no place of its own only repeats one of them
		faults = slices.DeleteFunc(faults, func(p schema.Problem) bool { return p.Severity != schema.Error && p.Path.Equal(schemaPath) })
	}
	for i, p := range faults {
		for _, rewording := range rewordings {
			if strings.Contains(p.Message, rewording[0]) {
				p.Code, p.Message = schema.CodeInvalidSchema, rewording[1]
			}
		}
		markers := markersOf(schema.Get[string](g.template, p.Path.Parent()...))
		if index, isIndex := p.Path[len(p.Path)-1].(int); isIndex && index < len(markers) {
			p.Code, p.Path, p.OnKey, p.Suggestion = schema.CodeInvalidSchema, p.Path.Parent(), false, ""
			p.Within = &markers[index].Range
		}
		faults[i] = p
	}
	return faults
}
