package lsp

import (
	"github.com/crd-ls/crd-ls/internal/baseline"
	"github.com/crd-ls/crd-ls/workspace"
)

// A parsedBaseline saves parsing the same text at each keystroke.
type parsedBaseline struct {
	text  string
	known *baseline.Baseline
	err   error
}

// baseline returns the one that the settings name, or nil. If it cannot be read the user is told, and nothing is hidden.
func (s *server) baseline(ses *session, snapshot *workspace.Snapshot) *baseline.Baseline {
	path := baseline.PathOf(snapshot)
	if path == "" {
		return nil
	}
	parsed := ses.baseline.Load()
	if text, err := snapshot.Text(path); err != nil {
		parsed = &parsedBaseline{err: err}
	} else if parsed == nil || parsed.text != text {
		parsed = &parsedBaseline{text: text}
		parsed.known, parsed.err = baseline.Parse(path, text)
		ses.baseline.Store(parsed)
	}
	if parsed.err != nil && snapshot.Scanned() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.complain("the baseline hides nothing: " + parsed.err.Error())
	}
	return parsed.known
}
