package worker

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// childVariable in the environment makes the program a worker.
	childVariable = "CRD_LS_WORKER"
	// exitTooLarge is the status of a worker that has passed maxMemory.
	exitTooLarge = 3
	// exitTooSlow is that of one whose step is overdue.
	exitTooSlow = 4

	maxStack = 128 << 20
)

// maxMemory is a variable for the sake of tests.
var maxMemory uint64 = 1 << 30

// Main must be the first call of a program that wants its jobs isolated. In a worker it never returns.
func Main() {
	if !IsWorker() {
		firstStamp = programStamp()
		enabled.Store(true)
		return
	}
	out := os.Stdout
	// Linked code prints notices. The runtime and the log have standard error already.
	if void, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout, os.Stderr = void, void
	}
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(int64(maxMemory / 4 * 3)) // so that garbage never counts
	if err := serve(os.Stdin, out); !errors.Is(err, io.EOF) {
		panic(err)
	}
	os.Exit(0)
}

// IsWorker reports whether this process is one.
func IsWorker() bool { return os.Getenv(childVariable) != "" }

// serve reads on while a job runs, so that it ends with its parent whatever the job does.
func serve(in io.Reader, out io.Writer) error {
	decoder, encoder := gob.NewDecoder(bufio.NewReader(in)), gob.NewEncoder(out)
	for {
		var name string
		if err := decoder.Decode(&name); err != nil {
			return err
		}
		work, err := jobs[name](decoder)
		if err != nil {
			return err
		}
		go func() {
			if err := encoder.Encode(withinLimits(work)); err != nil {
				panic(err)
			}
		}()
	}
}

// withinLimits leaves nothing behind that the next job could be blamed for.
func withinLimits(work func() any) any {
	var watcher sync.WaitGroup
	done := make(chan struct{})
	watcher.Go(func() { watchLimits(done) })
	result := work()
	close(done)
	if watcher.Wait(); memoryInUse() > maxMemory/2 {
		runtime.GC()
	}
	return result
}

func memoryInUse() uint64 {
	used := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(used)
	return used[0].Value.Uint64() + used[1].Value.Uint64()
}

func watchLimits(done <-chan struct{}) {
	const interval = 10 * time.Millisecond
	for tick := time.Tick(interval); ; {
		select {
		case <-done:
			return
		case <-tick:
		}
		if memoryInUse() > maxMemory {
			exit(exitTooLarge)
		} else if isStepOverdue() {
			exit(exitTooSlow)
		}
	}
}
