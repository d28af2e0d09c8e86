package diagnose

import (
	"context"
	"errors"
	"time"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

const (
	// timeLimit is for one document. It is that of [schema.ErrTooSlow].
	timeLimit = 30 * time.Second
	// smallText is the size below which no single call takes long, and a goroutine would slow each keystroke.
	smallText = 16 << 10
)

// guarded runs a judge's work on a text, and records its look-ups. The work stops
// on cancellation. A panic or the time limit gives a problem instead of its result.
func guarded[T any](c *query.Ctx, j judge, content string, work func(judge) T) (result T, failure *schema.Problem) {
	ctx, stop := context.WithTimeout(c.Context(), timeLimit)
	defer stop()
	j.view = j.view.WithContext(ctx)
	var err error
	if len(content) < smallText {
		err = bug.Catch(func() { result = work(j) })
	} else {
		result, err = schema.Patiently(func() T { return work(j) })
	}
	if errors.Is(err, schema.ErrTooSlow) || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		c.Volatile()
		return result, new(schema.Warningf(schema.CodeLimitExceeded, nil, "not checked: %v", schema.ErrTooSlow))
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
