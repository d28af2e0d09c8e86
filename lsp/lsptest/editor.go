// Package lsptest plays an editor on a real connection, for tests and benchmarks.
//
// It never sleeps: every wait is for something that the server says.
package lsptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/lsp"
)

// patience only turns a hang into a failure.
const patience = 2 * time.Minute

// T is the part of testing.T that an editor needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// An Editor is the client side of a connection.
type Editor struct {
	t    T
	conn jsonrpc2.Conn

	mu       sync.Mutex
	state    State
	updated  chan struct{}
	settings any
	answer   any
	versions map[string]int32
}

// State is what the server has said so far.
type State struct {
	// Diagnostics are by path, and so are the Versions that they were for.
	Diagnostics map[string][]protocol.Diagnostic
	Versions    map[string]int32
	// Settled has the versions of the open files that the whole workspace has been diagnosed with.
	Settled map[string]int32
	// Received counts the server's messages by method.
	Received map[string]int
	Messages []string
	// Edits are those that the server has asked to apply.
	Edits []protocol.WorkspaceEdit
	// Questions are those that the server has put to the user, and Cancellable is the token of the last work that the user may stop.
	Questions   []string
	Cancellable string
}

// Capabilities stands for a capable editor. [Editor.Initialize] does not send this text, but [AllCapabilities] without documentChanges.
const Capabilities = `{
	"textDocument": {
		"completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}},
		"hover": {"contentFormat": ["markdown"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}
	},
	"workspace": {"configuration": true, "workspaceFolders": true},
	"window": {"workDoneProgress": true},
	"experimental": {"crdLsRestart": true}
}`

// AllCapabilities are those of an editor that also takes edits with versions.
const AllCapabilities = `{
	"textDocument": {
		"completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}, "completionItemKind": {"valueSet": [20]}},
		"hover": {"contentFormat": ["markdown"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": {"valueSet": [5, 7, 19]}},
		"publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1, 2]}},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}, "isPreferredSupport": true},
		"rename": {"prepareSupport": true}
	},
	"workspace": {"configuration": true, "workspaceFolders": true, "applyEdit": true, "workspaceEdit": {"documentChanges": true}},
	"window": {"workDoneProgress": true},
	"experimental": {"crdLsRestart": true}
}`

// Connect returns an editor that has said nothing yet.
func Connect(t T, connection io.ReadWriteCloser) *Editor {
	e := &Editor{
		t: t, conn: jsonrpc2.NewConn(jsonrpc2.NewStream(connection), jsonrpc2.WithCodec(lsp.Codec{})),
		updated: make(chan struct{}), versions: map[string]int32{},
		state: State{Diagnostics: map[string][]protocol.Diagnostic{}, Versions: map[string]int32{}, Settled: map[string]int32{}, Received: map[string]int{}},
	}
	e.conn.Go(context.Background(), e.handle)
	return e
}

// Initialize opens folders, with capabilities in JSON.
func (e *Editor) Initialize(capabilities string, folders ...string) {
	e.t.Helper()
	if capabilities == Capabilities { // its users count on fixes and related information, and read edits without versions
		capabilities = strings.Replace(AllCapabilities, `"documentChanges": true`, "", 1)
	}
	params := map[string]any{"processId": nil, "rootUri": nil, "capabilities": protocol.LSPAny(capabilities)}
	var opened []protocol.WorkspaceFolder
	for _, folder := range folders {
		opened = append(opened, protocol.WorkspaceFolder{URI: uri.File(folder), Name: folder})
		params["rootUri"], params["workspaceFolders"] = opened[0].URI, opened
	}
	e.Call("initialize", params, new(protocol.LSPAny))
	e.Notify("initialized", struct{}{})
}

func (e *Editor) handle(_ context.Context, message *jsonrpc2.Request) (result any, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer func() {
		close(e.updated)
		e.updated = make(chan struct{})
	}()
	e.state.Received[strings.Clone(message.Method())]++ // the name lies in a buffer that is used again
	var params struct {
		URI       uri.URI
		Version   int32
		Message   string
		Items     []any
		Token     string
		Value     struct{ Cancellable bool }
		Documents []struct {
			URI     uri.URI
			Version int32
		}
	}
	_ = json.Unmarshal(message.Params(), &params) // each method fills its own fields
	switch message.Method() {
	case "textDocument/publishDiagnostics":
		var published protocol.PublishDiagnosticsParams
		err = protocol.Unmarshal(message.Params(), &published)
		e.state.Diagnostics[params.URI.FsPath()], e.state.Versions[params.URI.FsPath()] = published.Diagnostics, params.Version
	case "crd-ls/changed":
		for _, document := range params.Documents {
			e.state.Settled[document.URI.FsPath()] = document.Version
		}
	case "window/showMessage":
		e.state.Messages = append(e.state.Messages, params.Message)
	case "window/showMessageRequest":
		e.state.Questions, result = append(e.state.Questions, params.Message), e.answer
	case "$/progress":
		if params.Value.Cancellable {
			e.state.Cancellable = params.Token
		}
	case "workspace/applyEdit":
		var asked protocol.ApplyWorkspaceEditParams
		err = protocol.Unmarshal(bytes.Clone(message.Params()), &asked)
		e.state.Edits, result = append(e.state.Edits, asked.Edit), protocol.ApplyWorkspaceEditResult{Applied: true}
	case "workspace/configuration":
		result = slices.Repeat([]any{e.settings}, len(params.Items))
	}
	return result, err
}

// Try sends a request and returns its error.
func (e *Editor) Try(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := e.conn.Call(ctx, method, params, result)
	return err
}

// Call sends a request that must succeed.
func (e *Editor) Call(method string, params, result any) {
	e.t.Helper()
	if err := e.Try(context.Background(), method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	if err := e.conn.Notify(context.Background(), method, params); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Await returns the first state that meets a condition.
func (e *Editor) Await(what string, met func(State) bool) State {
	e.t.Helper()
	for deadline := time.After(patience); ; {
		e.mu.Lock()
		s, updated := e.state, e.updated
		if met(s) {
			s.Diagnostics, s.Versions, s.Settled, s.Received = maps.Clone(s.Diagnostics), maps.Clone(s.Versions), maps.Clone(s.Settled), maps.Clone(s.Received)
			e.mu.Unlock()
			return s
		}
		e.mu.Unlock()
		select {
		case <-updated:
		case <-e.conn.Done():
			e.t.Fatalf("the server left while we waited for %s", what)
		case <-deadline:
			e.t.Fatalf("waited in vain for %s; the state is %s", what, e.describe())
		}
	}
}

func (e *Editor) describe() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return fmt.Sprintf("%+v", e.state)
}

// Settle waits until the workspace has been diagnosed with the present text of every open file.
func (e *Editor) Settle() State {
	e.t.Helper()
	return e.Await("the workspace to settle", func(s State) bool {
		for path, version := range e.versions {
			if s.Settled[path] != version {
				return false
			}
		}
		return s.Received["crd-ls/changed"] > 0
	})
}

// SetSettings changes what the editor answers when asked for settings.
func (e *Editor) SetSettings(settings any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.settings = settings
}

// SetAnswer changes which action the user picks when asked.
func (e *Editor) SetAnswer(title string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answer = protocol.MessageActionItem{Title: title}
}
