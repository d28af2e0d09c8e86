// Package gatekeeper derives constraint kinds from ConstraintTemplates, and
// gives the verdicts of Gatekeeper's webhook and controller.
//
// Invariants:
//   - Policies are only compiled here. Package admission evaluates them.
//   - Code is an error only where Gatekeeper loads it. Of a template with both
//     Rego and CEL, that is the CEL.
//   - Uses of parameters are found in the text, not in a syntax tree, so they
//     are also found in code that does not parse.
package gatekeeper

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/frameworks/constraint/pkg/apis/constraints"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

//go:generate go run ../crd/extract -module github.com/open-policy-agent/gatekeeper/v3 -out crds.json deploy/gatekeeper.yaml
//go:embed crds.json
var bundle []byte

var templateKind = schema.GroupKind{Group: "templates.gatekeeper.sh", Kind: "ConstraintTemplate"}

// constraintVersions are served for every constraint kind; the first is stored.
var constraintVersions = []string{"v1beta1", "v1alpha1"}

// Places in a template.
var (
	namePath    = schema.Path{"metadata", "name"}
	namesPath   = schema.Path{"spec", "crd", "spec", "names"}
	kindPath    = namesPath.Child("kind")
	openAPIPath = schema.Path{"spec", "crd", "spec", "validation", "openAPIV3Schema"}
	targetsPath = schema.Path{"spec", "targets"}
)

type validator = func(schema.Object, schema.Resolver) []schema.Problem

type system struct {
	load  sync.Once
	kinds []*schema.Kind
	// server has the API server's own verdict on each version of a template.
	server map[schema.GVK]validator
}

// New returns the Gatekeeper system.
func New(schema.Options) schema.System { return &system{} }

func (*system) Name() string { return "Gatekeeper" }

func (*system) Templates() []schema.GroupKind { return []schema.GroupKind{templateKind} }

func (s *system) Kinds() []*schema.Kind {
	s.load.Do(func() {
		s.kinds, s.server = crd.Bundled(bundle), map[schema.GVK]validator{}
		for _, kind := range s.kinds {
			if kind.GroupKind() == templateKind {
				s.server[kind.GVK] = kind.Validate
				addChecks(kind, templateProblems)
				describe(kind, templateFields)
				kind.Parts = &schema.Parts{Complete: complete, References: references}
			} else if check := admissionChecks[kind.GroupKind()]; check != nil {
				addChecks(kind, check)
			}
		}
	})
	return s.kinds
}

func (*system) Outline(template schema.Object) schema.Outline {
	kind := constraintKind(template)
	if kind.Kind == "" {
		return schema.Outline{}
	}
	return schema.Outline{Claims: []schema.Claim{{
		GroupKind: kind.GroupKind(), Plural: strings.ToLower(kind.Kind), Versions: constraintVersions, Path: kindPath,
	}}}
}

// Derive leaves out the generated policy: the controller makes it after the CRD.
func (s *system) Derive(template schema.Object, kinds schema.Resolver) ([]*schema.Definition, error) {
	s.Kinds()
	gvk := schema.GVKOf(template)
	server := s.server[gvk]
	if server == nil {
		return nil, fmt.Errorf("%s is not served", gvk.GroupVersion())
	}
	definition, problems := define(template)
	err := firstError(slices.Concat(server(template, kinds), webhookProblems(template), problems, loadProblems(template)))
	if definition == nil {
		return nil, err
	}
	return []*schema.Definition{definition}, err
}

func constraintKind(template schema.Object) schema.GVK {
	return schema.GVK{Group: constraints.Group, Version: constraintVersions[0], Kind: schema.Get[string](template, kindPath...)}
}

func firstError(problems []schema.Problem) error {
	for _, problem := range problems {
		if problem.Severity == schema.Error {
			return errors.New(problem.Message)
		}
	}
	return nil
}
