package analysis

import (
	"context"
	"crypto/sha256"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// MaxFindings is how many findings a file may have before the rest are left out.
const MaxFindings = 1000

// An Analyzer diagnoses the snapshots of one workspace, and keeps each result
// until something that it depends on changes. The zero value is ready for use.
type Analyzer struct {
	// Vet, if set, is asked about the cluster that a settings file describes.
	Vet func(schema.Options) error

	mu              sync.Mutex
	results         map[string]*fileResult
	builds          buildCache
	conflictsByPath sync.Map // *conflictResult
	outlines        *workspace.Outlines
	// learned means that a result is newer than the last [Analyzer.Load].
	learned atomic.Bool
}

// A fileResult is a report before the policy is applied, and what it was made from.
type fileResult struct {
	Hash    [sha256.Size]byte
	Context fileContext
	Report  Report
	// chunks is kept for an open file, so that an edit costs only its own document.
	chunks map[syntax.Source]*chunkResult
}

// Diagnose returns the report on one file. It is nil if ctx ends first.
func (a *Analyzer) Diagnose(ctx context.Context, s *workspace.Snapshot, f *workspace.File) *Report {
	if f.Standing != workspace.Member {
		return &Report{Path: f.Path}
	}
	if f.Err != nil {
		return withPolicy(s, unreadable(f.Path, f.Err), nil)
	}
	if filepath.Base(f.Path) == config.FileName {
		return diagnoseSettings(f, a.Vet)
	}
	a.mu.Lock()
	result := a.results[f.Path]
	a.mu.Unlock()
	if situation := contextOf(s, f); result == nil || result.Hash != f.Hash || result.Context != situation || !readsHold(s, result.Report.Objects) {
		if result = diagnoseFile(ctx, s, f, situation, result); ctx.Err() != nil {
			return nil
		}
		a.keep(f.Path, result)
	}
	return withPolicy(s, &result.Report, append(a.conflicts(s, f), commentMistakes(f, &result.Report)...))
}

// DiagnoseAll returns the reports on files, in their order. It is nil if ctx ends first.
func (a *Analyzer) DiagnoseAll(ctx context.Context, s *workspace.Snapshot, files []*workspace.File) []*Report {
	reports := make([]*Report, len(files))
	// Templates go first: the slowest files must not be the last, and instances would queue for a template's verdict.
	for _, templates := range []bool{true, false} {
		parallel.For(ctx, len(files), func(i int) {
			if (len(s.Templates(files[i])) > 0) == templates {
				reports[i] = a.Diagnose(ctx, s, files[i])
			}
		})
	}
	if ctx.Err() != nil {
		return nil
	}
	return reports
}

func (a *Analyzer) keep(path string, result *fileResult) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.results == nil {
		a.results = map[string]*fileResult{}
	}
	a.results[path] = result
	a.learned.Store(true)
}

// Prune forgets the files that a snapshot no longer has, and the documents of closed ones.
func (a *Analyzer) Prune(s *workspace.Snapshot) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for path, result := range a.results {
		if f := s.File(path); f == nil {
			delete(a.results, path)
			a.conflictsByPath.Delete(path)
		} else if !f.Open && result.chunks != nil {
			a.results[path] = &fileResult{Hash: result.Hash, Context: result.Context, Report: result.Report}
		}
	}
}

func readsHold(s *workspace.Snapshot, objects []Object) bool {
	return !slices.ContainsFunc(objects, func(o Object) bool { return len(o.Reads.Kinds) > 0 && !o.Reads.Hold(s.Registry()) })
}

// withPolicy returns a report with more findings, without those that comments
// silence, and with the severities that the settings ask for.
func withPolicy(s *workspace.Snapshot, found *Report, more []Finding) *Report {
	if len(found.Findings)+len(more) == 0 {
		return found
	}
	policy, silenced := s.Settings().PolicyFor(s.Relative(found.Path)), silencesOf(s.File(found.Path))
	report := &Report{Path: found.Path, Objects: found.Objects}
	for _, f := range slices.Concat(found.Findings, more) {
		if f.Severity = max(policy.Severity(f.Code, f.Unknown.Group, f.Severity), f.Limit); f.Severity != schema.Ignore && !silenced.hide(f) {
			report.Findings = append(report.Findings, f)
		}
	}
	sortFindings(report.Findings)
	return report
}
