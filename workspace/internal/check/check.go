// Package check is the seam for what is said of an object in the light of others,
// after its kind's own verdict. Each check is a folder below it.
//
// A check reads through its pass's Ctx, which is all that it takes to be run again at the right time.
package check

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A Check looks at one object at a time. It is called in parallel.
type Check interface {
	// Applies reports whether the check looks at objects of a kind. It must be quick: other objects then cost nothing.
	Applies(*query.Ctx, schema.GVK) bool
	Run(*Pass) []Problem
}

// A Searcher is a [Check] that has the scan pick out the files that it looks for other objects in.
type Searcher interface {
	Filter() files.Filter
}

// Filters returns those of the checks that search.
func Filters(checks []Check) (filters []files.Filter) {
	for _, one := range checks {
		if searcher, ok := one.(Searcher); ok {
			filters = append(filters, searcher.Filter())
		}
	}
	return filters
}

// Installed gives the checks of a workspace.
var Installed = new(query.Given[[]Check])

// A Pass is one object for a check to look at.
type Pass struct {
	Ctx *query.Ctx
	schema.GVK
	// File is where the object is written, or what it was built from.
	File string
	// Written is its place in File. It is nil for a built object.
	Written *Position
	// Value returns the object, which for one that is written means parsing it.
	Value func() schema.Object
	// Before returns what it was at the base, or nil unless the server would take it as an update that changes something.
	Before func() *base.Object
	// Kinds finds kinds as File sees them.
	Kinds schema.Resolver
	// Root is the build that has made it. It is zero for an object as it is written.
	Root render.Root
}

// A Position is the offset of a document in its file, and the path of an object in it if that is a List.
type Position struct {
	Start int
	Item  schema.Path
}

// A Problem is a problem of the object, and the places outside it that have a part in that.
type Problem struct {
	schema.Problem
	Elsewhere []document.Related
	// OfCluster means that the authors of fetched text cannot have known of it, so it is not excused there.
	OfCluster bool
}
