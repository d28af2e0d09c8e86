package crd

import (
	"crypto/sha256"
	"slices"
	"sync"

	"k8s.io/utils/lru"

	"github.com/crd-ls/crd-ls/schema"
)

// verdicts holds what the server said of recent CRDs. The registry and the
// template's own diagnostics both ask, and a big CRD takes a tenth of a second.
var verdicts = memo{recent: lru.New(4096)}

type contentKey [sha256.Size]byte

func keyOf(encoded []byte) contentKey { return sha256.Sum256(encoded) }

type memo struct {
	mu     sync.Mutex // makes a look-up and its insertion one step
	recent *lru.Cache
}

// get returns the problems of some content. Concurrent callers share one computation.
func (m *memo) get(key contentKey, compute func() []schema.Problem) []schema.Problem {
	m.mu.Lock()
	entry, ok := m.recent.Get(key)
	if !ok {
		entry = sync.OnceValue(compute)
		m.recent.Add(key, entry)
	}
	m.mu.Unlock()
	return slices.Clone(entry.(func() []schema.Problem)())
}
