package files

import (
	"context"
	"syscall"
	"testing"
	"testing/synctest"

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
