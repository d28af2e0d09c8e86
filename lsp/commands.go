package lsp

import (
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func (s *server) executeCommand(r request, params *protocol.ExecuteCommandParams) (any, error) {
	if params.Command == fixCommand {
		return nil, s.applyFix(r, params.Arguments)
	}
	var wanted importParams
	canImport := s.Import != nil || s.Importer != nil
	hasArgument := len(params.Arguments) > 0 && string(params.Arguments[0]) != "[]" // Lua sends [] for an empty object
	if params.Command != importCommand || !canImport || hasArgument && protocol.Unmarshal(params.Arguments[0], &wanted) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot run the command %q with these arguments", params.Command)
	}
	sessions, err := s.sessionsAbout(r, wanted.URI)
	if err != nil {
		return nil, err
	}
	for _, ses := range sessions {
		if wanted.Never {
			s.refuseOffers(ses)
		} else {
			s.runImport(r, ses, wanted.Kinds)
		}
	}
	return nil, nil
}
