package lsp

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const importCommand = "crd-ls.import"

type importParams struct {
	URI   uri.URI  `json:"uri,omitzero"`
	Kinds []string `json:"kinds,omitzero"`
}

func (s *server) executeCommand(r request, params *protocol.ExecuteCommandParams) (any, error) {
	if params.Command == fixCommand {
		return nil, s.applyFix(r, params.Arguments)
	}
	var wanted importParams
	if params.Command != importCommand || s.Import == nil || len(params.Arguments) > 0 && string(params.Arguments[0]) != "[]" && protocol.Unmarshal(params.Arguments[0], &wanted) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot run the command %q with these arguments", params.Command)
	}
	sessions, err := s.sessionsAbout(r, wanted.URI)
	if err != nil {
		return nil, err
	}
	defer s.beginProgress(r, "Importing schemas")()
	for _, ses := range sessions {
		outcome, err := s.Import(r, ses.root.Folder, wanted.Kinds)
		if s.rescan(ses); err != nil {
			s.show(protocol.MessageTypeError, err.Error())
		} else {
			s.show(protocol.MessageTypeInfo, outcome)
		}
	}
	return nil, nil
}

// sessionsAbout returns the session of a file, or all sessions if that has none.
func (s *server) sessionsAbout(r request, address uri.URI) ([]*session, error) {
	if q := s.query(r, address); q != nil {
		return []*session{q.session}, nil
	}
	return s.allSessions(r)
}
