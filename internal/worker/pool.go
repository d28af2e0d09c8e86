package worker

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	maxWorkers = 8
	idleTime   = 30 * time.Second
	// grace lets a cancelled job end by itself, which is cheaper than a new worker for each keystroke.
	grace = 300 * time.Millisecond
)

var errDied = errors.New("its worker process died")

// slots has an element for each worker that is busy.
var slots = make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))

var idle struct {
	sync.Mutex
	processes []*process
}

// A process is a worker, seen from its parent.
type process struct {
	command *exec.Cmd
	encoder *gob.Encoder
	decoder *gob.Decoder
	// log is the start of its standard error.
	log    head
	expiry *time.Timer
}

// call sends a job to a worker and decodes its reply. After an error, reply may still be written to.
func call(ctx context.Context, limit time.Duration, job string, in, reply any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	p, err := take()
	if err != nil {
		<-slots
		return fmt.Errorf("a worker process cannot be started: %w", err)
	}
	done := make(chan error, 1)
	abandoned, abandon := context.WithCancel(context.Background())
	go func() {
		defer func() { <-slots }()
		wasIdle := p.expiry != nil
		err := p.run(abandoned, job, in, reply)
		if wasIdle && errors.Is(err, errDied) { // it may have died while it waited
			if p, err = start(); err == nil {
				err = p.run(abandoned, job, in, reply)
			}
		}
		done <- err
	}()
	err = await(ctx, limit, done)
	if ctx.Err() != nil {
		time.AfterFunc(grace, abandon)
	} else {
		abandon()
	}
	return err
}

// run has the worker do one job, and kills it if ctx ends first.
func (p *process) run(ctx context.Context, job string, in, reply any) error {
	spare := context.AfterFunc(ctx, p.kill)
	err := errors.Join(p.encoder.Encode(job), p.encoder.Encode(in))
	if err == nil {
		err = p.decoder.Decode(reply)
	}
	killed := !spare()
	if err == nil && !killed {
		p.release()
		return nil
	}
	p.end()
	switch {
	case killed:
		return ctx.Err()
	case p.command.ProcessState.ExitCode() == exitTooLarge, p.log.has("stack overflow"), p.log.has("out of memory"):
		return inStep(p.log.kept, ErrTooLarge)
	case p.command.ProcessState.ExitCode() == exitTooSlow:
		return inStep(p.log.kept, ErrTooSlow)
	}
	slog.Error("a worker process died", "job", job, "error", err, "output", string(p.log.kept))
	return fmt.Errorf("%w (%v)", errDied, p.command.ProcessState)
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it may have died already

func (p *process) end() {
	p.kill()
	_ = p.command.Wait() // its state says how it ended
}

// take returns the worker that was busy last, or a new one.
func take() (*process, error) {
	idle.Lock()
	defer idle.Unlock()
	if last := len(idle.processes) - 1; last >= 0 {
		p := idle.processes[last]
		idle.processes = idle.processes[:last]
		p.expiry.Stop()
		return p, nil
	}
	return start()
}

func (p *process) release() {
	idle.Lock()
	defer idle.Unlock()
	idle.processes = append(idle.processes, p)
	p.expiry = time.AfterFunc(idleTime, func() {
		idle.Lock()
		defer idle.Unlock()
		if i := slices.Index(idle.processes, p); i >= 0 {
			idle.processes = slices.Delete(idle.processes, i, i+1)
			p.end()
		}
	})
}

// firstStamp is the [programStamp] from the start of this process.
var firstStamp string

// programStamp changes when the program's file does. Another release may read jobs differently.
func programStamp() string {
	self, _ := os.Executable() // then the next call fails
	info, err := os.Stat(self)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func start() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(self, "worker")} // the argument is for the pacing of its heap, and for people who list processes
	if runtime.GOOS == "linux" {
		p.command.Path, p.command.Err = "/proc/self/exe", nil // the same program even after an upgrade
	} else if programStamp() != firstStamp {
		return nil, errors.New("crd-ls was replaced or removed while it ran; restart it")
	}
	p.command.Env = append(os.Environ(), childVariable+"=1")
	p.command.Stderr = &p.log
	in, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.encoder, p.decoder = gob.NewEncoder(in), gob.NewDecoder(bufio.NewReader(out))
	return p, p.command.Start()
}

// A head keeps the start of what is written to it.
type head struct{ kept []byte }

func (h *head) Write(data []byte) (int, error) {
	const room = 16 << 10
	h.kept = append(h.kept, data[:min(len(data), room-len(h.kept))]...)
	return len(data), nil
}

func (h *head) has(words string) bool { return bytes.Contains(h.kept, []byte(words)) }
