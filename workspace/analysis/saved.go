package analysis

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"sync"

	"github.com/crd-ls/crd-ls/workspace"
)

// saved is what an analyzer hands to one in a later process. Each result names
// what it was made from, and is tested before use like one from a moment ago.
type saved struct {
	Files, Unbuilt map[string]*fileResult
	Overlays       map[string]*overlayResult
	Conflicts      map[string]*conflictResult
	Outlines       *workspace.Outlines
}

// Subject describes all that results depend on without naming it, but for the program itself.
// What was saved for one subject must not be loaded for another.
func Subject(s *workspace.Snapshot) string {
	return fmt.Sprintf("%#v %#v %q", s.Root(), s.Settings().Cluster, s.Settings().LoadRestrictor)
}

// Load gives a new analyzer what [Analyzer.Save] returned. If that cannot be read, it starts with nothing.
func (a *Analyzer) Load(s *workspace.Snapshot, data []byte) {
	from := saved{Outlines: new(workspace.Outlines)}
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&from) != nil {
		from = saved{Outlines: new(workspace.Outlines)}
	}
	a.results, a.outlines = from.Files, from.Outlines
	s.UseOutlines(a.outlines)
	storeAll(&a.builds.unbuilt, from.Unbuilt)
	storeAll(&a.builds.overlays, from.Overlays)
	storeAll(&a.conflictsByPath, from.Conflicts)
}

func storeAll[R any](byPath *sync.Map, results map[string]R) {
	for path, result := range results {
		byPath.Store(path, result)
	}
}

// Save returns what an idle analyzer knows of a snapshot's files, or nil if there is nothing new to keep.
func (a *Analyzer) Save(s *workspace.Snapshot) []byte {
	if !a.learned.Load() || !s.Steady() {
		return nil
	}
	a.Prune(s)
	var data bytes.Buffer
	to := saved{
		Files: a.results, Outlines: a.outlines,
		Unbuilt:   resultsIn[*fileResult](s, &a.builds.unbuilt),
		Overlays:  resultsIn[*overlayResult](s, &a.builds.overlays),
		Conflicts: resultsIn[*conflictResult](s, &a.conflictsByPath),
	}
	if gob.NewEncoder(&data).Encode(to) != nil {
		return nil
	}
	return data.Bytes()
}

func resultsIn[R any](s *workspace.Snapshot, byPath *sync.Map) map[string]R {
	results := map[string]R{}
	for path, result := range byPath.Range {
		if s.File(path.(string)) != nil {
			results[path.(string)] = result.(R)
		}
	}
	return results
}
