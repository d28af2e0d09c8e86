package lsp_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/schematest"
)

var (
	numeric, textual = schematest.Mould("Box", "integer"), schematest.Mould("Box", "string")
	number, word     = schematest.Thing("Box", "1"), schematest.Thing("Box", "big")
)

// foundry is a process that can be only one Kubernetes version.
type foundry struct {
	schematest.System
	once    sync.Once
	version string
	// started is closed once a cluster is asked for.
	started chan struct{}
}

func (*foundry) Vet(schema.Options) error { return nil }

func (f *foundry) Cluster(options schema.Options) (*schema.Cluster, error) {
	f.once.Do(func() {
		f.version = options.KubernetesVersion
		close(f.started)
	})
	if f.version != options.KubernetesVersion {
		return nil, schema.ErrRestart
	}
	return schema.NewCluster(f.version, &f.System), nil
}

type files = map[string]string

// A fixture is a server, a folder, and the client's ends of the two pipes between them.
type fixture struct {
	*lsptest.Editor
	t        *testing.T
	root     string
	system   *foundry
	from, to *os.File
	served   chan error
}

type duplex struct {
	io.Reader
	io.WriteCloser
}

// serve starts a server that has no client yet.
func serve(t *testing.T, content files, options lsp.Options) *fixture {
	t.Parallel()
	f := &fixture{t: t, root: t.TempDir(), system: &foundry{started: make(chan struct{})}, served: make(chan error, 1)}
	for name, text := range content {
		f.write(name, text)
	}
	in, to, err := os.Pipe()
	f.must(err)
	from, out, err := os.Pipe()
	f.must(err)
	f.from, f.to, options.Systems = from, to, f.system
	go func() { f.served <- lsp.Serve(t.Context(), duplex{in, out}, options) }()
	t.Cleanup(func() {
		for _, end := range []*os.File{to, from, in, out} {
			_ = end.Close() // the test may have closed it
		}
	})
	return f
}

func (f *fixture) connect() *fixture {
	f.Editor = lsptest.Connect(f.t, duplex{f.from, f.to})
	return f
}

// open returns a capable editor with a folder open and diagnosed.
func open(t *testing.T, content files) *fixture {
	f := serve(t, content, lsp.Options{}).connect()
	f.Initialize(lsptest.AllCapabilities, f.root)
	f.Settle()
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, filepath.FromSlash(name)) }

func (f *fixture) write(name, text string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.must(os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fixture) save(name, text string) {
	f.t.Helper()
	f.write(name, text)
	f.Notify("textDocument/didSave", lsptest.Document(f.path(name)))
}

func (f *fixture) configure(settings map[string]any) {
	f.SetSettings(settings)
	f.Notify("workspace/didChangeConfiguration", map[string]any{"settings": nil})
}

// list returns the diagnostics that pass a filter, sorted, each as "FILE:LINE CODE".
func (f *fixture) list(s lsptest.State, keep func(protocol.Diagnostic) bool) (listed []string) {
	for path, diagnostics := range s.Diagnostics {
		for _, d := range diagnostics {
			if keep(d) {
				listed = append(listed, f.describe(path, int(d.Range.Start.Line), d.Code))
			}
		}
	}
	slices.Sort(listed)
	return listed
}

func (f *fixture) describe(path string, line int, code any) string {
	return fmt.Sprintf("%s:%d %v", filepath.ToSlash(strings.TrimPrefix(path, f.root+string(filepath.Separator))), line+1, code)
}

func all(protocol.Diagnostic) bool { return true }

// await waits until the editor shows exactly these diagnostics.
func (f *fixture) await(want ...string) {
	f.t.Helper()
	f.Await(fmt.Sprint(want), func(s lsptest.State) bool { return slices.Equal(f.list(s, all), want) })
}

// expect holds that, once all edits are diagnosed, the editor shows exactly these diagnostics.
func (f *fixture) expect(want ...string) {
	f.t.Helper()
	if got := f.list(f.Settle(), all); !slices.Equal(got, want) {
		f.t.Fatalf("the editor shows %q, want %q", got, want)
	}
}

func (f *fixture) awaitMessage(part string) {
	f.t.Helper()
	f.Await("a message with "+part, func(s lsptest.State) bool { return strings.Contains(strings.Join(s.Messages, "\n"), part) })
}

type definedKind struct {
	Error     string `json:"error"`
	Instances []struct {
		Location protocol.Location `json:"location"`
		Failing  bool              `json:"failing"`
	} `json:"instances"`
}

func (f *fixture) kinds() []definedKind {
	var result struct {
		Kinds []definedKind `json:"kinds"`
	}
	f.Call("crd-ls/kinds", struct{}{}, &result)
	return result.Kinds
}

func between(line, start, end uint32) protocol.Range {
	return protocol.Range{Start: protocol.Position{Line: line, Character: start}, End: protocol.Position{Line: line, Character: end}}
}
