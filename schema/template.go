package schema

import (
	"strings"
	"sync"
	"sync/atomic"
)

// A Template is an object that defines kinds. Equal copies share one Template,
// and so are derived and compiled once.
type Template struct {
	System System
	Outline

	// Accepted is set once the server has accepted the CRDs of a template that looks nothing up.
	// A caller that knows it from an earlier process may set it, and they are not validated again.
	Accepted atomic.Bool

	load func() Object

	mu          sync.Mutex
	derivations []*Derivation
}

// NewTemplate returns a template whose object is fetched only when its kinds are needed.
func NewTemplate(system System, outline Outline, load func() Object) *Template {
	return &Template{System: system, Outline: outline, load: load}
}

// An Entry is a template at one place in a workspace.
type Entry struct {
	*Template
	// Place is a slash-separated name, which says how near two things are.
	Place string
	// Stamp changes whenever the template or what surrounds it does.
	Stamp uint64
	// Imported entries give way to the workspace's own, and are not validated.
	Imported bool
	// Loose entries come from a JSON Schema: the case of their kind is not
	// known, and they say nothing of other versions.
	Loose bool
	Reach Reach
	// Handle is for the caller, to find the template's text again.
	Handle any
}

// A Reach says where a template defines its kinds: everywhere outside NotIn, and inside it only within ButIn. The zero Reach is everywhere.
type Reach struct {
	// Both end in a slash, unless ButIn is a file. An empty NotIn is then every folder.
	NotIn, ButIn string
}

// Has reports whether the template defines its kinds at a place.
func (r Reach) Has(place string) bool {
	return r == Reach{} || !strings.HasPrefix(place, r.NotIn) || strings.HasPrefix(place, r.ButIn)
}
