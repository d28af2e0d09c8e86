package lsptest

import (
	"io"
	"os/exec"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// clock gives versions that never repeat, even for a file that is opened again.
var clock atomic.Int32

func (e *Editor) nextVersion(path string) int32 {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.versions[path] = clock.Add(1)
	return e.versions[path]
}

// Document names a file in a request.
func Document(path string) map[string]any {
	return map[string]any{"textDocument": map[string]any{"uri": uri.File(path)}}
}

// At names a place in a request.
func At(path string, position protocol.Position) map[string]any {
	params := Document(path)
	params["position"] = position
	return params
}

// Open opens a buffer, and returns its version.
func (e *Editor) Open(path, text string) int32 {
	e.t.Helper()
	item := protocol.TextDocumentItem{URI: uri.File(path), LanguageID: "yaml", Version: e.nextVersion(path), Text: text}
	e.Notify("textDocument/didOpen", protocol.DidOpenTextDocumentParams{TextDocument: item})
	return item.Version
}

// SetText replaces a buffer's text, and returns its version.
func (e *Editor) SetText(path, text string) int32 {
	e.t.Helper()
	return e.change(path, map[string]any{"text": text})
}

// Edit replaces a range of a buffer, and returns its version.
func (e *Editor) Edit(path string, at protocol.Range, text string) int32 {
	e.t.Helper()
	return e.change(path, map[string]any{"range": at, "text": text})
}

func (e *Editor) change(path string, change map[string]any) int32 {
	e.t.Helper()
	version := e.nextVersion(path)
	e.Notify("textDocument/didChange", map[string]any{
		"textDocument": map[string]any{"uri": uri.File(path), "version": version}, "contentChanges": []any{change},
	})
	return version
}

// Close closes a buffer.
func (e *Editor) Close(path string) {
	e.t.Helper()
	e.mu.Lock()
	delete(e.versions, path)
	e.mu.Unlock()
	e.Notify("textDocument/didClose", Document(path))
}

// Shutdown ends the server as the protocol asks.
func (e *Editor) Shutdown() {
	e.t.Helper()
	e.Call("shutdown", nil, nil)
	e.Notify("exit", nil)
}

// Start runs a server and returns its standard streams as a connection.
func Start(t T, server *exec.Cmd) io.ReadWriteCloser {
	t.Helper()
	in, err := server.StdinPipe()
	var out io.Reader
	if err == nil {
		out, err = server.StdoutPipe()
	}
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("starting %v: %v", server, err)
	}
	return struct {
		io.Reader
		io.WriteCloser
	}{out, in}
}
