package lsp_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/schematest"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// A storm is a hasty user, with other programs at work in the same folder.
type storm struct {
	*fixture
	*rand.Rand
	buffers  files
	requests sync.WaitGroup
}

func (s *storm) pick(from ...string) string { return from[s.IntN(len(from))] }

func (s *storm) text() string {
	var documents []string
	for range 1 + s.IntN(3) {
		kind := s.pick("Box", "Jar", "Tin")
		document := schematest.Thing(kind, s.pick("1", "big"))
		if s.IntN(3) == 0 {
			document = schematest.Mould(kind, s.pick("string", "integer", "int"), s.pick("", "", "uses: [Box]", "uses: [Jar]"))
		}
		if s.IntN(6) == 0 {
			document = document[:s.IntN(len(document))] + s.pick("\n", "[\n")
		}
		documents = append(documents, document)
	}
	// A large file is not kept in memory.
	return strings.Join(documents, "---\n") + strings.Repeat(" ", 17_000*(s.IntN(12)/11)) + "\n"
}

// kustomization uses the storm's files, which may be broken or absent.
func (s *storm) kustomization() string {
	return "resources: [" + s.pick("x.yaml", "y.yaml", "b", "../c", "x.yaml, a") + "]\n" + s.pick(
		"", "patches: [{path: z.yaml}]\n", "namePrefix: [\n",
		"patches: [{target: {kind: Box}, patch: '[{op: add, path: /spec/size, value: true}]'}]\n")
}

func (s *storm) step() {
	name, text := s.pick("", "a/", "a/b/", "c/")+s.pick("x", "y", "z")+".yaml", s.text
	if s.IntN(5) == 0 {
		name, text = s.pick("", "a/", "a/b/", "c/")+"kustomization.yaml", s.kustomization
	}
	path := s.path(name)
	_, isOpen := s.buffers[name]
	switch action := s.IntN(20); {
	case action < 4:
		s.write(name, text())
	case action == 4:
		s.must(os.RemoveAll(s.pick(path, path, s.path("a/b"))))
	case action == 5:
		_ = os.Rename(s.path("a/b"), s.path("d")) // either may be in the way, or gone
		_ = os.Rename(s.path("c"), s.path("a/b"))
	case action == 6:
		s.configure(map[string]any{"skipGroups": []string{s.pick("a", "b")}})
	case action < 10:
		s.request(path)
	case !isOpen:
		s.buffers[name] = text()
		s.Open(path, s.buffers[name])
	case action < 13:
		delete(s.buffers, name)
		s.Close(path)
	case action < 15:
		s.save(name, s.buffers[name])
	case action < 17:
		s.buffers[name] = text()
		s.SetText(path, s.buffers[name])
	default:
		typed := text() + "---\n"
		s.buffers[name] = typed + s.buffers[name]
		s.Edit(path, protocol.Range{}, typed)
	}
}

func (s *storm) request(path string) {
	method := s.pick("textDocument/hover", "textDocument/completion", "textDocument/definition", "textDocument/references",
		"textDocument/codeLens", "textDocument/documentSymbol", "textDocument/prepareRename", "crd-ls/kinds", "crd-ls/knownKinds")
	params := lsptest.At(path, protocol.Position{Line: s.Uint32N(12), Character: s.Uint32N(12)})
	ask := func() {
		err := s.Try(s.t.Context(), method, params, nil)
		if failure, ok := errors.AsType[*jsonrpc2.Error](err); err != nil && (!ok || failure.Code == jsonrpc2.InternalError) {
			s.t.Errorf("%s: %v", method, err)
		}
	}
	if s.IntN(2) == 0 {
		s.requests.Go(ask)
	} else {
		ask() // which gives the server time to be in the middle of something
	}
}

// check returns the errors that a fresh run finds on the disk.
func (s *storm) check() (found []string) {
	w := workspace.New(workspace.Root{Folder: s.root}, config.Settings{}, schema.NewCluster("", new(schematest.System)))
	w.Scan(s.t.Context())
	for _, report := range new(analysis.Analyzer).Check(s.t.Context(), w.Snapshot(), []string{s.root}) {
		for _, f := range report.Findings {
			if f.Severity == schema.Error {
				found = append(found, s.describe(report.Path, f.Range.Start.Line, f.Code))
			}
		}
	}
	slices.Sort(found)
	return found
}

func TestStormEndsWithTheErrorsOfAFreshCheck(t *testing.T) {
	isError := func(d protocol.Diagnostic) bool { return d.Severity == protocol.DiagnosticSeverityError }
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &storm{fixture: open(t, nil), Rand: rand.New(rand.NewPCG(seed, seed)), buffers: files{}}
			for range 4 {
				for range 150 {
					s.step()
				}
				s.requests.Wait()
				for _, name := range schema.SortedKeys(s.buffers) {
					s.save(name, s.buffers[name])
				}
				want := s.check()
				if len(want) == 0 {
					t.Fatal("the storm left no errors to compare")
				}
				s.Settle()
				s.Await(fmt.Sprint(want), func(state lsptest.State) bool { return slices.Equal(s.list(state, isError), want) })
			}
		})
	}
}
