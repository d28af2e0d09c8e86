package workspace

import (
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A buffer carries knowledge from one state of an open file to the next.
// A file on disk has a nil buffer, which keeps nothing.
type buffer struct {
	mu sync.Mutex
	// good is nil until an unsaved state has been looked at.
	good   []*schema.Entry
	chunks map[syntax.Source]chunkIndex
}

func (b *buffer) lastGood() []*schema.Entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.good
}

func (b *buffer) keepGood(entries []*schema.Entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.good = append([]*schema.Entry{}, entries...)
}

func (b *buffer) forgetGood() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.good = nil
}

func (b *buffer) chunkIndexes() map[syntax.Source]chunkIndex {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.chunks
}

func (b *buffer) keepChunkIndexes(chunks []syntax.Chunk, indexes []chunkIndex) {
	if b == nil {
		return
	}
	kept := make(map[syntax.Source]chunkIndex, len(chunks))
	for i, chunk := range chunks {
		kept[chunk.Source] = indexes[i]
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.chunks = kept
}
