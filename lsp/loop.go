package lsp

import (
	"context"
	"sync"
)

// A loop does one job again and again. Waking it cancels the run under way.
type loop struct {
	woken  chan struct{}
	mu     sync.Mutex
	cancel context.CancelFunc
}

func newLoop() *loop { return &loop{woken: make(chan struct{}, 1), cancel: func() {}} }

func (l *loop) wake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancel()
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

func (l *loop) run(life context.Context, job func(context.Context)) {
	for {
		select {
		case <-life.Done():
			return
		case <-l.woken:
		}
		ctx, cancel := context.WithCancel(life)
		l.mu.Lock()
		l.cancel = cancel
		l.mu.Unlock()
		job(ctx)
		cancel()
	}
}
