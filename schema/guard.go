package schema

import (
	"fmt"
	"time"

	"github.com/crd-ls/crd-ls/internal/bug"
)

// Guard runs linked code. It logs a panic with its stack, and turns it into an error.
func Guard(run func()) error { return bug.Catch(run) }

// timeLimit is far beyond what any content within the limits is known to need.
const timeLimit = 30 * time.Second

// ErrTooSlow is the error of work that [Patiently] gave up on.
var ErrTooSlow = fmt.Errorf("it took more than %v", timeLimit)

// Patiently is [Guard] for work that might take too long. It does not wait for such
// work to stop, so that must share nothing with its caller but its result.
func Patiently[T any](work func() T) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = Guard(func() { o.result = work() })
		done <- o
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-time.After(timeLimit):
		return *new(T), ErrTooSlow
	}
}
