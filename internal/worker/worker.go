// Package worker runs linked code that cannot be stopped, and that may exhaust the
// memory or the stack, in a child process that can be killed. The child is this
// same program, started when first needed and ended when it has been idle for a while.
//
// Invariants:
//   - A job gets all that it needs as its input, and reads no file.
//   - Whatever a job does costs only its own result.
package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/crd-ls/crd-ls/internal/bug"
)

var (
	// ErrTooSlow is the error of a job that ran past its time limit.
	ErrTooSlow = errors.New("it takes too long")
	// ErrTooLarge is the error of a job that exhausted its memory or its stack.
	ErrTooLarge = fmt.Errorf("it needs more than %d MiB of memory", maxMemory>>20)
)

// A Job is a function whose input and output encoding/gob can encode.
type Job[In, Out any] struct {
	name string
	work func(In) Out
}

// jobs read an input, and return the work on it. The map is only written while packages are initialised.
var jobs = map[string]func(*gob.Decoder) (work func() any, err error){}

// Define declares a job, in a package variable.
func Define[In, Out any](name string, work func(In) Out) Job[In, Out] {
	job := Job[In, Out]{name, work}
	jobs[name] = func(decoder *gob.Decoder) (func() any, error) {
		var in In
		err := decoder.Decode(&in)
		return func() any { return job.do(in) }, err
	}
	return job
}

// A reply is what a job gave.
type reply[Out any] struct {
	Out   Out
	Panic string
}

func (j Job[In, Out]) do(in In) (r reply[Out]) {
	if err := bug.Catch(func() { r.Out = j.work(in) }); err != nil {
		r.Panic = err.Error()
	}
	return r
}

var enabled atomic.Bool

// Enabled reports whether this program calls [Main], and so can be its own worker.
func Enabled() bool { return enabled.Load() }

// Run does the job, within a time limit and until ctx ends. In a program that does
// not call [Main] it runs in this process, where it is only abandoned, not stopped.
func (j Job[In, Out]) Run(ctx context.Context, in In, limit time.Duration) (out Out, err error) {
	if limit <= 0 { // else a quick job would race its timer
		return out, ErrTooSlow
	}
	r := new(reply[Out])
	if enabled.Load() {
		err = call(ctx, limit, j.name, in, r)
	} else {
		done := make(chan error, 1)
		go func() {
			*r = j.do(in)
			done <- nil
		}()
		err = await(ctx, limit, done)
	}
	switch {
	case err != nil:
		return out, err
	case r.Panic != "":
		return out, errors.New(r.Panic)
	}
	return r.Out, nil
}

func await(ctx context.Context, limit time.Duration, done <-chan error) error {
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(limit):
		return ErrTooSlow
	}
}
