package kro

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// reworded replaces the server's messages that speak of keywords which a graph
// cannot write. It tells them by their place in the CRD.
func reworded(crdFaults []schema.Problem, derived *schema.CRD) []schema.Problem {
	var object schema.Object
	if !schema.HasErrors(crdFaults) || crd.Decode(derived, &object) != nil {
		return crdFaults
	}
	faults := slices.Clone(crdFaults)
	for i, p := range faults {
		value, written := p.Path.Find(object)
		owner := p.Path.Parent()
		inSet := owner.Key() == "items" && schema.Get[string](object, owner.Parent().Child("x-kubernetes-list-type")...) == "set"
		isMergeType := p.Path.Key() == "x-kubernetes-map-type" || p.Path.Key() == "x-kubernetes-list-type"
		switch {
		case p.Severity != schema.Error:
			continue
		case inSet && isMergeType && value != "atomic":
			p.Message = "the items of a set cannot be objects; use listType=map with a listMapKey"
		case p.Path.Key() == "default" && !written:
			p.Message = "the field that listMapKey names must be required or have a default"
		case p.Path.Equal(schema.Path{"metadata", "annotations", extv1.KubeAPIApprovedAnnotation}):
			p.Message = "groups under k8s.io and kubernetes.io belong to the Kubernetes project; use a domain of your own"
		default:
			continue
		}
		faults[i].Code, faults[i].Message = schema.CodeInvalidSchema, p.Message
	}
	return faults
}

// serverFaults returns the API server's objections to the derived CRD, each on its marker.
func (g *graph) serverFaults(definition *schema.Definition) []schema.Problem {
	inOwnWords := *definition
	inOwnWords.Faults = func() []schema.Problem { return reworded(definition.Faults(), definition.CRD) }
	faults := crd.TemplateFaults(&inOwnWords)
	if schema.HasErrors(faults) { // a warning with no place of its own only repeats one of them
		faults = slices.DeleteFunc(faults, func(p schema.Problem) bool { return p.Code == schema.CodeServerWarning && p.Path.Equal(schemaPath) })
	}
	for i, p := range faults {
		markers := markersOf(schema.Get[string](g.template, p.Path.Parent()...))
		if index, isIndex := p.Path[len(p.Path)-1].(int); isIndex && index < len(markers) {
			p.Path, p.OnKey, p.Within = p.Path.Parent(), false, &markers[index].Range
			p.Suggestion, p.Allowed = "", nil
			if p.Code != schema.CodeLimitExceeded {
				p.Code = schema.CodeInvalidSchema
			}
		}
		faults[i] = p
	}
	return faults
}
