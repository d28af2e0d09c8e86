package worker

import (
	"bytes"
	"fmt"
	"os"
	"sync/atomic"
	"time"
)

// A step is a part of a job, such as one policy, so that the caller learns which part passed a limit.
type step struct {
	number   int
	deadline time.Time
}

var currentStep atomic.Pointer[step]

// Step runs a part of a job. A worker ends if that takes longer than a limit.
func Step(number int, limit time.Duration, run func()) {
	currentStep.Store(&step{number, time.Now().Add(limit)})
	defer currentStep.Store(nil)
	if run(); IsWorker() && memoryInUse() > maxMemory { // the watcher cannot run during one large copy
		exit(exitTooLarge)
	}
}

// A StepError is [ErrTooSlow] or [ErrTooLarge] in a [Step].
type StepError struct {
	Step int
	Err  error
}

func (e *StepError) Error() string { return e.Err.Error() }
func (e *StepError) Unwrap() error { return e.Err }

const stepPrefix = "stopped in step "

// standardError is kept from before a worker takes it from linked code.
var standardError = os.Stderr

func isStepOverdue() bool {
	s := currentStep.Load()
	return s != nil && time.Now().After(s.deadline)
}

// exit ends a worker, and tells its parent of the step that it was in.
func exit(status int) {
	if s := currentStep.Load(); s != nil {
		_, _ = fmt.Fprint(standardError, stepPrefix, s.number, "\n") // without it the whole job is blamed
	}
	os.Exit(status)
}

// inStep adds to an error the step that a worker's log names.
func inStep(log []byte, err error) error {
	stopped := &StepError{Err: err}
	_, rest, _ := bytes.Cut(log, []byte(stepPrefix))
	if _, unread := fmt.Sscan(string(rest), &stopped.Step); unread != nil {
		return err
	}
	return stopped
}
