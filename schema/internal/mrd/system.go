// Package mrd derives kinds from Crossplane's ManagedResourceDefinitions.
//
// An MRD is a CRD's spec plus state and connectionDetails. Its controller
// applies that spec server-side, which refuses the same schema keywords as a
// strict create. So the verdict is the one on a CRD that somebody wrote.
//
// An inactive MRD defines its kind too: a policy in the cluster may activate it.
package mrd

import (
	_ "embed"
	"errors"
	"fmt"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

//go:generate go run ../crd/extract -module github.com/crossplane/crossplane/v2@v2.3.4 -out crds.json cluster/crds/*_managedresource*.yaml

//go:embed crds.json
var bundle []byte

var mrdKind = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "ManagedResourceDefinition"}

type system struct {
	kinds []*schema.Kind
	// served is the MRD kind as the API server alone validates it.
	served schema.Kind
	// crds defines the CRDs that the controller would apply.
	crds schema.System
}

// New returns the part of Crossplane 2 that serves managed resources.
func New(options schema.Options) schema.System {
	s := &system{crds: crd.New(options)}
	if options.CrossplaneVersion == 1 {
		return s
	}
	s.kinds = crd.Bundled(bundle)
	for _, kind := range s.kinds {
		if kind.GroupKind() == mrdKind {
			s.served = *kind
			kind.Validate = s.validate
			kind.Fields = sync.OnceValue(func() *schema.Field { return describe(s.served.Fields()) })
		}
	}
	return s
}

func (*system) Name() string                  { return "Crossplane MRD" }
func (s *system) Kinds() []*schema.Kind       { return s.kinds }
func (*system) Templates() []schema.GroupKind { return []schema.GroupKind{mrdKind} }

func (s *system) Outline(mrd schema.Object) schema.Outline { return s.crds.Outline(mrd) }

func (s *system) Derive(mrd schema.Object, kinds schema.Resolver) ([]*schema.Definition, error) {
	if schema.GVKOf(mrd) != s.served.GVK {
		return nil, fmt.Errorf("no MRDs are served as %s", schema.Quote(mrd["apiVersion"]))
	}
	manifest, origin := applied(crd.Defaulted(&s.served, mrd))
	definitions, err := s.crds.Derive(manifest, kinds)
	for _, definition := range definitions {
		definition.Origin = origin
	}
	for _, problem := range s.served.Validate(mrd, kinds) {
		if problem.Severity == schema.Error {
			return definitions, errors.New(problem.Message)
		}
	}
	return definitions, err
}

// validate reports what the API server says of an MRD, then of its CRD.
func (s *system) validate(mrd schema.Object, kinds schema.Resolver) []schema.Problem {
	problems := s.served.Validate(mrd, kinds)
	if mrd["spec"] == nil {
		return append(problems, schema.MissingField(schema.Path{"spec"}))
	}
	manifest, origin := applied(crd.Defaulted(&s.served, mrd))
	faults := schema.Relocate(crd.ValidateManifest(manifest, kinds), origin)
	return append(problems, cascade.DropOutsideSchemas(faults, problems)...)
}
