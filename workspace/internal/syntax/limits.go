package syntax

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// Limits on one document. They count bytes and nodes, so that every run agrees.
const (
	// MaxDepth is how deep mappings and lists may nest.
	MaxDepth = 200
	// MaxNodes bounds the keys and values, with aliases expanded.
	MaxNodes = 1_500_000
	// MaxExpandedBytes bounds the text of all scalars, with aliases expanded.
	MaxExpandedBytes = 64 << 20
)

func limitFault(span text.Span, format string, args ...any) Fault {
	return Fault{span, schema.CodeLimitExceeded, schema.Warning, "not checked: " + fmt.Sprintf(format, args...)}
}

func depthFault(span text.Span) Fault {
	return limitFault(span, "this is nested more than %d levels deep", MaxDepth)
}

// oversize guesses the number of nodes from the punctuation, because the tree
// of a huge document would not fit in memory to be counted.
func oversize(s string) (Fault, bool) {
	if len(s) < MaxNodes {
		return Fault{}, false
	}
	nodes := 2*strings.Count(s, ":") + strings.Count(s, ",") + strings.Count(s, "[") + strings.Count(s, "{") +
		strings.Count(s, "- ") + strings.Count(s, "-\n") + strings.Count(s, "-\r") + strings.Count(s, "?")
	return limitFault(restOfLine(s, 0), "this document has more than %d keys and values", MaxNodes), nodes > MaxNodes
}

// extent is the size of a node with its aliases expanded.
type extent struct{ nodes, bytes, depth int }

// overgrown measures the document before kubectl's decoder expands its aliases.
func (d *Document) overgrown(tooDeep *yaml.Node) (fault Fault, over bool) {
	blame := func(n *yaml.Node) text.Span { return restOfLine(d.Text, d.offset(n)) }
	if tooDeep != nil {
		return depthFault(blame(tooDeep)), true
	}
	anchored := map[*yaml.Node]extent{}
	var measure func(n *yaml.Node) extent
	measure = func(n *yaml.Node) extent {
		if n.Kind == yaml.AliasNode {
			size, closed := anchored[n.Alias]
			if !closed {
				fault, over = syntaxFault(blame(n), fmt.Sprintf("the anchor %s contains itself", schema.Quote(n.Value))), true
			}
			return size
		}
		size := extent{nodes: 1, bytes: len(n.Value)}
		for _, child := range n.Content {
			inner := measure(child)
			size = extent{size.nodes + inner.nodes, size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
			switch {
			case over:
			case size.depth > MaxDepth:
				fault, over = depthFault(blame(child)), true
			case size.nodes > MaxNodes || size.bytes > MaxExpandedBytes:
				fault, over = limitFault(blame(child), "aliases expand this document to more than %d values or %d MiB", MaxNodes, MaxExpandedBytes>>20), true
			}
			if over {
				return extent{}
			}
		}
		if n.Anchor != "" {
			anchored[n] = size
		}
		return size
	}
	measure(d.parsed)
	return fault, over
}
