package lsp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
	"github.com/crd-ls/crd-ls/schema/schematest"
)

// A wire is a client that can send anything.
type wire struct {
	*fixture
	reader *textproto.Reader
}

func (f *fixture) wire() wire { return wire{f, textproto.NewReader(bufio.NewReader(f.from))} }

func (w wire) send(body string) {
	_, err := fmt.Fprintf(w.to, "Content-Length: %d\r\n\r\n%s", len(body), body)
	w.must(err)
}

// answer returns the error code of the next response, or 0.
func (w wire) answer() int {
	for {
		header, err := w.reader.ReadMIMEHeader()
		w.must(err)
		size, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		w.must(err)
		body, err := io.ReadAll(io.LimitReader(w.reader.R, size))
		w.must(err)
		var message struct {
			Method string
			Error  struct{ Code int }
		}
		if w.must(json.Unmarshal(body, &message)); message.Method == "" {
			return message.Error.Code
		}
	}
}

func note(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q, "params": %s}`, method, params)
}

func call(method, params string) string { return `{"id": 1, ` + note(method, params)[1:] }

func TestNoMessageEndsTheConnection(t *testing.T) {
	w := serve(t, nil, lsp.Options{}).wire()
	const silence = 1
	for _, step := range []struct {
		body string
		want int
	}{
		{call("textDocument/hover", `{}`), -32002},
		{note("textDocument/didOpen", `{}`), silence},
		{call("initialize", `{"capabilities": {"workspace": [], "textDocument": {"hover": []}}, "initializationOptions": []}`), 0},
		{call("initialize", `{}`), -32600},
		{note("initialized", `[]`), silence},
		{call("no/such", `{}`), -32601},
		{note("no/such", `{}`), silence},
		{`{"jsonrpc": "2.0", "id": 1, "meth`, -32700},
		{`[]`, -32700},
		{`{"jsonrpc": "2.0", "id": 99, "result": null}`, silence},
		{call("textDocument/hover", `{"position": "here"}`), -32602},
		{call("textDocument/hover", `null`), 0},
		{note("textDocument/didChange", `{"textDocument": {"uri": "file:///never/opened.yaml", "version": 1}, "contentChanges": [{"text": ""}]}`), silence},
		{note("textDocument/didOpen", `7`), silence},
		{note("$/cancelRequest", `{"id": {}}`), silence},
		{call("crd-ls/kinds", `[]`), 0},
		{call("shutdown", `null`), 0},
		{call("crd-ls/kinds", `{}`), -32600},
		{note("exit", `null`), silence},
	} {
		if w.send(step.body); step.want != silence {
			if got := w.answer(); got != step.want {
				t.Errorf("%s is answered with %d, want %d", step.body, got, step.want)
			}
		}
	}
	w.must(<-w.served)
}

func TestCancelledRequest(t *testing.T) {
	started := make(chan struct{})
	f := serve(t, nil, lsp.Options{Import: func(ctx context.Context, _ string, _ []string) (string, error) {
		close(started)
		<-ctx.Done()
		return "", ctx.Err()
	}})
	w := f.wire()
	w.send(call("initialize", fmt.Sprintf(`{"rootUri": %q}`, uri.File(f.root))))
	w.answer()
	w.send(note("initialized", `{}`))
	w.send(call("workspace/executeCommand", `{"command": "crd-ls.import"}`))
	<-started
	w.send(note("$/cancelRequest", `{"id": 1}`))
	if got := w.answer(); got != -32800 {
		t.Errorf("the answer is %d, want -32800", got)
	}
}

func TestCleanShutdown(t *testing.T) {
	f := open(t, files{"mould.yaml": numeric})
	f.Open(f.path("box.yaml"), word)
	f.Shutdown()
	f.must(<-f.served)
}

func TestServerLeavesWithItsClient(t *testing.T) {
	for name, leave := range map[string]func(wire){
		"exit without shutdown": func(w wire) { w.send(note("exit", `null`)) },
		"input ends":            func(w wire) { w.must(w.to.Close()) },
		"input ends in a message": func(w wire) {
			_, err := io.WriteString(w.to, "Content-Length: 100\r\n\r\n{")
			w.must(errors.Join(err, w.to.Close()))
		},
		"output is closed": func(w wire) {
			w.must(w.from.Close())
			w.send(call("no/such", `{}`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, nil, lsp.Options{}).wire()
			w.send(call("initialize", `{}`))
			w.answer()
			leave(w)
			if err := <-w.served; !errors.Is(err, lsp.ErrNoShutdown) {
				t.Errorf("Serve returned %v", err)
			}
		})
	}
}

func TestEditOutsideTheText(t *testing.T) {
	f := open(t, files{"mould.yaml": numeric})
	box := f.path("box.yaml")
	f.Open(box, number)
	f.Edit(box, between(4, 900, 8), "big")
	f.Edit(box, between(1<<31-1, 5, 7), "  colour: red\n")
	f.expect("box.yaml:5 wrong-type", "box.yaml:6 unknown-field")
}

func TestPanicSpoilsOnlyItsOwnDocument(t *testing.T) {
	for step, code := range map[string]string{"outline": "unknown-kind", "derive": "broken-template", "validate": "internal-error", "fields": "internal-error"} {
		t.Run(step, func(t *testing.T) {
			jar := schematest.Thing("Jar", "${SIZE}") // what a placeholder may stand for is read from the fields
			f := open(t, files{"mould.yaml": numeric + "---\n" + schematest.Mould("Jar", "integer", "panic: "+step), "closed.yaml": jar + "---\n" + word})
			f.Open(f.path("open.yaml"), jar+"---\n"+word)
			diagnostics := f.Settle().Diagnostics
			if got := diagnostics[f.path("open.yaml")]; len(got) != 2 || got[0].Code != protocol.String(code) || len(diagnostics[f.path("closed.yaml")]) != 1 {
				t.Errorf("want %s and a wrong type, got %+v", code, diagnostics)
			}
			_ = f.Try(t.Context(), "textDocument/hover", lsptest.At(f.path("open.yaml"), protocol.Position{Line: 4, Character: 3}), nil) // it may fail, but alone
			f.Call("textDocument/hover", lsptest.At(f.path("open.yaml"), protocol.Position{Line: 10, Character: 3}), nil)
		})
	}
}
