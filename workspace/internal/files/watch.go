package files

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/crd-ls/crd-ls/internal/bug"
)

const (
	// settleTime lets a burst of changes, such as a switch of branch, end.
	settleTime = 30 * time.Millisecond
	pollTime   = 2 * time.Second
	// pollRest is how many times as long as a look takes the next one waits, if that is over pollTime.
	pollRest = 100
)

// A Watcher tells when folders change. If the system refuses to watch one, it
// asks for a look every few seconds instead.
type Watcher struct {
	// Matters picks the changes that are worth a look.
	Matters func(path string) bool

	events *fsnotify.Watcher
	// add starts a watch; a test makes it fail as a system at its limit does.
	add func(folder string) error

	giveUp  sync.Once
	polling chan struct{}

	// noticed are the changes that came from outside, and wake says that there are some.
	mu      sync.Mutex
	noticed []string
	wake    chan struct{}
}

// NewWatcher returns a watcher of no folders yet. [Watcher.Run] releases it.
func NewWatcher() *Watcher {
	w := &Watcher{events: new(fsnotify.Watcher), polling: make(chan struct{}), wake: make(chan struct{}, 1)}
	w.add = func(string) error { return errors.ErrUnsupported }
	// On Windows a watch keeps the folders above it from being renamed, and kqueue opens every file.
	if runtime.GOOS == "linux" {
		if events, err := fsnotify.NewBufferedWatcher(256); err == nil {
			w.events, w.add = events, events.Add
		}
	}
	return w
}

// Add watches a folder, without those below it.
func (w *Watcher) Add(folder string) {
	if err := w.add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		w.giveUp.Do(func() { close(w.polling) })
	}
}

// Notice adds changes that the system may not tell of. It never waits.
func (w *Watcher) Notice(paths []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.noticed = append(w.noticed, paths...)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Watcher) takeNoticed() []string {
	w.mu.Lock()
	noticed := w.noticed
	w.noticed = nil
	w.mu.Unlock()
	return slices.DeleteFunc(noticed, func(path string) bool { return !w.Matters(path) })
}

// Run calls changed whenever anything may have changed, with the files known to be touched,
// and whether those are all. It returns when ctx ends.
func (w *Watcher) Run(ctx context.Context, changed func(touched []string, areAll bool)) {
	lost := make(chan struct{}, 1)
	if w.events.Events != nil {
		go w.drainErrors(lost)
		defer func() { _ = w.events.Close() }() // nothing is left to watch
	}
	var touched []string
	var due, poll <-chan time.Time
	var lastLook time.Duration
	areAll := true
	for startPolling := w.polling; ; {
		select {
		case <-ctx.Done():
			return
		case <-startPolling:
			startPolling, poll = nil, time.After(pollTime)
			continue
		case <-due:
			started := time.Now()
			if changed(touched, areAll); startPolling == nil && !areAll {
				look := time.Since(started) // one that had much to read says nothing of the next
				poll, lastLook = time.After(max(pollTime, pollRest*min(look, lastLook))), look
			}
			touched, areAll, due = nil, true, nil
			continue
		case event := <-w.events.Events:
			if event.Has(fsnotify.Rename) {
				w.forget(event.Name)
			}
			if !w.Matters(event.Name) {
				continue
			}
			touched = append(touched, event.Name)
		case <-w.wake:
			noticed := w.takeNoticed()
			if len(noticed) == 0 {
				continue
			}
			touched = append(touched, noticed...)
		case <-lost:
			areAll = false
		case <-poll:
			areAll = false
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
		if Within(moved, folder) {
			// It may be gone already. If it was watched under two names, fsnotify then panics, having forgotten it.
			_ = bug.Expect(func() { _ = w.events.Remove(folder) })
		}
	}
}
