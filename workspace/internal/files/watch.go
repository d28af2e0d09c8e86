package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settleTime lets a burst of changes, such as a switch of branch, end.
	settleTime = 30 * time.Millisecond
	pollTime   = 2 * time.Second
)

// A Watcher tells when folders change. If the system refuses to watch one, it
// asks for a look every few seconds instead.
type Watcher struct {
	events *fsnotify.Watcher
	// add starts a watch; a test makes it fail as a system at its limit does.
	add func(folder string) error

	giveUp  sync.Once
	polling chan struct{}
}

// NewWatcher returns a watcher of no folders yet. [Watcher.Run] releases it.
func NewWatcher() *Watcher {
	w := &Watcher{polling: make(chan struct{})}
	events, err := fsnotify.NewBufferedWatcher(256)
	if err != nil {
		w.events, w.add = &fsnotify.Watcher{}, func(string) error { return err }
		return w
	}
	w.events, w.add = events, events.Add
	return w
}

// Add watches a folder, without those below it.
func (w *Watcher) Add(folder string) {
	if err := w.add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.giveUp.Do(func() { close(w.polling) })
	}
}

// Run calls changed, with the files known to be touched, whenever anything may
// have changed. It returns when ctx ends.
func (w *Watcher) Run(ctx context.Context, changed func(touched []string)) {
	lost := make(chan struct{}, 1)
	if w.events.Events != nil {
		go w.drainErrors(lost)
		defer func() { _ = w.events.Close() }() // nothing is left to watch
	}
	var touched []string
	var due, poll <-chan time.Time
	for startPolling := w.polling; ; {
		select {
		case <-ctx.Done():
			return
		case <-startPolling:
			startPolling, poll = nil, time.Tick(pollTime)
			continue
		case <-due:
			changed(touched)
			touched, due = nil, nil
			continue
		case event := <-w.events.Events:
			if !matters(event) {
				continue
			}
			if event.Has(fsnotify.Rename) {
				w.forget(event.Name)
			}
			touched = append(touched, event.Name)
		case <-lost:
		case <-poll:
		}
		if due == nil {
			due = time.After(settleTime)
		}
	}
}

// drainErrors signals that events may be lost. It runs by itself, as fsnotify
// may hold the lock that [Watcher.Add] needs until its error is taken.
func (w *Watcher) drainErrors(lost chan<- struct{}) {
	for range w.events.Errors {
		select {
		case lost <- struct{}{}:
		default:
		}
	}
}

// forget drops the watches in a folder that has moved, which would go on under their old names.
func (w *Watcher) forget(moved string) {
	for _, folder := range w.events.WatchList() {
		if _, inside := Names(moved, folder); inside {
			_ = w.events.Remove(folder) // it may be gone already
		}
	}
}

func matters(event fsnotify.Event) bool {
	if IsCandidate(event.Name) || filepath.Base(event.Name) == ".gitignore" || event.Has(fsnotify.Remove|fsnotify.Rename) {
		return true
	}
	info, err := os.Lstat(event.Name)
	return event.Has(fsnotify.Create) && err == nil && info.IsDir()
}
