package diagnose

import (
	"errors"
	"sync"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// clockedSize is the size from which an ordinary object is judged against the
// clock. For the many small ones a goroutine each would cost more than the work.
const clockedSize = 16 << 10

// overdue has the texts whose validation was given up on and is still running.
// It runs in this process and cannot be stopped, so it is not started twice.
var overdue sync.Map

// guarded runs a judge's work on a text, and records its look-ups. A panic or a hang gives a problem instead.
func guarded[T any](c *query.Ctx, j judge, content string, isTemplate bool, work func() T) (result T, failure *schema.Problem) {
	var err error
	if len(content) < clockedSize && !isTemplate {
		err = bug.Catch(func() { result = work() })
	} else {
		result, err = clocked(content, work)
	}
	if errors.Is(err, schema.ErrTooSlow) { // the work may still be using the view
		c.Volatile()
		return result, new(schema.Warningf(schema.CodeLimitExceeded, nil, "not checked: %v", err))
	}
	for _, reads := range append(*j.reads, j.view.Reads()) {
		registry.Record(c, reads)
	}
	if err == nil {
		return result, nil
	}
	cause := schema.Shorten(err.Error(), 200)
	if secret.MayBeIn(content) {
		cause = "crd-ls failed on it"
	}
	return result, new(schema.Warningf(schema.CodeInternalError, nil, "not checked: %s", cause))
}

func clocked[T any](content string, work func() T) (T, error) {
	if _, isOverdue := overdue.Load(content); isOverdue {
		return *new(T), schema.ErrTooSlow
	}
	ended := make(chan struct{})
	result, err := schema.Patiently(func() T {
		defer close(ended)
		return work()
	})
	if errors.Is(err, schema.ErrTooSlow) {
		overdue.Store(content, true)
		go func() {
			<-ended
			overdue.Delete(content)
		}()
	}
	return result, err
}
