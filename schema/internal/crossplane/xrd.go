package crossplane

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

func (s *system) Derive(xrd schema.Object, kinds schema.Resolver) ([]*schema.Definition, error) {
	served := find(s.served(), schema.GVKOf(xrd))
	if served == nil {
		return nil, fmt.Errorf("no XRDs are served as %s", schema.Quote(xrd["apiVersion"]))
	}
	definitions, faults := s.derive(served, xrd)
	refusals := errorsOf(slices.Concat(served.Validate(xrd, kinds), faults))
	if refusals == nil {
		return definitions, nil
	}
	if slices.ContainsFunc(refusals, func(p schema.Problem) bool { return p.Path.HasPrefix(crd.SchemaPath(schema.Any).Parent()...) }) {
		definitions = nil
	}
	return definitions, errors.New(refusals[0].Message)
}

// derive returns the faults that stop Crossplane's controller, and the CRDs that
// it would make without them, in which the API server can then find the rest.
func (s *system) derive(served *schema.Kind, xrd schema.Object) ([]*schema.Definition, []schema.Problem) {
	stored := crd.Defaulted(served, xrd)
	faults := repair(stored)
	fail := func(err error) {
		faults = cascade.Merge(faults, []schema.Problem{schema.Errorf(schema.CodeInvalidTemplate, schema.Path{"spec"},
			"no CRD can be derived: %s", schema.Shorten(err.Error(), 200)).AtKey()})
	}
	var typed xpv1.CompositeResourceDefinition // a v2 XRD is the same JSON, with another default scope
	if err := crd.Decode(stored, &typed); err != nil {
		fail(err) // the well-typed fields are decoded all the same
	}
	if len(typed.Spec.Versions) == 0 {
		return nil, faults
	}
	typed.UID = "unknown" // the CRDs' owner references need one

	var definitions []*schema.Definition
	add := func(names string, derive func(*xpv1.CompositeResourceDefinition) (*schema.CRD, error)) {
		if definition, err := s.define(xrd, names, func() (*schema.CRD, error) { return derive(typed.DeepCopy()) }); err != nil {
			fail(err)
		} else {
			definitions = append(definitions, definition)
		}
	}
	add("names", xcrd.ForCompositeResource)
	if typed.OffersClaim() {
		add("claimNames", xcrd.ForCompositeResourceClaim)
	}
	return definitions, faults
}

// define makes one of an XRD's CRDs. Names is the key of spec that names its kind.
func (s *system) define(xrd schema.Object, names string, derive func() (*schema.CRD, error)) (*schema.Definition, error) {
	var derived *schema.CRD
	var err error
	if panicked := schema.Guard(func() { derived, err = derive() }); panicked != nil || err != nil {
		return nil, errors.Join(panicked, err)
	}
	if s.release != 2 && schema.GVKOf(xrd).Version == "v1" && schema.Get[any](xrd, "spec", "scope") == nil {
		addSecretStoreField(derived)
	}
	return crd.Define(derived, origin(xrd, names))
}
