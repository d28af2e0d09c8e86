package cost

import (
	"context"

	"github.com/crd-ls/crd-ls/schema"
)

// Context ends when nobody waits any more for the verdict that a resolver was passed in for.
func Context(kinds schema.Resolver) context.Context {
	if view, ok := kinds.(*schema.View); ok {
		return view.Context()
	}
	return context.Background()
}
