package lsp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

var misspelt = strings.Replace(number, "size", "sise", 1)

// openMisspelt returns an editor with some capabilities, in which a.yaml is open and has a fix on its fifth line.
func openMisspelt(t *testing.T, capabilities string) (f *fixture, version int32) {
	f = serve(t, files{"mould.yaml": numeric, "b.yaml": number}, lsp.Options{}).connect()
	f.Initialize(capabilities, f.root)
	version = f.Open(f.path("a.yaml"), misspelt)
	f.expect("a.yaml:5 unknown-field")
	return f, version
}

// answer returns the result of a request as JSON.
func (f *fixture) answer(method string, params any) string {
	f.t.Helper()
	var result protocol.LSPAny
	f.Call(method, params, &result)
	return string(result)
}

func (f *fixture) actions(context string) string {
	f.t.Helper()
	params := lsptest.Document(f.path("a.yaml"))
	params["range"], params["context"] = between(4, 2, 2), protocol.LSPAny(context)
	return f.answer("textDocument/codeAction", params)
}

// wantParts holds that a text has some parts, and not those that start with "!".
func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, want := range parts {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(got, part) == absent {
			t.Errorf("%q does not hold for %s", want, got)
		}
	}
}

func TestTheServerAnnouncesOnlyWhatTheClientTakes(t *testing.T) {
	for name, test := range map[string]struct {
		capabilities string
		want         []string
	}{
		"none":     {`{}`, []string{`"renameProvider":true`, `"codeActionProvider":true`, "!crd-ls.fix"}},
		"commands": {`{"workspace": {"applyEdit": true}}`, []string{"crd-ls.fix"}},
		"all":      {lsptest.AllCapabilities, []string{`"prepareProvider":true`, `"codeActionKinds":["quickfix"]`, "!crd-ls.fix"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, nil, lsp.Options{}).connect()
			wantParts(t, f.answer("initialize", map[string]any{"capabilities": protocol.LSPAny(test.capabilities)}), test.want...)
		})
	}
}

func TestAnswersHaveOnlyWhatTheClientTakes(t *testing.T) {
	const literals = `{"textDocument": {
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
		"hover": {"contentFormat": ["plaintext", "markdown"]}
	}}`
	for name, test := range map[string]struct {
		capabilities string
		want         []string
	}{
		"none":     {`{}`, []string{`"command":"crd-ls.fix"`, `"changes"`, "!quickfix", "!relatedInformation", `"plaintext"`, "!selectionRange", `!"kind":19`}},
		"literals": {literals, []string{`"quickfix"`, `"changes"`, "!documentChanges", "!isPreferred", `"plaintext"`}},
		"released": {lsptest.Capabilities, []string{`"quickfix"`, `"changes"`, "!documentChanges", "relatedInformation"}},
		"all":      {lsptest.AllCapabilities, []string{"documentChanges", `"isPreferred":true`, "relatedInformation", `"markdown"`, "selectionRange", `"kind":19`}},
	} {
		t.Run(name, func(t *testing.T) {
			f, _ := openMisspelt(t, test.capabilities)
			published, err := protocol.Marshal(f.Settle().Diagnostics[f.path("a.yaml")])
			f.must(err)
			hover := f.answer("textDocument/hover", lsptest.At(f.path("a.yaml"), protocol.Position{Line: 3}))
			outline := f.answer("textDocument/documentSymbol", lsptest.Document(f.path("a.yaml")))
			wantParts(t, string(published)+f.actions(`{}`)+hover+outline, test.want...)
		})
	}
}

func TestAClientWithoutLiteralsGetsFixesAsCommands(t *testing.T) {
	f, _ := openMisspelt(t, `{"workspace": {"applyEdit": true}}`)
	var commands []protocol.Command
	f.must(protocol.Unmarshal([]byte(f.actions(`{}`)), &commands))
	if len(commands) != 1 {
		t.Fatalf("got %v, want one command", commands)
	}
	run := protocol.ExecuteCommandParams{Command: commands[0].Command, Arguments: commands[0].Arguments}
	f.Call("workspace/executeCommand", run, nil)
	applied, err := protocol.Marshal(f.Settle().Edits)
	f.must(err)
	wantParts(t, string(applied), "a.yaml", `"newText":"size"`)

	f.SetText(f.path("a.yaml"), misspelt+"# more\n")
	wantParts(t, fmt.Sprint(f.Try(t.Context(), "workspace/executeCommand", run, nil)), "has changed")
}

func TestAForeignDiagnosticFailsNoRequest(t *testing.T) {
	f, _ := openMisspelt(t, lsptest.AllCapabilities)
	const place = `"range": {"start": {"line": 4, "character": 2}, "end": {"line": 4, "character": 6}}`
	const ours = `{` + place + `, "code": "unknown-field", "message": "ours"}`
	for _, foreign := range []string{
		`null`,
		`{"range": null, "message": null}`,
		`{` + place + `, "message": "theirs", "code": null, "severity": null, "source": null, "tags": null, "relatedInformation": null, "data": null}`,
		`{` + place + `, "message": "theirs", "code": 1.5, "codeDescription": {"href": null}, "relatedInformation": [null]}`,
	} {
		wantParts(t, f.actions(`{"only": null, "diagnostics": [`+foreign+`, `+ours+`]}`), "Change to", "ours", "!theirs")
	}
	wantParts(t, f.actions(`[]`), "Change to")
	wantParts(t, f.actions(`{"only": ["refactor"]}`), "!Change to")
}

func TestEditsCarryTheVersionsOfOpenFiles(t *testing.T) {
	f, first := openMisspelt(t, lsptest.AllCapabilities)
	wantParts(t, f.actions(`{}`), fmt.Sprintf(`a.yaml","version":%d}`, first))

	second := f.SetText(f.path("a.yaml"), number)
	params := lsptest.At(f.path("a.yaml"), protocol.Position{Line: 4, Character: 3})
	params["newName"] = "count"
	wantParts(t, f.answer("textDocument/rename", params), fmt.Sprintf(`a.yaml","version":%d}`, second), `b.yaml","version":null}`)
}

func TestACompletionGivesItsTypeOnce(t *testing.T) {
	f, _ := openMisspelt(t, lsptest.AllCapabilities)
	f.SetText(f.path("a.yaml"), strings.Replace(number, "size: 1", "si", 1))
	var list struct{ Items []json.RawMessage }
	f.must(json.Unmarshal([]byte(f.answer("textDocument/completion", lsptest.At(f.path("a.yaml"), protocol.Position{Line: 4, Character: 4}))), &list))
	if len(list.Items) != 1 || strings.Count(string(list.Items[0]), "integer") != 1 {
		t.Errorf("got %s, want one item that says integer once", list.Items)
	}
}

func TestOnlyAClientThatHasTheCommandIsToldToSuggestAgain(t *testing.T) {
	for capabilities, want := range map[string]string{`{}`: "!crd-ls.suggest", `{"experimental": {"crdLsSuggest": true}}`: "crd-ls.suggest"} {
		t.Run(want, func(t *testing.T) {
			f, _ := openMisspelt(t, capabilities)
			f.SetText(f.path("a.yaml"), strings.Replace(number, "size: 1", "si", 1))
			at := lsptest.At(f.path("a.yaml"), protocol.Position{Line: 4, Character: 4})
			wantParts(t, f.answer("textDocument/completion", at), `"size: "`, want)
		})
	}
}
