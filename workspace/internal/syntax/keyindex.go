package syntax

import (
	"hash/maphash"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A KeyIndex remembers where a document's keys are, in a fraction of the
// memory of its tree. Unlike a Document it may be kept and shared.
type KeyIndex struct {
	seed  maphash.Seed
	spans map[uint64]text.Span
}

// KeyIndex indexes the document's keys, through aliases and merges.
func (d *Document) KeyIndex() *KeyIndex {
	index := &KeyIndex{seed: maphash.MakeSeed(), spans: map[uint64]text.Span{0: d.Find(nil).Name().Span}}
	if !d.Broken {
		index.add(0, d.Root())
	}
	return index
}

func (x *KeyIndex) add(parent uint64, n *Node) {
	if n.Anchor != nil {
		n = n.Anchor
	}
	for i, item := range n.Items {
		child := x.child(parent, i)
		x.spans[child] = Place{Value: item}.Name().Span
		x.add(child, item)
	}
	for _, entry := range n.Entries {
		for _, merged := range slices.Backward(entry.Merged) {
			x.add(parent, merged)
		}
		if entry.Merged == nil {
			child := x.child(parent, entry.Name)
			x.spans[child] = entry.Key.Span
			x.add(child, entry.Value)
		}
	}
}

func (x *KeyIndex) child(parent uint64, step any) uint64 {
	return maphash.Comparable(x.seed, struct {
		parent uint64
		step   any
	}{parent, step})
}

// Find returns the span of the key at a path, or of the nearest key above it.
func (x *KeyIndex) Find(path schema.Path) (span text.Span, exact bool) {
	var at uint64
	for _, step := range path {
		child := x.child(at, step)
		if _, written := x.spans[child]; !written {
			return x.spans[at], false
		}
		at = child
	}
	return x.spans[at], true
}
