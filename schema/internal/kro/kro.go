// Package kro derives kinds from ResourceGraphDefinitions, and finds their faults.
//
// kro's builder gives the verdict. It stops at its first fault and often names
// no place, so a graph that it refuses is gone through again, part by part,
// with kro's own parser and CEL environment. That second pass also validates the
// graphs that the builder cannot: those with a kind that nothing defines.
//
// Invariants:
//   - The second pass finds a fault exactly when the builder does.
//   - What is not known, or already reported, has CEL's type dyn and causes no error.
//   - Custom types reach kro's code only once they are known to be finite and small.
package kro

import (
	_ "embed"
	"errors"
	"slices"
	"sync"

	krocrd "github.com/kubernetes-sigs/kro/pkg/graph/crd"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

//go:generate go run ../crd/extract -module github.com/kubernetes-sigs/kro -out crds.json helm/crds/*.yaml
//go:embed crds.json
var bundle []byte

var templateKind = schema.GroupKind{Group: "kro.run", Kind: "ResourceGraphDefinition"}

// Places in a ResourceGraphDefinition.
var (
	schemaPath    = schema.Path{"spec", "schema"}
	specPath      = schemaPath.Child("spec")
	typesPath     = schemaPath.Child("types")
	statusPath    = schemaPath.Child("status")
	resourcesPath = schema.Path{"spec", "resources"}
)

type system struct {
	load  sync.Once
	kinds []*schema.Kind
	// stored is the template kind as the API server alone validates it.
	stored *schema.Kind
}

// New returns kro, with its default feature gates and limits.
func New(schema.Options) schema.System { return &system{} }

func (*system) Name() string { return "kro" }

func (*system) Templates() []schema.GroupKind { return []schema.GroupKind{templateKind} }

func (s *system) Kinds() []*schema.Kind {
	s.load.Do(func() {
		s.kinds = crd.Bundled(bundle)
		kind := s.kinds[slices.IndexFunc(s.kinds, func(k *schema.Kind) bool { return k.GroupKind() == templateKind })]
		s.stored = new(*kind)
		kind.Fields = sync.OnceValue(func() *schema.Field { return crd.Describe(s.stored.Fields(), descriptions) })
		kind.Validate = s.validate
		kind.Parts = &schema.Parts{Manifests: manifests, Complete: s.complete, References: s.references, Interpolates: true}
	})
	return s.kinds
}

func (s *system) storedKind() *schema.Kind {
	s.Kinds()
	return s.stored
}

func (*system) Outline(template schema.Object) schema.Outline {
	var outline schema.Outline
	if gvk := instanceKind(template); gvk.Kind != "" {
		var empty extv1.JSONSchemaProps
		names := krocrd.SynthesizeCRD(gvk.Group, gvk.Version, gvk.Kind, empty, empty, false, "", nil).Spec.Names
		outline.Claims = []schema.Claim{{
			GroupKind: gvk.GroupKind(), Plural: names.Plural, Versions: []string{gvk.Version}, Path: schemaPath.Child("kind"),
		}}
	}
	for _, r := range readResources(template) {
		if used := r.gvk.GroupKind(); used.Kind != "" && !slices.Contains(outline.Uses, used) {
			outline.Uses = append(outline.Uses, used)
		}
	}
	return outline
}

func (s *system) Derive(template schema.Object, kinds schema.Resolver) ([]*schema.Definition, error) {
	definition, problems := s.read(template, kinds).analyze()
	var definitions []*schema.Definition
	if definition != nil {
		definitions = append(definitions, definition)
	}
	for _, p := range problems {
		// How grave an unknown kind is, is a setting: the cluster may well have it.
		if p.Severity == schema.Error && p.Code != schema.CodeUnknownKind || p.Code == schema.CodeLimitExceeded {
			return definitions, errors.New(p.Message)
		}
	}
	return definitions, nil
}

func (s *system) validate(template schema.Object, kinds schema.Resolver) []schema.Problem {
	g := s.read(template, kinds)
	definition, problems := g.analyze()
	if definition != nil {
		problems = append(problems, cascade.DropBelow(g.serverFaults(definition), problems)...)
	}
	problems = append(problems, cascade.DropBelow(g.runtimeWarnings(), problems)...)
	return foldRepeats(problems)
}

// manifests returns the places of the resources' templates.
func manifests(template schema.Object) []schema.Path {
	var paths []schema.Path
	for _, r := range readResources(template) {
		if _, written := r.body.Find(template); written && !r.external {
			paths = append(paths, r.body)
		}
	}
	return paths
}
