package lsp

import (
	"context"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/workspace/config"
)

const importCommand = "crd-ls.import"

type importParams struct {
	URI   uri.URI  `json:"uri,omitzero"`
	Kinds []string `json:"kinds,omitzero"`
	// Never stops the offers, and fetches nothing.
	Never bool `json:"never,omitzero"`
}

// An Importer fetches what workspaces lack. It is asked only when the user says so.
type Importer interface {
	// Import says in one line what it did.
	Import(context.Context, ImportJob) (string, error)
	// Catalog returns the URL of the one that is asked unless the settings name another.
	Catalog() string
	// Refuse notes for good that the user wants no offers for the workspace at root, and IsRefused tells.
	Refuse(root string) error
	IsRefused(root string) bool
}

// An ImportJob is one request to an [Importer].
type ImportJob struct {
	Root string
	// Kinds are GROUP/VERSION/KIND. Without any, all that is missing is meant.
	Kinds    []string
	Settings config.Settings
	// Buffers are the texts of the open files, by path.
	Buffers  map[string]string
	Progress func(status string)
}

// runImport fetches some kinds, or all that is missing, and tells the user how that went.
func (s *server) runImport(ctx context.Context, ses *session, kinds []string) {
	if kinds == nil {
		s.offered.Store(ses.root, true)
	}
	work, report, end := s.beginCancellable(ctx, "Fetching")
	defer end()
	var outcome string
	var err error
	if s.Importer == nil {
		outcome, err = s.Import(work, ses.root.Folder, kinds)
	} else {
		snapshot := ses.Snapshot()
		job := ImportJob{Root: ses.root.Folder, Kinds: kinds, Settings: snapshot.Settings(), Buffers: map[string]string{}, Progress: report}
		for _, f := range snapshot.OpenFiles() {
			job.Buffers[f.Path], _ = f.Text() // one that is too large names nothing
		}
		outcome, err = s.Importer.Import(work, job)
	}
	switch s.rescan(ses, filepath.Join(ses.root.Folder, filepath.FromSlash(pin.LockFile))); {
	case work.Err() != nil:
		s.show(protocol.MessageTypeInfo, "The import was cancelled; what it had fetched is kept.")
	case err != nil:
		s.show(protocol.MessageTypeError, err.Error())
	default:
		s.show(protocol.MessageTypeInfo, outcome)
	}
}

// sessionsAbout returns the session of a file, or all sessions if that has none.
func (s *server) sessionsAbout(r request, address uri.URI) ([]*session, error) {
	if q := s.query(r, address); q != nil {
		return []*session{q.session}, nil
	}
	return s.allSessions(r)
}
