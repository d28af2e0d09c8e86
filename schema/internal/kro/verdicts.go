package kro

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"weak"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/recent"
)

// verdicts holds what the builder said of recent graphs. The registry and
// the template's own diagnostics both ask, and it is most of the cost of an edit.
var verdicts = recent.New(32)

type builderVerdict struct {
	built *schema.CRD
	err   error
}

// build returns the builder's verdict.
func (g *graph) build() (*schema.CRD, error) {
	template := crd.Defaulted(g.stored, g.template)
	spec, _ := json.Marshal(template["spec"]) // it came from JSON
	var key any = sha256.Sum256(spec)
	// A verdict holds only while the resources have the same kinds. The key is made of nested pairs, as a slice cannot be one.
	for _, r := range g.resources {
		key = [2]any{key, weak.Make(r.kind)}
	}
	v := recent.Once(verdicts, key, func() builderVerdict {
		built, err := build(template, g.resources)
		if err != nil {
			return builderVerdict{err: errors.New(err.Error())} // so that it keeps nothing else alive
		}
		return builderVerdict{built: built}
	})()
	return v.built.DeepCopy(), v.err
}
