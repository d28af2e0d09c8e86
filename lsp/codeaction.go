package lsp

import (
	"encoding/json"
	"errors"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// fixCommand carries a fix to a client that takes only commands as code actions.
const fixCommand = "crd-ls.fix"

// A fixAsCommand is a command that also has its edit, for scripts that declare nothing and read it.
type fixAsCommand struct {
	Title     string                  `json:"title"`
	Command   string                  `json:"command"`
	Arguments []fixParams             `json:"arguments"`
	Edit      *protocol.WorkspaceEdit `json:"edit"`
}

// codeActionParams leaves the context undecoded: it has other servers' diagnostics, in whatever form they sent them.
type codeActionParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Range        protocol.Range                  `json:"range"`
	Context      protocol.LSPAny                 `json:"context"`
}

// context returns whether quick fixes are wanted, and the diagnostics that can be read.
func (p *codeActionParams) context() (wantsFixes bool, diagnostics []protocol.Diagnostic) {
	var loose struct {
		Only        []protocol.CodeActionKind
		Diagnostics []json.RawMessage
	}
	_ = json.Unmarshal(p.Context, &loose) // what does not fit is left empty
	for _, raw := range loose.Diagnostics {
		if d := new(protocol.Diagnostic); protocol.Unmarshal(raw, d) == nil {
			diagnostics = append(diagnostics, *d)
		}
	}
	return len(loose.Only) == 0 || slices.Contains(loose.Only, protocol.CodeActionKindQuickFix) || slices.Contains(loose.Only, ""), diagnostics
}

func (s *server) codeAction(r request, params *codeActionParams) (any, error) {
	actions := []any{}
	q := s.query(r, params.TextDocument.URI)
	wantsFixes, diagnostics := params.context()
	if q == nil || !wantsFixes {
		return actions, nil
	}
	for _, fix := range analysis.Fixes(q.Snapshot, q.file, spanOf(q.mapper(), params.Range)) {
		switch {
		case s.client.actionLiterals:
			actions = append(actions, s.actionOf(q, fix, diagnostics))
		case fix.Import != nil:
			actions = append(actions, importOf(q, fix))
		default:
			argument := fixParams{q.address, q.file.Version, fix.Title, rangeOf(fix.Range)}
			actions = append(actions, fixAsCommand{fix.Title, fixCommand, []fixParams{argument}, s.editOfFix(q, fix)})
		}
	}
	return actions, nil
}

func (s *server) actionOf(q *query, fix analysis.Fix, diagnostics []protocol.Diagnostic) protocol.CodeAction {
	action := protocol.CodeAction{Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix)}
	for _, d := range diagnostics {
		if d.Range == rangeOf(fix.Range) && d.Code == protocol.String(fix.Code) {
			action.Diagnostics = append(action.Diagnostics, d)
		}
	}
	if fix.Import != nil {
		action.Command = importOf(q, fix)
	} else {
		action.Edit = s.editOfFix(q, fix)
	}
	if fix.Preferred && s.client.preferredActions {
		action.IsPreferred = new(true)
	}
	return action
}

func (s *server) editOfFix(q *query, fix analysis.Fix) *protocol.WorkspaceEdit {
	return s.workspaceEdit(q, map[string][]text.Edit{q.file.Path: fix.Edits})
}

func importOf(q *query, fix analysis.Fix) protocol.Command {
	argument := importParams{URI: q.address, Kinds: []string{fix.Import.GroupVersion().String() + "/" + fix.Import.Kind}}
	return protocol.Command{Title: fix.Title, Command: importCommand, Arguments: []protocol.LSPAny{anyOf(argument)}}
}

// fixParams name a fix by its title and the range of its finding.
type fixParams struct {
	URI     uri.URI        `json:"uri"`
	Version int32          `json:"version"`
	Title   string         `json:"title"`
	Range   protocol.Range `json:"range"`
}

// applyFix carries out [fixCommand].
func (s *server) applyFix(r request, arguments []protocol.LSPAny) error {
	var wanted fixParams
	if !s.client.appliesEdits || len(arguments) != 1 || protocol.Unmarshal(arguments[0], &wanted) != nil {
		return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "cannot run the command %q with these arguments", fixCommand)
	}
	if q := s.query(r, wanted.URI); q != nil && q.file.Version == wanted.Version {
		for _, fix := range analysis.Fixes(q.Snapshot, q.file, spanOf(q.mapper(), wanted.Range)) {
			if fix.Title == wanted.Title && rangeOf(fix.Range) == wanted.Range && fix.Import == nil {
				return s.ask(protocol.MethodWorkspaceApplyEdit, protocol.ApplyWorkspaceEditParams{Label: &fix.Title, Edit: *s.editOfFix(q, fix)}, nil)
			}
		}
	}
	return failed(errors.New("the text has changed since this fix was offered"))
}
