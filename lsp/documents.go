package lsp

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// A document is a buffer that the editor has open.
type document struct {
	path, text string
	version    int32
	// session is nil until the editor's settings are known.
	session *session
}

// moveTo takes the document out of its session and gives it to another, or to none.
func (d *document) moveTo(ses *session) {
	if d.session == ses {
		return
	}
	if d.session != nil {
		d.session.Close(d.path)
		d.session.changed()
	}
	d.session = ses
	d.send()
}

func (d *document) send() {
	if ses := d.session; ses != nil {
		ses.lastEdited.Store(&d.path)
		ses.Edit(d.path, d.text, d.version)
		ses.changed()
	}
}

// isUntitled reports whether an address is that of a buffer with no file yet. Neovim gives one an empty path.
func isUntitled(address uri.URI) bool {
	return address.Scheme() == "untitled" || address.IsFile() && strings.Trim(address.Path(), "/") == ""
}

// documentPath returns the path that a document goes by, or "" for one that is
// not served, such as the old side of a diff. The state is locked.
func (s *server) documentPath(address uri.URI) string {
	if isUntitled(address) { // an open one keeps its path when the folders change
		for path := range s.documents {
			if filepath.Base(path) == url.QueryEscape(string(address)) {
				return path
			}
		}
	}
	switch untitled := isUntitled(address); {
	case untitled && len(s.folders) > 0:
		return filepath.Join(s.folders[0], url.QueryEscape(string(address)))
	case untitled:
		return filepath.Join(os.TempDir(), "crd-ls-untitled", url.QueryEscape(string(address)))
	case address.IsFile():
		return pathOf(address)
	}
	return ""
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.documentPath(params.TextDocument.URI)
	if path == "" {
		return
	}
	if old := s.documents[path]; old != nil {
		old.moveTo(nil)
	}
	s.documents[path] = &document{path: path, text: params.TextDocument.Text, version: params.TextDocument.Version}
	s.reconcile()
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	s.withDocument(params.TextDocument.URI, func(d *document) {
		for _, change := range params.ContentChanges {
			switch change := change.(type) {
			case *protocol.TextDocumentContentChangeWholeDocument:
				d.text = change.Text
			case *protocol.TextDocumentContentChangePartial:
				span := spanOf(text.NewMapper(d.text), change.Range)
				d.text = d.text[:span.Start] + change.Text + d.text[span.End:]
			}
		}
		d.version = params.TextDocument.Version
		d.send()
	})
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	s.withDocument(params.TextDocument.URI, func(d *document) {
		if ses := d.session; ses != nil {
			ses.Save(d.path)
			ses.changed()
			ses.Notice(d.path)
		}
	})
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	s.withDocument(params.TextDocument.URI, func(d *document) {
		d.moveTo(nil)
		delete(s.documents, d.path)
		s.reconcile()
	})
}

func (s *server) withDocument(address uri.URI, change func(*document)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[s.documentPath(address)]; d != nil {
		change(d)
	}
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	var paths []string
	for _, change := range params.Changes {
		paths = append(paths, pathOf(change.URI))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ses := range s.sessions {
		ses.Notice(paths...)
	}
}
