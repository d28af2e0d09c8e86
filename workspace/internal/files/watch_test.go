package files

import (
	"context"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsnotify/fsnotify"
)

func TestWatcherPollsOnlyOnceTheWatchLimitIsReached(t *testing.T) {
	for refusal, polls := range map[error]bool{nil: false, syscall.ENOENT: false, syscall.EACCES: false, syscall.ENOSPC: true} {
		synctest.Test(t, func(t *testing.T) {
			w := &Watcher{events: new(fsnotify.Watcher), polling: make(chan struct{}), add: func(string) error { return refusal }}
			w.Add("one")
			w.Add("another")
			ctx, cancel := context.WithTimeout(t.Context(), 3*pollTime) // on the test's own clock
			defer cancel()
			looks := 0
			w.Run(ctx, func([]string, bool) { looks++ })
			if (looks > 1) != polls {
				t.Errorf("after the error %v there were %d looks", refusal, looks)
			}
		})
	}
}

func TestOnlySlowLooksInARowSlowThePolling(t *testing.T) {
	for slowLooks, isSlowed := range map[int]bool{1: false, 2: true} {
		synctest.Test(t, func(t *testing.T) {
			w := &Watcher{events: new(fsnotify.Watcher), polling: make(chan struct{}), add: func(string) error { return syscall.ENOSPC }}
			w.Add("one")
			ctx, cancel := context.WithTimeout(t.Context(), 10*pollTime) // on the test's own clock
			defer cancel()
			looks := 0
			w.Run(ctx, func([]string, bool) {
				if looks++; looks <= slowLooks {
					<-time.After(pollTime)
				}
			})
			if (looks == slowLooks) != isSlowed {
				t.Errorf("with %d slow looks there were %d in all", slowLooks, looks)
			}
		})
	}
}
