package kro

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"weak"

	"k8s.io/utils/lru"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// verdicts holds what the builder said of recent graphs, by the hash of their specs.
// The registry and the template's own diagnostics both ask, and it is most of the cost of an edit.
var verdicts = struct {
	sync.Mutex
	recent *lru.Cache
}{recent: lru.New(32)}

// A builderVerdict holds only for the very kinds that the graph's resources had.
type builderVerdict struct {
	kinds []weak.Pointer[schema.Kind]
	get   func() (*schema.CRD, error)
}

// build returns the builder's verdict. Concurrent callers share one run.
func (g *graph) build() (*schema.CRD, error) {
	template := crd.Defaulted(g.stored, g.template)
	spec, _ := json.Marshal(template["spec"]) // it came from JSON
	v := builderVerdict{get: sync.OnceValues(func() (*schema.CRD, error) {
		built, err := build(template, g.resources)
		if err != nil {
			return nil, errors.New(err.Error()) // so that it keeps nothing else alive
		}
		return built, nil
	})}
	for _, r := range g.resources {
		v.kinds = append(v.kinds, weak.Make(r.kind))
	}
	built, err := v.shared(sha256.Sum256(spec)).get()
	return built.DeepCopy(), err
}

// shared returns an equal verdict that is known already, or else keeps this one.
func (v builderVerdict) shared(key [sha256.Size]byte) builderVerdict {
	verdicts.Lock()
	defer verdicts.Unlock()
	if known, ok := verdicts.recent.Get(key); ok && slices.Equal(known.(builderVerdict).kinds, v.kinds) {
		return known.(builderVerdict)
	}
	verdicts.recent.Add(key, v)
	return v
}
