package kro

import (
	"slices"
	"strings"

	"github.com/kubernetes-sigs/kro/api/v1alpha1"
	krocrd "github.com/kubernetes-sigs/kro/pkg/graph/crd"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// analyze returns what the API server and kro say about the graph, and the CRD
// that it gives, or would give once its resources and status are repaired.
func (g *graph) analyze() (*schema.Definition, []schema.Problem) {
	serverErrors := g.stored.Validate(g.template, g.kinds)
	if !schema.HasErrors(serverErrors) && schema.Get[any](g.template, schemaPath...) == nil {
		return nil, append(serverErrors, schema.MissingField(schemaPath))
	}
	problems := slices.Concat(g.longNameFaults(), g.simple.faults)
	for _, r := range g.resources {
		problems = append(problems, schema.Below(r.body, r.kindProblems)...)
	}
	derived, faults := g.derive(serverErrors)
	problems = slices.Concat(serverErrors, cascade.DropBelow(append(problems, faults...), serverErrors))
	if derived == nil {
		return nil, problems
	}
	definition, err := crd.Define(derived, g.simple.origin)
	if err != nil {
		return nil, append(problems, invalid(schemaPath, "kro cannot create the CRD: %s", oneLine(err.Error())).AtKey())
	}
	return definition, problems
}

// derive asks the builder if it can answer, and else, or if it refuses, the checker.
func (g *graph) derive(serverErrors []schema.Problem) (*schema.CRD, []schema.Problem) {
	if g.celCost() > cost.MaxCEL {
		status := extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		return g.synthesize(status, serverErrors), []schema.Problem{
			schema.Warningf(schema.CodeLimitExceeded, schema.Path{"spec"}, "the graph is not checked beyond its schema: %s", cost.TooMuchCEL).AtKey(),
		}
	}
	g.loadSchemas()
	var refused error
	if !schema.HasErrors(serverErrors) && g.buildable() {
		var built *schema.CRD
		if built, refused = g.build(); refused == nil && !g.statusHasList() {
			return built, nil
		}
	}
	var status extv1.JSONSchemaProps
	var faults []schema.Problem
	if err := schema.Guard(func() { status, faults = g.check(serverErrors) }); err != nil {
		faults = append(faults, schema.Warningf(schema.CodeInternalError, resourcesPath, "the graph could not be checked: %v", err).AtKey())
	}
	if refused != nil && !schema.HasErrors(faults) {
		faults = append(faults, invalid(schema.Path{"spec"}, "kro refuses this graph: %s", oneLine(refused.Error())).AtKey())
	}
	return g.synthesize(status, serverErrors), faults
}

// synthesize makes the CRD without the builder, if its names and spec are valid.
func (g *graph) synthesize(status extv1.JSONSchemaProps, serverErrors []schema.Problem) *schema.CRD {
	misnamed := slices.ContainsFunc(serverErrors, func(p schema.Problem) bool {
		return p.Severity == schema.Error && p.Path.HasPrefix(schemaPath...) &&
			slices.Contains([]string{"schema", "apiVersion", "kind", "group", "scope", "spec", "types"}, p.Path.Key())
	})
	var names v1alpha1.Schema
	if misnamed || len(g.simple.faults) > 0 || g.gvk.Kind == "" || crd.Decode(schema.Get[any](g.template, schemaPath...), &names) != nil {
		return nil
	}
	return krocrd.SynthesizeCRD(g.gvk.Group, g.gvk.Version, g.gvk.Kind, *g.simple.openAPI, status, true, extv1.ResourceScope(names.Scope), &names)
}

// longNameFaults checks the graph's name as the label value that kro makes of it.
func (g *graph) longNameFaults() []schema.Problem {
	at := schema.Path{"metadata", "name"}
	if len(schema.Get[string](g.template, at...)) <= validation.LabelValueMaxLength {
		return nil
	}
	return []schema.Problem{invalid(at, "name must have at most %d characters, since kro uses it as a label value", validation.LabelValueMaxLength)}
}

// foldRepeats keeps a name that is wrong in many expressions from flooding the
// file: past the first few, its places become related to the first.
func foldRepeats(problems []schema.Problem) []schema.Problem {
	const shown = 3
	var kept []schema.Problem
	same := map[string][]int{}
	for _, p := range problems {
		if earlier := same[p.Message]; p.Code == schema.CodeInvalidExpression && len(earlier) == shown {
			first := &kept[earlier[0]]
			first.Related = append(first.Related, schema.Related{Path: p.Path, Message: "also here"})
			continue
		}
		same[p.Message] = append(same[p.Message], len(kept))
		kept = append(kept, p)
	}
	return kept
}

// oneLine makes a message of an error from linked code.
func oneLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return schema.Shorten(line, 200)
}
