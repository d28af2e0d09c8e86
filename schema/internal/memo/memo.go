// Package memo keeps the recent results of costly work.
package memo

import (
	"sync"

	"k8s.io/utils/lru"
)

// A Memo holds a bounded number of results.
type Memo struct {
	mu     sync.Mutex // makes a look-up and its insertion one step
	recent *lru.Cache
}

// New returns a memo of some size.
func New(size int) *Memo { return &Memo{recent: lru.New(size)} }

// Once returns a function that gives the result for a comparable key. The work is done on first use, and concurrent callers share it.
func Once[T any](m *Memo, key any, work func() T) func() T {
	m.mu.Lock()
	defer m.mu.Unlock()
	known, _ := m.recent.Get(key)
	once, isKnown := known.(func() T)
	if !isKnown {
		once = sync.OnceValue(work)
		m.recent.Add(key, once)
	}
	return once
}
