// Package bug keeps a panic from costing more than the work that it happened in,
// and from going unnoticed: it is logged with its stack, and ends this module's tests.
package bug

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"testing"
)

// Catch runs work, and returns its panic as an error.
func Catch(work func()) error { return catch(work, report) }

// Shield is [Catch] for work that the caller can do without, such as one source of completions.
func Shield(work func()) { _ = Catch(work) }

// Expect is for linked code that is known to panic on some input, as the real
// system does. That is no bug of ours, so the caller reports it as a finding.
func Expect(work func()) error { return catch(work, func(any) {}) }

// Planted is a panic that a test causes on purpose.
type Planted string

// A carried is a panic from another goroutine.
type carried struct {
	cause any
	stack []byte
}

func (c carried) String() string { return fmt.Sprint(c.cause) }

// Carry wraps a panic that has just been recovered, so that another goroutine can raise it again with the first stack.
func Carry(cause any) any { return carry(cause) }

func carry(cause any) carried {
	if c, ok := cause.(carried); ok {
		return c
	}
	return carried{cause, debug.Stack()}
}

func catch(work func(), note func(cause any)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			note(cause)
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	work()
	return nil
}

func report(recovered any) {
	c := carry(recovered)
	cause, stack := c.cause, c.stack
	if _, planted := cause.(Planted); planted {
		return
	}
	if inOwnTests() {
		fail(fmt.Sprintf("recovered from a panic: %v\n\n%s", cause, stack))
	}
	slog.Error("recovered from a panic; please report it", "cause", cause, "stack", string(stack))
}

// fail panics on another goroutine, where no outer Catch can recover.
func fail(message string) {
	go func() { panic(message) }()
	select {}
}

// inOwnTests is false in the tests of other modules, for which recovering is part of the API.
var inOwnTests = sync.OnceValue(func() bool {
	build, ok := debug.ReadBuildInfo()
	return testing.Testing() && ok && build.Main.Path == "github.com/crd-ls/crd-ls"
})
