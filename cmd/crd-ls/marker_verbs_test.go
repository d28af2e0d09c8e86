package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
	"github.com/crd-ls/crd-ls/workspace/text"
)

var markerVerbs = map[string]func(*testing.T, *markerTest, marker){
	"error": diagnosticMarker, "warning": diagnosticMarker, "info": diagnosticMarker,
	"complete": completeMarker, "first": firstMarker, "nothing": nothingMarker, "accept": acceptMarker,
	"hover": hoverMarker, "def": definitionMarker, "refs": referencesMarker, "loc": func(*testing.T, *markerTest, marker) {},
	"fix": fixMarker, "fixes": fixesMarker,
	"rename": renameMarker, "refuse": refuseMarker, "lens": lensMarker, "symbol": symbolMarker,
}

func diagnosticMarker(t *testing.T, test *markerTest, m marker) {
	at := m.rangeOf(t, m.args[0])
	i := slices.IndexFunc(test.unexpected[m.path], func(d protocol.Diagnostic) bool {
		return d.Range == at && severityNames[d.Severity] == m.verb && d.Code == protocol.String(m.args[1]) &&
			strings.Contains(fmt.Sprint(d.Message), strings.Join(m.args[2:], " "))
	})
	if i < 0 {
		t.Errorf("%v: not reported", m)
		return
	}
	test.unexpected[m.path] = slices.Delete(slices.Clone(test.unexpected[m.path]), i, i+1)
}

func completionsAt(t *testing.T, test *markerTest, m marker) (items []protocol.CompletionItem, labels []string) {
	var list protocol.CompletionList
	test.editor.Call("textDocument/completion", lsptest.At(m.path, m.rangeOf(t, m.args[0]).End), &list)
	for _, item := range list.Items {
		labels = append(labels, item.Label)
	}
	return list.Items, labels
}

func completeMarker(t *testing.T, test *markerTest, m marker) {
	_, labels := completionsAt(t, test, m)
	for _, want := range m.args[1:] {
		if label, absent := strings.CutPrefix(want, "!"); slices.Contains(labels, label) == absent {
			t.Errorf("%v: %q does not hold for %q", m, want, labels)
		}
	}
}

func firstMarker(t *testing.T, test *markerTest, m marker) {
	if _, labels := completionsAt(t, test, m); !slices.Equal(labels[:min(len(labels), len(m.args)-1)], m.args[1:]) {
		t.Errorf("%v: got %q", m, labels)
	}
}

func nothingMarker(t *testing.T, test *markerTest, m marker) {
	if _, labels := completionsAt(t, test, m); labels != nil {
		t.Errorf("%v: got %q", m, labels)
	}
}

func acceptMarker(t *testing.T, test *markerTest, m marker) {
	items, labels := completionsAt(t, test, m)
	i := slices.Index(labels, m.args[1])
	if i < 0 {
		t.Errorf("%v: got %q", m, labels)
		return
	}
	wantInside(t, m, accepted(test.files[m.path], items[i]), m.args[2])
}

func wantInside(t *testing.T, m marker, got, want string) {
	t.Helper()
	if !strings.Contains(strings.ReplaceAll(got, "\r\n", "\n"), want) {
		t.Errorf("%v: got\n%s", m, got)
	}
}

var snippetSyntax = regexp.MustCompile(`\\([$}\\])|\$\d+|\$\{\d+:((?:[^}\\]|\\.)*)\}|\$\{\d+\|((?:[^,|\\]|\\.)*)(?:[^|\\]|\\.)*\|\}`)

var snippetEscape = regexp.MustCompile(`\\([$}\\,|])`)

// expanded returns a snippet's text, with each stop as it starts out.
func expanded(snippet string) string {
	return snippetSyntax.ReplaceAllStringFunc(snippet, func(part string) string {
		return snippetEscape.ReplaceAllString(snippetSyntax.ReplaceAllString(part, "$1$2$3"), "$1")
	})
}

// accepted applies a completion as editors do: a snippet's later lines get the indentation of the first.
func accepted(content string, item protocol.CompletionItem) string {
	edit := *item.TextEdit.(*protocol.TextEdit)
	if item.InsertTextFormat == protocol.InsertTextFormatSnippet {
		line := text.NewMapper(content).Line(int(edit.Range.Start.Line))
		indent := line[:min(len(line)-len(strings.TrimLeft(line, " ")), int(edit.Range.Start.Character))]
		edit.NewText = strings.ReplaceAll(expanded(edit.NewText), "\n", "\n"+indent)
	}
	return edited(content, append(item.AdditionalTextEdits, edit))
}

func edited(content string, edits []protocol.TextEdit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int {
		first, _ := spanIn(content, a.Range)
		second, _ := spanIn(content, b.Range)
		return first - second
	})
	for _, edit := range slices.Backward(edits) {
		start, end := spanIn(content, edit.Range)
		content = content[:start] + edit.NewText + content[end:]
	}
	return content
}

func (m marker) request(t *testing.T) map[string]any {
	return lsptest.At(m.path, m.rangeOf(t, m.args[0]).Start)
}

func hoverMarker(t *testing.T, test *markerTest, m marker) {
	var hover struct {
		Contents protocol.MarkupContent `json:"contents"`
	}
	test.editor.Call("textDocument/hover", m.request(t), &hover)
	for _, want := range m.args[1:] {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(hover.Contents.Value, part) == absent {
			t.Errorf("%v: %q does not hold for %q", m, want, hover.Contents.Value)
		}
	}
}

// wantLocations compares with the loc markers of the given names. An empty location only has to be on the line.
func wantLocations(t *testing.T, test *markerTest, m marker, got []protocol.Location) {
	var want []protocol.Location
	for _, loc := range test.markers {
		if loc.verb == "loc" && slices.Contains(m.args[1:], loc.args[0]) {
			want = append(want, protocol.Location{URI: uri.File(loc.path), Range: loc.rangeOf(t, loc.args[1])})
		}
	}
	if len(got) != len(want) || slices.ContainsFunc(want, func(w protocol.Location) bool {
		return !slices.ContainsFunc(got, func(g protocol.Location) bool {
			return g == w || g.URI == w.URI && g.Range.Start == g.Range.End && g.Range.Start.Line == w.Range.Start.Line
		})
	}) {
		t.Errorf("%v: got %v, want %v", m, got, want)
	}
}

func definitionMarker(t *testing.T, test *markerTest, m marker) {
	var got []protocol.Location
	test.editor.Call("textDocument/definition", m.request(t), &got)
	wantLocations(t, test, m, got)
}

func referencesMarker(t *testing.T, test *markerTest, m marker) {
	var got []protocol.Location
	params := m.request(t)
	params["context"] = protocol.ReferenceContext{}
	test.editor.Call("textDocument/references", params, &got)
	wantLocations(t, test, m, got)
}

func editsOf(edit protocol.WorkspaceEdit) map[uri.URI][]protocol.TextEdit {
	edits := map[uri.URI][]protocol.TextEdit{}
	for _, change := range edit.DocumentChanges {
		inFile := change.(*protocol.TextDocumentEdit)
		for _, e := range inFile.Edits {
			edits[inFile.TextDocument.URI] = append(edits[inFile.TextDocument.URI], *e.(*protocol.TextEdit))
		}
	}
	return edits
}

func actionsAt(t *testing.T, test *markerTest, m marker) (actions []protocol.CodeAction) {
	params := lsptest.Document(m.path)
	params["range"], params["context"] = m.rangeOf(t, m.args[0]), protocol.CodeActionContext{}
	test.editor.Call("textDocument/codeAction", params, &actions)
	return actions
}

// fixesMarker wants exactly these titles on the line. That of a preferred fix ends in "!".
func fixesMarker(t *testing.T, test *markerTest, m marker) {
	var titles []string
	for _, action := range actionsAt(t, test, m) {
		if action.IsPreferred != nil {
			action.Title += "!"
		}
		titles = append(titles, action.Title)
	}
	if !slices.Equal(titles, m.args[1:]) {
		t.Errorf("%v: got %q", m, titles)
	}
}

func fixMarker(t *testing.T, test *markerTest, m marker) {
	actions := actionsAt(t, test, m)
	i := slices.IndexFunc(actions, func(a protocol.CodeAction) bool { return strings.Contains(a.Title, m.args[1]) })
	switch {
	case i < 0:
		t.Errorf("%v: got %+v", m, actions)
	case actions[i].Edit == nil:
		wantInside(t, m, fmt.Sprintf("%s %s", actions[i].Command.Command, actions[i].Command.Arguments), m.args[2])
	default:
		wantInside(t, m, edited(test.files[m.path], editsOf(*actions[i].Edit)[uri.File(m.path)]), m.args[2])
	}
}

func tryRename(t *testing.T, test *markerTest, m marker) (edit protocol.WorkspaceEdit, err error) {
	params := m.request(t)
	if err := test.editor.Try(t.Context(), "textDocument/prepareRename", params, new(protocol.LSPAny)); err != nil {
		return edit, err
	}
	params["newName"] = m.args[1]
	return edit, test.editor.Try(t.Context(), "textDocument/rename", params, &edit)
}

// renameMarker compares the lines that change with the member "@" + the new name.
func renameMarker(t *testing.T, test *markerTest, m marker) {
	edit, err := tryRename(t, test, m)
	if err != nil {
		t.Errorf("%v: %v", m, err)
		return
	}
	var changed []string
	for address, edits := range editsOf(edit) {
		before := strings.Split(test.files[address.FsPath()], "\n")
		for i, line := range strings.Split(edited(test.files[address.FsPath()], edits), "\n") {
			if line != before[i] {
				changed = append(changed, filepath.Base(address.FsPath())+": "+strings.TrimSpace(line))
			}
		}
	}
	want := strings.Split(strings.TrimSpace(test.golden["@"+m.args[1]]), "\n")
	slices.Sort(changed)
	slices.Sort(want)
	if diff := cmp.Diff(want, changed); diff != "" {
		t.Errorf("%v (-want +got):\n%s", m, diff)
	}
}

// refuseMarker without a new name wants the refusal before the editor asks for one.
func refuseMarker(t *testing.T, test *markerTest, m marker) {
	if len(m.args) == 2 {
		wantInside(t, m, fmt.Sprint(test.editor.Try(t.Context(), "textDocument/prepareRename", m.request(t), new(protocol.LSPAny))), m.args[1])
		return
	}
	_, err := tryRename(t, test, m)
	wantInside(t, m, fmt.Sprint(err), m.args[2])
}

func lensMarker(t *testing.T, test *markerTest, m marker) {
	var lenses []protocol.CodeLens
	test.editor.Call("textDocument/codeLens", lsptest.Document(m.path), &lenses)
	var titles []string
	for _, lens := range lenses {
		if int(lens.Range.Start.Line) == m.line {
			titles = append(titles, lens.Command.Title)
		}
	}
	if !slices.Equal(titles, m.args) {
		t.Errorf("%v: got %q", m, titles)
	}
}

// symbolMarker wants a symbol on the line, in the file's outline or in the workspace.
func symbolMarker(t *testing.T, test *markerTest, m marker) {
	name := m.args[1]
	var found bool
	if m.args[0] == "workspace" {
		var symbols []protocol.SymbolInformation
		test.editor.Call("workspace/symbol", protocol.WorkspaceSymbolParams{Query: name}, &symbols)
		found = slices.ContainsFunc(symbols, func(s protocol.SymbolInformation) bool {
			return s.Name == name && s.Location.URI == uri.File(m.path) && int(s.Location.Range.Start.Line) == m.line
		})
	} else {
		var symbols []protocol.DocumentSymbol
		test.editor.Call("textDocument/documentSymbol", lsptest.Document(m.path), &symbols)
		for i := 0; i < len(symbols); i++ {
			found = found || symbols[i].Name == name && int(symbols[i].SelectionRange.Start.Line) == m.line
			symbols = append(symbols, symbols[i].Children...)
		}
	}
	if !found {
		t.Errorf("%v: not found", m)
	}
}
