// Package kratix derives the CRD that a Kratix Promise holds in spec.api.
//
// Kratix is not linked: its verdicts are restated here. The Promise's own CRD
// comes from its last tagged module, and fields added since then are let in.
package kratix

import (
	_ "embed"
	"errors"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

//go:generate go run ../crd/extract -module github.com/syntasso/kratix@v0.125.0 -out crds.json config/crd/bases/platform.kratix.io_promises.yaml
//go:embed crds.json
var bundle []byte

var promiseKind = schema.GroupKind{Group: "platform.kratix.io", Kind: "Promise"}

type system struct{ kinds func() []*schema.Kind }

// New returns the Kratix system.
func New(schema.Options) schema.System {
	return system{sync.OnceValue(func() []*schema.Kind {
		kinds := crd.Bundled(bundle)
		for _, kind := range kinds {
			extend(kind)
		}
		return kinds
	})}
}

func (system) Name() string                  { return "Kratix" }
func (s system) Kinds() []*schema.Kind       { return s.kinds() }
func (system) Templates() []schema.GroupKind { return []schema.GroupKind{promiseKind} }

func (system) Outline(promise schema.Object) schema.Outline {
	spec := apiPath.Child("spec")
	claim := crd.Outline(schema.Get[any](promise, spec...), spec)
	if claim.Group == "" || claim.Kind == "" {
		return schema.Outline{}
	}
	return schema.Outline{Claims: []schema.Claim{claim}}
}

// Derive returns no definition and no error for a Promise that has no API.
func (system) Derive(promise schema.Object, _ schema.Resolver) ([]*schema.Definition, error) {
	if !hasAPI(promise) {
		return nil, nil
	}
	served, err := define(promise, replaceStatus)
	if err != nil {
		return nil, errors.New(unreadable(promise, err)[0].Message)
	}
	if refused := webhookProblems(promise); len(refused) > 0 {
		err = errors.New(refused[0].Message)
	}
	return []*schema.Definition{served}, err
}
