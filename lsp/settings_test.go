package lsp_test

import (
	"testing"

	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

// lateSettings are sent only once the server has started without them.
type lateSettings struct {
	started <-chan struct{}
	json    string
}

func (s lateSettings) MarshalJSON() ([]byte, error) {
	<-s.started
	return []byte(s.json), nil
}

func TestLateSettingsStillCount(t *testing.T) {
	f := serve(t, files{"box.yaml": number}, lsp.Options{}).connect()
	f.SetSettings(lateSettings{f.system.started, `{"unknownKinds": "error"}`})
	f.Initialize(lsptest.Capabilities, f.root)
	f.await("box.yaml:2 unknown-kind")
}
