package analysis

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A buildCache keeps results by path until something that they depend on changes.
type buildCache struct {
	overlays sync.Map // *overlayResult
	unbuilt  sync.Map // *fileResult
}

// Builds returns, by file, what building the workspace's overlays adds to [Analyzer.Diagnose].
// It is nil if ctx ends first; the overlays that were done by then are kept.
func (a *Analyzer) Builds(ctx context.Context, s *workspace.Snapshot) map[string][]Finding {
	graph := s.Kustomizations()
	if graph == nil || !s.Scanned() {
		return nil
	}
	for _, cache := range []*sync.Map{&a.builds.overlays, &a.builds.unbuilt} {
		for path := range cache.Range {
			if s.File(path.(string)) == nil {
				cache.Delete(path)
			}
		}
	}
	return a.build(ctx, s, graph.Overlays(), s.Files())
}

// withBuilds adds to the reports on files what the overlays that use them show, wherever that is.
func (a *Analyzer) withBuilds(ctx context.Context, s *workspace.Snapshot, files []*workspace.File, named []string, reports []*Report) []*Report {
	graph := s.Kustomizations()
	if graph == nil {
		return reports
	}
	paths := slices.Clone(named) // such as a generator's input, which is no file of the snapshot
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	for path, findings := range a.build(ctx, s, graph.OverlaysOf(paths), files) {
		i := slices.IndexFunc(reports, func(r *Report) bool { return r.Path == path })
		if i < 0 {
			i, reports = len(reports), append(reports, &Report{Path: path})
		}
		reports[i] = &Report{Path: path, Objects: reports[i].Objects, Findings: slices.Concat(reports[i].Findings, findings)}
		sortFindings(reports[i].Findings)
	}
	return reports
}

// build returns the findings of overlays, and those that were left to a build in the files that none reached.
func (a *Analyzer) build(ctx context.Context, s *workspace.Snapshot, overlays []string, files []*workspace.File) map[string][]Finding {
	overlays = slices.DeleteFunc(slices.Clone(overlays), func(path string) bool { return s.File(path).Standing != workspace.Member })
	run, results := newBuildRun(s), make([]*overlayResult, len(overlays))
	parallel.For(ctx, len(overlays), func(i int) {
		if kept, ok := a.builds.overlays.Load(overlays[i]); ok && kept.(*overlayResult).holds(run.files) {
			results[i] = kept.(*overlayResult)
		} else if results[i] = run.build(ctx, overlays[i]); ctx.Err() == nil {
			a.builds.overlays.Store(overlays[i], results[i])
			a.learned.Store(true)
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	found, built := a.gather(ctx, s, overlays, results), map[string]bool{}
	for _, result := range results {
		for _, path := range result.Built {
			built[path] = true
		}
	}
	for _, f := range files {
		if r := s.Kustomizations().Role(f.Path); (r == kustomize.Base || r == kustomize.Resource) && !built[f.Path] && f.Standing == workspace.Member {
			found[f.Path] = append(found[f.Path], a.unconfirmed(ctx, s, f)...)
		}
	}
	for path, findings := range found {
		// The policy adds the mistakes in a file's silencing comments, which its own report has already.
		found[path] = slices.DeleteFunc(withPolicy(s, &Report{Path: path, Findings: findings}, nil).Findings, func(f Finding) bool {
			return a.repeats(ctx, s, builtFinding{Finding: f, Path: path})
		})
		if len(found[path]) == 0 {
			delete(found, path)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return found
}

// gather makes one finding of each fault, however many overlays have it.
func (a *Analyzer) gather(ctx context.Context, s *workspace.Snapshot, overlays []string, results []*overlayResult) map[string][]Finding {
	type identity struct {
		Location
		code schema.Code
	}
	var faults []builtFinding
	users := map[identity][]string{}
	for i, result := range results {
		for _, f := range result.Findings {
			if a.repeats(ctx, s, f) {
				continue
			}
			if file := s.File(f.Path); file == nil || file.Standing != workspace.Member {
				if f.Severity != schema.Error || workspace.Within(s.Root().Folder, f.Path) { // it is left out on purpose
					continue
				}
				f.Message = fmt.Sprintf("%s:%d: %s", s.Relative(f.Path), f.Range.Start.Line+1, f.Message)
				f.Path, f.Range, f.Related = overlays[i], text.Range{}, nil
				faults = append(faults, f)
				continue
			}
			id, name := identity{Location{f.Path, f.Range}, f.Code}, s.Relative(filepath.Dir(overlays[i]))
			// The message of a later overlay may differ by a prefix of a name; that of the same one is another fault.
			if users[id] == nil || users[id][0] == name && !slices.ContainsFunc(faults, f.sameAs) {
				faults = append(faults, f)
			}
			if !slices.Contains(users[id], name) {
				users[id] = append(users[id], name)
			}
		}
	}
	found := map[string][]Finding{}
	for _, f := range faults {
		if names := users[identity{Location{f.Path, f.Range}, f.Code}]; f.InOverlay && len(names) > 0 {
			f.Message += inOverlays(names)
		}
		found[f.Path] = append(found[f.Path], f.Finding)
	}
	return found
}

func (f builtFinding) sameAs(other builtFinding) bool {
	return f.Path == other.Path && f.Range == other.Range && f.Message == other.Message
}

func inOverlays(names []string) string {
	const shown = 2
	switch {
	case len(names) == 1:
		return fmt.Sprintf(" (in overlay %s)", names[0])
	case len(names) <= shown:
		return fmt.Sprintf(" (in overlays %s)", strings.Join(names, " and "))
	}
	return fmt.Sprintf(" (in overlays %s and %d more)", strings.Join(names[:shown], ", "), len(names)-shown)
}

// repeats reports whether a file's own findings already say what a build found.
func (a *Analyzer) repeats(ctx context.Context, s *workspace.Snapshot, f builtFinding) bool {
	at := func(place Location) bool {
		return slices.ContainsFunc(a.ownFindings(ctx, s, place.Path), func(own Finding) bool {
			// The settings may have lowered a severity, but kustomize alone raises that of a duplicate key.
			return own.Range == place.Range && own.Code == f.Code && f.Code != schema.CodeDuplicateKey
		})
	}
	explained := slices.ContainsFunc(a.ownFindings(ctx, s, f.Unreadable), func(own Finding) bool { return own.Severity == schema.Error })
	return explained || at(Location{f.Path, f.Range}) || at(f.Base)
}

func (a *Analyzer) ownFindings(ctx context.Context, s *workspace.Snapshot, path string) []Finding {
	if f := s.File(path); f != nil {
		if report := a.Diagnose(ctx, s, f); report != nil {
			return report.Findings
		}
	}
	return nil
}

// unconfirmed returns, as warnings, the faults that a resource left to a build which did not take place.
func (a *Analyzer) unconfirmed(ctx context.Context, s *workspace.Snapshot, f *workspace.File) (findings []Finding) {
	situation := contextOf(s, f)
	situation.Role = kustomize.Unrelated
	kept, _ := a.builds.unbuilt.Load(f.Path)
	result, _ := kept.(*fileResult)
	if result == nil || result.Hash != f.Hash || result.Context != situation || !readsHold(s, result.Report.Objects) {
		if result = diagnoseFile(ctx, s, f, situation, result); ctx.Err() != nil {
			return nil
		}
		a.builds.unbuilt.Store(f.Path, result)
		a.learned.Store(true)
	}
	for _, found := range result.Report.Findings {
		if found.Severity == schema.Error && !a.repeats(ctx, s, builtFinding{Finding: found, Path: f.Path}) {
			found.Severity, found.Object = schema.Warning, -1
			found.Message += " (unless an overlay mends it; none could be built)"
			findings = append(findings, found)
		}
	}
	return findings
}
