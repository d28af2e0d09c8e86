package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A Derivation is what a template gives in one registry.
type Derivation struct {
	Definitions []*Definition
	// Err says why the cluster would create no CRD.
	Err error

	trusted bool
	reads   Reads
}

// Kind returns the derived kind of the given name, or nil.
func (d *Derivation) Kind(gvk GVK) *Kind {
	for _, definition := range d.Definitions {
		for _, kind := range definition.Kinds {
			if kind.GVK == gvk {
				return kind
			}
		}
	}
	return nil
}

// Derive returns what a template gives. The answer is kept until something that it looked up changes.
func (r *Registry) Derive(e *Entry) *Derivation {
	// Waiting on another goroutine is only safe for a template that itself waits for none.
	if len(e.Uses) == 0 {
		e.mu.Lock()
		defer e.mu.Unlock()
		if known := r.remembered(e); known != nil {
			return known
		}
		return e.remember(r.derive(e))
	}
	e.mu.Lock()
	known := r.remembered(e)
	e.mu.Unlock()
	if known != nil {
		return known
	}
	derived := r.derive(e)
	e.mu.Lock()
	defer e.mu.Unlock()
	if known := r.remembered(e); known != nil {
		return known
	}
	return e.remember(derived)
}

func (r *Registry) remembered(e *Entry) *Derivation {
	for _, d := range e.derivations {
		if d.trusted == e.Imported && d.reads.holdAt(r, e.Place) {
			return d
		}
	}
	return nil
}

func (t *Template) remember(d *Derivation) *Derivation {
	const kept = 8
	if d.isUnfinished() {
		return d
	}
	t.derivations = slices.Insert(t.derivations[:min(len(t.derivations), kept-1)], 0, d)
	return d
}

// neverHolds is a look-up that no registry repeats, so that no answer which rests on it is kept.
var neverHolds = Read{Name: GroupKind{Kind: "overdue"}, Stamp: 1}

func (r *Registry) derive(e *Entry) *Derivation {
	if d, isUnfinished := r.unfinished.Load(e); isUnfinished {
		return d.(*Derivation)
	}
	failed := func(err error) *Derivation {
		return &Derivation{Err: fmt.Errorf("%s failed on it (%w)", e.System.Name(), err)}
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	d, err := Patiently(func() *Derivation {
		view, d := r.View(e.Place).WithContext(ctx), new(Derivation)
		view.defining = e.Claims
		if err := Guard(func() { d.fill(e, view) }); err != nil {
			d = failed(err)
		}
		if d.reads = view.Reads(); d.Err == nil && len(d.reads.Kinds) == 0 && !e.Imported && ctx.Err() == nil {
			e.Accepted.Store(true)
		}
		return d
	})
	if err != nil {
		d = failed(err)
		d.reads.Kinds = []Read{neverHolds}
	}
	if d.trusted = e.Imported; d.isUnfinished() {
		r.unfinished.Store(e, d)
	}
	return d
}

func (d *Derivation) isUnfinished() bool { return slices.Contains(d.reads.Kinds, neverHolds) }

func (d *Derivation) fill(e *Entry, view *View) {
	object := e.load()
	if object == nil {
		d.Err = errors.New("its file can no longer be read")
		return
	}
	if !e.Imported { // the others are only decoded
		if d.Err = view.rehearse(object, bulkOf(object), e.Outline, nil); d.Err != nil {
			return
		}
	}
	d.Definitions, d.Err = e.System.Derive(object, view)
	for _, definition := range d.Definitions {
		if e.Imported && definition.CRD != nil {
			d.refuseUnknownTypes(definition)
		}
		if e.Imported || e.Accepted.Load() || definition.Faults == nil {
			continue
		}
		for _, fault := range definition.Faults() {
			if fault.Severity == Error {
				d.Definitions, d.Err = nil, errors.New(fault.Message)
				return
			}
		}
	}
}

// refuseUnknownTypes is all the validation that an imported CRD gets: with a misspelt type, every value would be wrong.
func (d *Derivation) refuseUnknownTypes(definition *Definition) {
	var visit func(s *apiextensionsv1.JSONSchemaProps)
	visit = func(s *apiextensionsv1.JSONSchemaProps) {
		if s == nil {
			return
		}
		if !slices.Contains([]string{"", "object", "array", "string", "integer", "number", "boolean"}, s.Type) {
			d.Definitions, d.Err = nil, fmt.Errorf("there is no type %s", Quote(s.Type))
		}
		for _, name := range SortedKeys(s.Properties) {
			visit(new(s.Properties[name]))
		}
		if s.Items != nil {
			visit(s.Items.Schema)
		}
		if s.AdditionalProperties != nil {
			visit(s.AdditionalProperties.Schema)
		}
	}
	for _, version := range definition.CRD.Spec.Versions {
		if version.Schema != nil {
			visit(version.Schema.OpenAPIV3Schema)
		}
	}
}
