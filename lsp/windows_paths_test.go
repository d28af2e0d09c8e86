package lsp

import (
	"path/filepath"
	"testing"

	"go.lsp.dev/protocol"
)

// Editors on Windows spell one file in different ways. Were they different
// paths, an open buffer and its file on disk would both define their kinds.
func TestSpellingsOfAWindowsFileAreOnePath(t *testing.T) {
	const canonical = "file:///c%3A/My%20Apps/caf%C3%A9%20%231.yaml"
	want := filepath.FromSlash("c:/My Apps/café #1.yaml")
	for name, spelling := range map[string]string{
		"VS Code":         canonical,
		"Neovim":          "file:///C:/My%20Apps/caf%c3%a9%20%231.yaml",
		"escaped capital": "file:///C%3a/My%20Apps/café%20%231.yaml",
		"dot segments":    "file:///c:/My%20Apps/old/../caf%C3%A9%20%231.yaml",
	} {
		var document protocol.TextDocumentIdentifier
		if err := protocol.Unmarshal([]byte(`{"uri":"`+spelling+`"}`), &document); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		path := pathOf(document.URI)
		if path != want {
			t.Errorf("%s: the path is %q, want %q", name, path, want)
		}
		if got := uriOf(path); got != canonical {
			t.Errorf("%s: the URI is %q, want %q", name, got, canonical)
		}
	}
}

func TestWindowsShareIsTheURIsHost(t *testing.T) {
	if got, want := uriOf(filepath.FromSlash("//files/team/web.yaml")), "file://files/team/web.yaml"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
