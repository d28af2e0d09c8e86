package lsp

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A session serves one workspace with one set of settings.
type session struct {
	*workspace.Workspace
	root     workspace.Root
	analyzer *analysis.Analyzer
	// folders are the editor's folders that the workspace has a part in.
	folders []string
	life    context.Context
	stop    context.CancelFunc
	// scanned is closed once the disk has been read, or the session has stopped.
	scanned chan struct{}

	// open diagnoses the open files, and all the whole workspace. They are apart so
	// that a keystroke never waits for a large file elsewhere.
	open, all *loop
	// lastEdited is the path that the user is most likely looking at.
	lastEdited atomic.Pointer[string]
	baseline   atomic.Pointer[parsedBaseline]
}

func (s *server) startSession(w *workspace.Workspace, folders []string) *session {
	ses := &session{
		Workspace: w, root: w.Snapshot().Root(), folders: folders, analyzer: &analysis.Analyzer{Vet: s.Systems.Vet, Uncapped: true},
		scanned: make(chan struct{}), open: newLoop(), all: newLoop(),
	}
	ses.life, ses.stop = context.WithCancel(s.life)
	for _, folder := range folders {
		if workspace.Within(ses.root.Folder, folder) {
			w.Include(folder)
		}
	}
	markScanned := sync.OnceFunc(func() { close(ses.scanned) })
	indexed := s.beginProgress(ses.life, "Indexing")
	go ses.open.run(ses.life, func(ctx context.Context) { bug.Shield(func() { s.diagnoseOpen(ctx, ses, w.Snapshot()) }) })
	go ses.all.run(ses.life, func(ctx context.Context) {
		bug.Shield(func() {
			if s.diagnoseAll(ctx, ses) {
				indexed()
			}
		})
	})
	go bug.Shield(func() {
		defer markScanned()
		w.Watch(ses.life, func() {
			markScanned()
			s.diskChanged(ses)
		})
	})
	return ses
}

// changed outdates all work on earlier snapshots.
func (ses *session) changed() {
	ses.open.wake()
	ses.all.wake()
}

func (s *server) diskChanged(ses *session) {
	ses.changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reconcile() // a settings file, or a marker of a root, may be among the changes
}

// rescan looks at files that the editor says have changed, in case the watcher has not seen them.
func (s *server) rescan(ses *session, paths ...string) {
	go bug.Shield(func() {
		<-ses.scanned
		if ses.Scan(ses.life, paths...) {
			s.diskChanged(ses)
		}
	})
}
