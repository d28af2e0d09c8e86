package workspace

import (
	"context"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// lazyGraph is shared by the snapshots that have the same kustomizations and plugin configs.
type lazyGraph struct {
	once  sync.Once
	graph *kustomize.Graph
}

// Kustomizations returns the references of the snapshot's kustomizations. It is nil if there are none.
func (s *Snapshot) Kustomizations() *kustomize.Graph {
	s.graph.once.Do(func() { s.graph.graph = s.buildGraph() })
	return s.graph.graph
}

func (s *Snapshot) buildGraph() *kustomize.Graph {
	files := s.overlaid(s.disk.kustomizations)
	parallel.For(context.Background(), len(files), func(i int) {
		if kustomize.IsFile(files[i].Path) {
			files[i].documents()
		}
	})
	values := map[string]any{}
	for _, f := range files {
		if kustomize.IsFile(f.Path) && f.Standing != Library && !s.IsChartTemplate(f.Path) && kustomize.Holds(f.Path, f.documents()[0]) {
			values[f.Path] = f.documents()[0]
		}
	}
	if len(values) == 0 {
		return nil
	}
	return kustomize.NewGraph(values, func(path string) []any {
		if f := s.File(path); f != nil {
			return f.documents()
		}
		return nil
	})
}

// documents returns the values of a kustomization or a plugin config, at least one. A line that is being
// typed is left out, so that the files which the others name keep their roles.
func (f *File) documents() []any {
	f.valuesOnce.Do(func() {
		content, _ := f.Text() // an unreadable file names nothing
		for _, chunk := range syntax.Split(content) {
			d := syntax.Parse(chunk.Source)
			if d.Broken {
				d = syntax.ParseMended(chunk.Source, d.Faults[0].Span.Start)
			}
			if d.Value != nil {
				f.values = append(f.values, d.Value)
			}
		}
		if f.values == nil {
			f.values = []any{nil}
		}
	})
	return f.values
}

// mayNameFiles is false if a change to f surely leaves the graph as it is.
func (f *File) mayNameFiles() bool {
	return f != nil && (kustomize.IsFile(f.Path) || strings.Contains(f.content, "apiVersion: builtin"))
}

// mayHoldTemplates is false for a patch: a stub of a CRD must not stand in for the real one.
func (s *Snapshot) mayHoldTemplates(f *File) bool {
	return f.mayDefine && s.Kustomizations().Role(f.Path) != kustomize.Patch
}
