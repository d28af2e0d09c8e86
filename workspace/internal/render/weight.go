package render

import (
	"slices"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Weigher is a renderer whose builds differ much in size.
type Weigher interface {
	// Weight is about how many files a root is built from.
	Weight(c *query.Ctx, root Root) int
}

// HeaviestFirst returns the indexes of some roots in the order to build them in, so that no long build starts last.
func HeaviestFirst(c *query.Ctx, roots []Root) []int {
	order, weights := make([]int, len(roots)), make([]int, len(roots))
	for i, root := range roots {
		order[i] = i
		if weigher, ok := Named(c, root.Renderer).(Weigher); ok {
			weights[i] = weigher.Weight(c, root)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return weights[b] - weights[a] })
	return order
}
