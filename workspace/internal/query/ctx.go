package query

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
)

// A Ctx is what an answer reads through. It is safe for parallel use, and must not outlive the call that it is passed to.
type Ctx struct {
	*computation
	tracked bool
}

// A computation is the work on one answer, or on a question from outside.
type computation struct {
	context  context.Context
	revision *Revision
	// answering and outer lead up through the answers that wait for this one.
	answering source
	outer     *computation
	untracked Ctx

	// incomplete means that it has stopped early, and lent that code which may do so has its context.
	incomplete, lent, volatile atomic.Bool
	// buffers is the [bufferSet] of all that it has looked at, recorded or not.
	buffers atomic.Uint64

	mu    sync.Mutex
	reads []read
	// seen is made once there are too many reads to search.
	seen map[source]bool
}

// A source is something that an answer can read.
type source interface {
	hasStamp(c *Ctx, stamp uint64) bool
	save(*saver) (at reference, ok bool)
}

type read struct {
	source
	stamp uint64
}

func newComputation(ctx context.Context, r *Revision) *computation {
	work := &computation{context: ctx, revision: r}
	work.untracked.computation = work
	return work
}

func (c *computation) within(answering source) *computation {
	inner := newComputation(c.context, c.revision)
	inner.answering, inner.outer = answering, c
	return inner
}

// Untracked returns a Ctx whose reads are not recorded. The caller must record their effect in another way.
func (c *Ctx) Untracked() *Ctx { return &c.untracked }

// Cancelled reports whether nobody waits for the answer any more. Once it has
// said so, the answer is not kept. Work that never asks is kept, however late.
func (c *Ctx) Cancelled() bool {
	if c.context.Err() == nil {
		return false
	}
	c.incomplete.Store(true)
	return true
}

// Context is for code that stops by itself on cancellation.
func (c *Ctx) Context() context.Context {
	c.lent.Store(true)
	return c.context
}

func (c *computation) isIncomplete() bool {
	return c.incomplete.Load() || c.lent.Load() && c.context.Err() != nil
}

// Volatile says that the answer depends on something that cannot be tracked,
// such as a clock. It and its readers are computed again in every revision.
func (c *Ctx) Volatile() {
	c.volatile.Store(true)
	c.buffers.Store(allBuffers)
}

// Each calls do for each index below n, in parallel, until c is cancelled.
func (c *Ctx) Each(n int, do func(i int)) {
	parallel.For(context.Background(), n, func(i int) {
		if !c.Cancelled() {
			do(i)
		}
	})
}

func (c *computation) record(from source, stamp uint64) {
	const searched = 16
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.reads) < searched {
		if !slices.ContainsFunc(c.reads, func(r read) bool { return r.source == from }) {
			c.reads = append(c.reads, read{from, stamp})
		}
		return
	}
	if c.seen == nil {
		c.seen = map[source]bool{}
		for _, r := range c.reads {
			c.seen[r.source] = true
		}
	}
	if !c.seen[from] {
		c.seen[from] = true
		c.reads = append(c.reads, read{from, stamp})
	}
}
