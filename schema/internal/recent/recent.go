// Package recent keeps the recent results of costly work.
package recent

import (
	"sync"

	"k8s.io/utils/lru"
)

// Results is a cache that drops the least recently used.
type Results struct {
	mu    sync.Mutex // makes a look-up and its insertion one step
	byKey *lru.Cache
}

// New returns a cache of at most size results.
func New(size int) *Results { return &Results{byKey: lru.New(size)} }

// Once returns a function that gives the result for a comparable key. The work is done on first use, and concurrent callers share it.
func Once[T any](r *Results, key any, work func() T) func() T {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, _ := r.byKey.Get(key)
	once, isKnown := known.(func() T)
	if !isKnown {
		once = sync.OnceValue(work)
		r.byKey.Add(key, once)
	}
	return once
}
