package crd

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/apply"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

const kindName = "CustomResourceDefinition"

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind(kindName)

// Define returns what the API server would make of a CRD that a controller
// sends. Origin translates paths in the CRD to paths in its template.
func Define(crd *schema.CRD, origin func(schema.Path) schema.Path) (*schema.Definition, error) {
	// The wire loses distinctions that Go values have, and the server never sees those.
	encoded, err := json.Marshal(crd)
	if err != nil {
		if failure := new(json.MarshalerError); errors.As(err, &failure) {
			err = failure.Err
		}
		return nil, fmt.Errorf("the CRD holds a value that is not JSON: %w", err)
	}
	received := new(schema.CRD)
	if err := utiljson.Unmarshal(encoded, received); err != nil {
		return nil, err
	}
	applyDefaults(received)
	key := keyOf(encoded)
	return define(received, origin, func() []schema.Problem {
		return verdictOf(key, func() []schema.Problem { return faults(received) })
	}), nil
}

func applyDefaults(crd *schema.CRD) {
	crd.SetGroupVersionKind(crdKind)
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
}

func define(crd *schema.CRD, origin func(schema.Path) schema.Path, faults func() []schema.Problem) *schema.Definition {
	definition := &schema.Definition{CRD: crd, Origin: origin, Faults: sync.OnceValue(faults)}
	definition.Kinds = servedKinds(&crd.Spec, func() *schema.CRD { return crd })
	for _, kind := range definition.Kinds {
		kind.Definition = definition
	}
	return definition
}

// servedKinds needs only names and versions of spec: schemas are read from whole, on first use.
func servedKinds(spec *apiextensionsv1.CustomResourceDefinitionSpec, whole func() *schema.CRD) []*schema.Kind {
	var kinds []*schema.Kind
	for i, version := range spec.Versions {
		if !version.Served || slices.ContainsFunc(kinds, func(k *schema.Kind) bool { return k.Version == version.Name }) {
			continue
		}
		fields := sync.OnceValue(func() *schema.Field { return describeVersion(whole(), i) })
		compiled := sync.OnceValues(func() (*validator, error) { return compile(whole(), i, fields) })
		kinds = append(kinds, &schema.Kind{
			GVK:        schema.GVK{Group: spec.Group, Version: version.Name, Kind: spec.Names.Kind},
			Plural:     spec.Names.Plural,
			ShortNames: spec.Names.ShortNames,
			Namespaced: spec.Scope != apiextensionsv1.ClusterScoped,
			Deprecated: version.Deprecated,
			Fields:     fields,
			OpenAPI:    func() *apiextensionsv1.CustomResourceValidation { return whole().Spec.Versions[i].Schema },
			Validate: func(object schema.Object, resolver schema.Resolver) []schema.Problem {
				v, err := compiled()
				if err != nil {
					return []schema.Problem{skipped("not checked", schema.CodeBrokenTemplate, err)}
				}
				return v.validate(cost.Context(resolver), object)
			},
			Apply: apply.With(sync.OnceValue(func() apply.Storage {
				if v, err := compiled(); err == nil {
					return newResourceStorage(v)
				}
				return nil
			})),
			Stored: func(object schema.Object) schema.Object {
				v, err := compiled()
				if err != nil {
					return copyOf(object)
				}
				stored, _ := v.prune(object)
				_ = v.applyDefaults(stored) // Validate reports the limit
				return stored
			},
		})
	}
	return kinds
}

func notChecked(code schema.Code, reason error) schema.Problem {
	problem := schema.Errorf(code, schema.Path{"kind"}, "not checked: %s", schema.Shorten(reason.Error(), 200))
	problem.Severity = schema.Info
	return problem
}

// Defaulted returns a pruned and defaulted copy of an object, as the server
// would store it. For a kind that no CRD serves it is a plain copy.
func Defaulted(kind *schema.Kind, object schema.Object) schema.Object {
	if kind.Stored == nil {
		return copyOf(object)
	}
	return kind.Stored(object)
}

// TemplateFaults returns the server's objections to the CRDs of one template,
// as problems of that template. A place that several CRDs or versions came from
// has the problem of the first.
func TemplateFaults(definitions ...*schema.Definition) []schema.Problem {
	type identity struct {
		path     string
		severity schema.Severity
	}
	seen := map[identity]bool{}
	var problems []schema.Problem
	for _, definition := range definitions {
		found := definition.Faults()
		if definition.Origin != nil {
			found = schema.Relocate(found, definition.Origin)
		}
		for _, problem := range found {
			if id := (identity{problem.Path.String(), problem.Severity}); !seen[id] {
				seen[id] = true
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

// Outline reads the claim of a spec with a CRD's group, names and versions,
// which its template holds at a path.
func Outline(spec any, at schema.Path) schema.Claim {
	claim := schema.Claim{
		GroupKind: schema.GroupKind{Group: schema.Get[string](spec, "group"), Kind: schema.Get[string](spec, "names", "kind")},
		Plural:    schema.Get[string](spec, "names", "plural"),
		Path:      at.Child("names", "kind"),
	}
	for _, version := range schema.Get[[]any](spec, "versions") {
		if schema.Get[bool](version, "served") {
			claim.Versions = append(claim.Versions, schema.Get[string](version, "name"))
		}
	}
	return claim
}

// Decode fills a Go value from a decoded object as a controller's encoding/json
// would: unknown keys are ignored.
func Decode(object, into any) error {
	encoded, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}
