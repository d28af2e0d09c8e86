package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// An Analyzer diagnoses snapshots. Their workspace keeps each result until
// something that it depends on changes. The zero value is ready for use.
type Analyzer struct {
	// Vet, if set, is asked about the cluster that a settings file describes.
	Vet func(schema.Options) error
	// Uncapped leaves [Report.Capped] to a caller that first applies the baseline which the settings name.
	Uncapped bool
}

func ask(ctx context.Context, s *workspace.Snapshot) *query.Ctx { return query.RevisionOf(s).Ask(ctx) }

// Check returns, by path, all that is found in the files at or below the named paths.
// It adds what they break elsewhere: the objects whose verdict depends on a template
// among them, and the faults of the overlays that use them. It is nil if ctx ends first.
func (a *Analyzer) Check(ctx context.Context, s *workspace.Snapshot, named []string) []*Report {
	return a.publicReports(ctx, diagnose.Diagnoser{Vet: a.Vet}.Check(ask(ctx, s), named))
}

// Preview is [Analyzer.Check] for some files, in their order, without waiting for any overlay.
// It has what the latest builds found in the texts that have not changed since. It is nil if ctx ends first.
func (a *Analyzer) Preview(ctx context.Context, s *workspace.Snapshot, files ...*workspace.File) []*Report {
	return a.publicReports(ctx, diagnose.Diagnoser{Vet: a.Vet}.Preview(ask(ctx, s), pathsOf(files)))
}

// Diagnose returns the report on one file, without what building overlays adds. It is nil if ctx ends first.
func (a *Analyzer) Diagnose(ctx context.Context, s *workspace.Snapshot, f *workspace.File) *Report {
	if reports := a.DiagnoseAll(ctx, s, []*workspace.File{f}); reports != nil {
		return reports[0]
	}
	return nil
}

// DiagnoseAll is [Analyzer.Diagnose] for files, in their order.
func (a *Analyzer) DiagnoseAll(ctx context.Context, s *workspace.Snapshot, files []*workspace.File) []*Report {
	return a.publicReports(ctx, diagnose.Diagnoser{Vet: a.Vet}.WithoutBuilds(ask(ctx, s), pathsOf(files)))
}

// Builds returns, by file, what building the workspace's overlays adds to [Analyzer.Diagnose].
// It is nil if there are none, or if ctx ends first.
//
// Deprecated: [Analyzer.Check] gives all findings at once.
func (a *Analyzer) Builds(ctx context.Context, s *workspace.Snapshot) map[string][]Finding {
	built := diagnose.OnlyBuilds(ask(ctx, s))
	if built == nil || ctx.Err() != nil {
		return nil
	}
	found := map[string][]Finding{}
	for path, findings := range built {
		found[path] = (&Report{Findings: each(findings, publicFinding)}).Capped().Findings
	}
	return found
}

// Prune frees the results that no longer hold in a snapshot.
func (a *Analyzer) Prune(s *workspace.Snapshot) { query.RevisionOf(s).Sweep(context.Background()) }

// Partition divides a workspace's members into those at or below the named paths, and the rest.
func Partition(s *workspace.Snapshot, named []string) (inside, outside []*workspace.File) {
	in, out := classify.Members(ask(context.Background(), s), named)
	return each(in, s.File), each(out, s.File)
}

func pathsOf(files []*workspace.File) []string {
	return each(files, func(f *workspace.File) string { return f.Path })
}

// each converts a list. The result is nil if that is empty.
func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
