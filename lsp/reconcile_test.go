package lsp_test

import (
	"os"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

func TestSettingsFileIsLive(t *testing.T) {
	for name, ignored := range map[string]string{"tracked": "", "ignored by git": ".crd-ls.yaml"} {
		t.Run(name, func(t *testing.T) {
			f := open(t, files{"box.yaml": number, ".gitignore": ignored})
			f.expect()
			f.write(".crd-ls.yaml", "unknownKinds: error\n")
			f.await("box.yaml:2 unknown-kind")
			f.must(os.Remove(f.path(".crd-ls.yaml")))
			f.await()
		})
	}
}

func TestEditorSettingsAreLive(t *testing.T) {
	f := open(t, files{"mould.yaml": numeric, "closed.yaml": word})
	f.Open(f.path("open.yaml"), word)
	f.expect("closed.yaml:5 wrong-type", "open.yaml:5 wrong-type")
	f.configure(map[string]any{"diagnosticsScope": "open", "path": "the client's own", "exclude": nil})
	f.await("open.yaml:5 wrong-type")
	f.configure(map[string]any{"diagnosticsScope": "everything"})
	f.await("closed.yaml:5 wrong-type", "open.yaml:5 wrong-type")
	f.awaitMessage("diagnosticsScope must be one of")
}

func TestAnotherVersionRestartsTheServer(t *testing.T) {
	f := open(t, files{"mould.yaml": numeric})
	f.configure(map[string]any{"kubernetesVersion": "1.33"})
	f.Await("a restart", func(s lsptest.State) bool { return s.Received["crd-ls/restart"] > 0 })
	f.Open(f.path("box.yaml"), word)
	f.await("box.yaml:5 wrong-type")
}

func TestClientThatCannotRestartIsTold(t *testing.T) {
	f := serve(t, nil, lsp.Options{}).connect()
	f.Initialize(`{}`, f.root)
	f.Settle()
	f.Notify("workspace/didChangeConfiguration", map[string]any{"settings": map[string]any{"crd-ls": map[string]any{"kubernetesVersion": "1.33"}}})
	f.awaitMessage("restart")
}

func TestFoldersAreWorkspacesOfTheirOwn(t *testing.T) {
	f := serve(t, files{
		"a/mould.yaml": numeric, "a/box.yaml": word, "b/mould.yaml": textual, "b/box.yaml": number, "c/box.yaml": word, "c/.crd-ls.yaml": "unknownKinds: error",
	}, lsp.Options{}).connect()
	f.Initialize(lsptest.Capabilities, f.path("a"), f.path("b"))
	f.await("a/box.yaml:5 wrong-type", "b/box.yaml:5 wrong-type")
	folder := func(name string) []protocol.WorkspaceFolder {
		return []protocol.WorkspaceFolder{{URI: uri.File(f.path(name)), Name: name}}
	}
	f.Notify("workspace/didChangeWorkspaceFolders", map[string]any{"event": map[string]any{"removed": folder("a"), "added": folder("c")}})
	f.await("b/box.yaml:5 wrong-type", "c/box.yaml:2 unknown-kind")
}

func TestLoneFileSeesOnlyTheFilesBesideIt(t *testing.T) {
	f := serve(t, files{"mould.yaml": numeric, "below/box.yaml": word}, lsp.Options{}).connect()
	f.Initialize(lsptest.Capabilities)
	f.Open(f.path("box.yaml"), word)
	f.expect("box.yaml:5 wrong-type")
	f.Close(f.path("box.yaml"))
	f.await()
}

func TestUntitledBuffer(t *testing.T) {
	for name, test := range map[string]struct {
		address uri.URI
		text    string
	}{
		"in a folder":  {"untitled:Untitled-1", word},
		"in none":      {"untitled:Untitled-1", word + "---\n" + numeric},
		"with no path": {"file:///", word},
	} {
		address, text := test.address, test.text
		t.Run(name, func(t *testing.T) {
			f := serve(t, files{"mould.yaml": numeric}, lsp.Options{}).connect()
			if text == word {
				f.Initialize(lsptest.Capabilities, f.root)
			} else {
				f.Initialize(lsptest.Capabilities)
			}
			f.Notify("textDocument/didOpen", protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: address, Text: text}})
			f.await(address.FsPath() + ":5 wrong-type")
			if name == "in none" { // its path would be another now
				added := []any{map[string]any{"uri": uri.File(t.TempDir()), "name": "a"}}
				f.Notify("workspace/didChangeWorkspaceFolders", map[string]any{"event": map[string]any{"added": added, "removed": []any{}}})
			}
			f.Notify("textDocument/didClose", map[string]any{"textDocument": map[string]any{"uri": address}})
			f.await()
		})
	}
}

func TestBaselineIsFollowed(t *testing.T) {
	const known = `{"version": 1, "findings": [{"file": "../box.yaml", "object": "Box.things.example/thing", "field": "spec.size", "code": "wrong-type", "count": 1}]}`
	f := open(t, files{".crd-ls.yaml": "baseline: .ci/known", "mould.yaml": numeric, "box.yaml": word})
	f.awaitMessage("the baseline hides nothing")
	f.await("box.yaml:5 wrong-type")
	f.write(".ci/known", known)
	f.await()
	f.Open(f.path("box.yaml"), word+"---\n"+word)
	f.expect("box.yaml:11 wrong-type", "box.yaml:9 duplicate-object")
	if got := f.kinds()[0].Instances; len(got) != 2 || got[0].Failing || !got[1].Failing {
		t.Errorf("the instances are %+v, want only the second to fail", got)
	}
	f.write(".ci/known", "<<<<<<< HEAD\n"+known)
	f.awaitMessage("is not a baseline")
	f.await("box.yaml:11 wrong-type", "box.yaml:5 wrong-type", "box.yaml:9 duplicate-object")
}

func TestIndexingShowsProgress(t *testing.T) {
	f := open(t, files{"mould.yaml": numeric})
	f.Await("progress to begin and end", func(s lsptest.State) bool {
		return s.Received["window/workDoneProgress/create"] == 1 && s.Received["$/progress"] == 2
	})
}
