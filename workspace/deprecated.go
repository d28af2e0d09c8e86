package workspace

import (
	"crypto/sha256"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// This file has the plumbing that a release exported. It keeps working, and nothing in crd-ls uses it.

// Exists reports whether there is a file at path, be it of the workspace or not.
//
// Deprecated: use [Snapshot.File], or the file system.
func (s *Snapshot) Exists(path string) bool { return s.state.Stat(path).Exists() }

// Steady reports whether [File.Text] has given only the texts that were hashed.
//
// Deprecated: Analyzer.Save in package analysis sees to this itself.
func (s *Snapshot) Steady() bool { return s.state.Steady() }

// IsChartTemplate reports whether Helm renders a file before anything applies it.
//
// Deprecated: a report's objects say what was skipped, and why.
func (s *Snapshot) IsChartTemplate(path string) bool { return classify.InChart(s.ask(), path) }

// IsFixture reports whether a gator Suite, or a test of Chainsaw, Kyverno or kuttl, has a file as its data.
//
// Deprecated: package analysis takes this into account.
func (s *Snapshot) IsFixture(path string) bool { return classify.Of.Get(s.ask(), path).Fixture }

// Nameless returns a file's templates that are too broken to claim a kind.
//
// Deprecated: use Derive in package analysis.
func (s *Snapshot) Nameless(f *File) (sources []*Source) {
	for _, source := range registry.In(s.ask(), f.Path).Nameless {
		sources = append(sources, publicSource(source))
	}
	return sources
}

// Read parses a document in spite of its placeholders. It returns nil for a template that must be rendered first.
//
// Deprecated: its types are internal.
func (s *Snapshot) Read(source syntax.Source) *syntax.Document {
	if d := document.Read(source, document.DialectOf(s.ask())); !d.Unrendered {
		return d.Document
	}
	return nil
}

// Kustomizations returns the references of the snapshot's kustomizations. It is nil if there are none.
//
// Deprecated: its type is internal. Analyzer.Check in package analysis builds the overlays.
func (s *Snapshot) Kustomizations() *kustomize.Graph { return kustomize.GraphOf(s.ask()) }

// Outlines let another process index documents without parsing them.
//
// Deprecated: they stay empty. Analyzer.Save in package analysis keeps what they did.
type Outlines struct{ ByFile map[string]*fileOutlines }

// UseOutlines changes no answer.
//
// Deprecated: use Analyzer.Load in package analysis.
func (s *Snapshot) UseOutlines(o *Outlines) { o.ByFile = map[string]*fileOutlines{} }

// These types can be reached from [Outlines], so they are part of the API.
type (
	fileOutlines struct {
		Hash     [sha256.Size]byte
		Standing Standing
		Chunks   map[[sha256.Size]byte]chunkOutline
	}
	chunkOutline struct {
		Templates         []templateOutline
		Nameless, Damaged bool
	}
	templateOutline struct {
		schema.Outline
		Kind   schema.GroupKind
		Digest [sha256.Size]byte
		Item   schema.Path
		Loose  bool
	}
)
