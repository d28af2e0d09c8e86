package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A query is a file in the state that a request is about.
type query struct {
	*workspace.Snapshot
	session *session
	file    *workspace.File
	address uri.URI
}

// mapper is made on demand: not every request has a position.
func (q *query) mapper() *text.Mapper {
	content, _ := q.file.Text() // an unreadable file has no places
	return text.NewMapper(content)
}

func (q *query) offset(p protocol.Position) int {
	return q.mapper().Offset(int(p.Line), int(p.Character))
}

// query takes the snapshot for a request and lets later messages in. Only
// while a workspace is first read does it wait, and then take a later one.
// It returns nil for a file that is not served.
func (s *server) query(r request, address uri.URI) *query {
	q := s.lookUp(address)
	r.release()
	if q == nil || !q.Scanned() {
		if _, err := s.allSessions(r); err != nil {
			return nil
		}
		q = s.lookUp(address)
	}
	return q
}

func (s *server) lookUp(address uri.URI) *query {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.documentPath(address)
	var ses *session
	if d := s.documents[path]; d != nil {
		ses = d.session
	} else if path != "" {
		ses = s.sessions[workspace.FindRoot(path, s.folderOf(path))]
	}
	if ses == nil {
		return nil
	}
	q := &query{Snapshot: ses.Snapshot(), session: ses, address: address}
	if q.file = q.File(path); q.file == nil {
		return nil
	}
	return q
}
