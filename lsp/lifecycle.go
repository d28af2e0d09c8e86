package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/schema"
)

// initialize reads its parameters loosely: clients written in Lua send [] for
// an empty object, which the protocol's types refuse.
func (s *server) initialize(_ request, raw *protocol.LSPAny) (any, error) {
	var params any
	_ = json.Unmarshal(*raw, &params) // without parameters there are no capabilities
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = running
	s.client = clientOf(params)
	for _, folder := range schema.Get[[]any](params, "workspaceFolders") {
		s.addFolder(schema.Get[string](folder, "uri"))
	}
	if len(s.folders) == 0 {
		s.addFolder(schema.Get[string](params, "rootUri"))
	}
	return protocol.InitializeResult{
		Capabilities: capabilitiesFor(s.client),
		ServerInfo:   protocol.ServerInfo{Name: "crd-ls", Version: protocol.NewOptional(s.Version)},
	}, nil
}

func (s *server) addFolder(address string) {
	if parsed, err := uri.Parse(address); err == nil && address != "" && parsed.IsFile() {
		s.folders = append(s.folders, pathOf(parsed))
	}
}

func capabilitiesFor(client clientInfo) protocol.ServerCapabilities {
	const yes = protocol.Boolean(true)
	offered := protocol.ServerCapabilities{
		PositionEncoding:        protocol.PositionEncodingKindUTF16,
		TextDocumentSync:        &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
		CompletionProvider:      &protocol.CompletionOptions{TriggerCharacters: []string{" ", ".", "{", "/"}},
		HoverProvider:           yes,
		DefinitionProvider:      yes,
		ReferencesProvider:      yes,
		DocumentSymbolProvider:  yes,
		WorkspaceSymbolProvider: yes,
		CodeLensProvider:        &protocol.CodeLensOptions{ResolveProvider: new(false)},
		CodeActionProvider:      yes,
		RenameProvider:          yes,
		ExecuteCommandProvider:  protocol.ExecuteCommandOptions{Commands: []string{importCommand}},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
		},
	}
	if client.actionLiterals {
		offered.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}}
	} else if client.appliesEdits {
		offered.ExecuteCommandProvider.Commands = append(offered.ExecuteCommandProvider.Commands, fixCommand)
	}
	if client.prepares {
		offered.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return offered
}

func (s *server) initialized(*none) {
	s.configure(nil)
	if s.client.watches {
		go s.registerForFileEvents()
	}
}

// registerForFileEvents asks for all files, as a build may read one of any name. The workspaces pick out those that matter.
func (s *server) registerForFileEvents() {
	registration := protocol.Registration{
		ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: anyOf(map[string]any{"watchers": []any{map[string]any{"globPattern": "**/*"}}}),
	}
	if err := s.ask(protocol.MethodClientRegisterCapability, protocol.RegistrationParams{Registrations: []protocol.Registration{registration}}, nil); err != nil {
		s.Log.Warn("the client sends no file events", "error", err)
	}
}

func (s *server) shutdown(request, *none) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = shutDown
	s.end()
	return nil, nil
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	s.mu.Lock()
	for _, removed := range params.Event.Removed {
		s.folders = slices.DeleteFunc(slices.Clone(s.folders), func(folder string) bool { return folder == pathOf(removed.URI) })
	}
	for _, added := range params.Event.Added {
		s.addFolder(string(added.URI))
	}
	s.mu.Unlock()
	s.configure(nil)
}
