package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/schema"
)

// clientInfo is what the client said of itself.
type clientInfo struct {
	snippets, markdownHover, markdownCompletion bool
	symbolTree, lensRefresh, progress           bool
	configuration, restarts, watches            bool
	suggests, completionTags                    bool
	// options are settings given with initialize.
	options any
}

// initialize reads its parameters loosely: clients written in Lua send [] for
// an empty object, which the protocol's types refuse.
func (s *server) initialize(_ request, raw *protocol.LSPAny) (any, error) {
	var params any
	_ = json.Unmarshal(*raw, &params) // without parameters there are no capabilities
	can := func(path ...any) bool { return schema.Get[bool](params, append([]any{"capabilities"}, path...)...) }
	markdown := func(path ...any) bool {
		return slices.Contains(schema.Get[[]any](params, append([]any{"capabilities", "textDocument"}, path...)...), "markdown")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.phase = running
	s.client = clientInfo{
		snippets:           can("textDocument", "completion", "completionItem", "snippetSupport"),
		markdownHover:      markdown("hover", "contentFormat"),
		markdownCompletion: markdown("completion", "completionItem", "documentationFormat"),
		symbolTree:         can("textDocument", "documentSymbol", "hierarchicalDocumentSymbolSupport"),
		lensRefresh:        can("workspace", "codeLens", "refreshSupport"),
		progress:           can("window", "workDoneProgress"),
		configuration:      can("workspace", "configuration"),
		watches:            can("workspace", "didChangeWatchedFiles", "dynamicRegistration"),
		restarts:           can("experimental", "crdLsRestart"),
		suggests:           can("experimental", "crdLsSuggest"),
		completionTags:     schema.Get[any](params, "capabilities", "textDocument", "completion", "completionItem", "tagSupport") != nil,
		options:            schema.Get[any](params, "initializationOptions"),
	}
	for _, folder := range schema.Get[[]any](params, "workspaceFolders") {
		s.addFolder(schema.Get[string](folder, "uri"))
	}
	if len(s.folders) == 0 {
		s.addFolder(schema.Get[string](params, "rootUri"))
	}
	return protocol.InitializeResult{
		Capabilities: capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "crd-ls", Version: protocol.NewOptional(s.Version)},
	}, nil
}

func (s *server) addFolder(address string) {
	if parsed, err := uri.Parse(address); err == nil && address != "" && parsed.IsFile() {
		s.folders = append(s.folders, pathOf(parsed))
	}
}

func capabilities() protocol.ServerCapabilities {
	const yes = protocol.Boolean(true)
	return protocol.ServerCapabilities{
		PositionEncoding:        protocol.PositionEncodingKindUTF16,
		TextDocumentSync:        &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
		CompletionProvider:      &protocol.CompletionOptions{TriggerCharacters: []string{" ", ".", "{"}},
		HoverProvider:           yes,
		DefinitionProvider:      yes,
		ReferencesProvider:      yes,
		DocumentSymbolProvider:  yes,
		WorkspaceSymbolProvider: yes,
		CodeLensProvider:        &protocol.CodeLensOptions{ResolveProvider: new(false)},
		CodeActionProvider:      &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		RenameProvider:          &protocol.RenameOptions{PrepareProvider: new(true)},
		ExecuteCommandProvider:  protocol.ExecuteCommandOptions{Commands: []string{importCommand}},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
		},
	}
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
