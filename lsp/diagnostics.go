package lsp

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

const (
	// maxClosedFiles bounds the closed files that get diagnostics: Neovim makes a buffer for each.
	maxClosedFiles = 200
	// typingPause keeps the work on closed files out of the way of the next keystroke.
	typingPause = 150 * time.Millisecond
)

// builds are the findings in what kustomize builds, and the snapshot that they were made from.
type builds struct {
	snapshot *workspace.Snapshot
	findings map[string][]analysis.Finding
}

// about returns the findings in a file, unless it has changed since, which would misplace them.
func (b *builds) about(f *workspace.File) []analysis.Finding {
	if b == nil || len(b.findings[f.Path]) == 0 {
		return nil
	}
	if then := b.snapshot.File(f.Path); then == nil || then.Hash != f.Hash {
		return nil
	}
	return b.findings[f.Path]
}

// diagnoseOpen publishes the findings in open files, the one last edited first.
func (s *server) diagnoseOpen(ctx context.Context, ses *session, snapshot *workspace.Snapshot) {
	files := snapshot.OpenFiles()
	if last := ses.lastEdited.Load(); last != nil {
		if i := slices.IndexFunc(files, func(f *workspace.File) bool { return f.Path == *last }); i > 0 {
			files[0], files[i] = files[i], files[0]
		}
	}
	for _, f := range files {
		report := ses.analyzer.Diagnose(ctx, snapshot, f)
		// Before the scan, silence may only mean that the kind is not known yet.
		if report != nil && (snapshot.Scanned() || len(report.Findings) > 0) {
			s.published.publish(ctx, s, ses.root, f, slices.Concat(report.Findings, ses.builds.Load().about(f)))
		}
	}
}

// diagnoseClosed publishes the errors in closed files, and reports whether it got to the end.
func (s *server) diagnoseClosed(ctx context.Context, ses *session) bool {
	snapshot := ses.Snapshot()
	if !snapshot.Scanned() {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(typingPause):
	}
	files := slices.DeleteFunc(slices.Clone(snapshot.Files()), func(f *workspace.File) bool {
		return f.Open || snapshot.Settings().DiagnosticsScope == "open" || !ses.shows(f.Path)
	})
	reports := ses.analyzer.DiagnoseAll(ctx, snapshot, files)
	if ctx.Err() != nil {
		return false
	}
	s.publishClosed(ctx, ses, snapshot, files, reports)
	built := &builds{snapshot, ses.analyzer.Builds(ctx, snapshot)}
	if ctx.Err() != nil {
		return false
	}
	if old := ses.builds.Swap(built); len(built.findings) > 0 || old != nil && len(old.findings) > 0 {
		ses.open.wake() // what it is doing now may rest on the old builds
		s.publishClosed(ctx, ses, snapshot, files, reports)
	}
	// This finds nothing new unless that worker lags, and then lets "changed" mean "all is published".
	if s.diagnoseOpen(ctx, ses, snapshot); ctx.Err() != nil {
		return false
	}
	ses.analyzer.Prune(snapshot)
	s.notify("crd-ls/changed", map[string]any{"documents": each(snapshot.OpenFiles(), func(f *workspace.File) any {
		return map[string]any{"uri": uriOf(f.Path), "version": f.Version}
	})})
	if s.client.lensRefresh {
		go func() { _ = s.ask(protocol.MethodWorkspaceCodeLensRefresh, nil, nil) }() // stale lenses are all that is at stake
	}
	return true
}

// shows reports whether a closed file is in a folder that the user has opened.
func (ses *session) shows(path string) bool {
	return len(ses.folders) == 0 || slices.ContainsFunc(ses.folders, func(folder string) bool { return workspace.Within(folder, path) })
}

func (s *server) publishClosed(ctx context.Context, ses *session, snapshot *workspace.Snapshot, files []*workspace.File, reports []*analysis.Report) {
	current := map[string]bool{}
	built := ses.builds.Load()
	for i, f := range files {
		errors := slices.DeleteFunc(slices.Concat(reports[i].Findings, built.about(f)), func(f analysis.Finding) bool { return f.Severity != schema.Error })
		if len(errors) > 0 && len(current) < maxClosedFiles {
			current[f.Path] = true
			s.published.publish(ctx, s, ses.root, f, errors)
		}
	}
	for _, f := range snapshot.OpenFiles() {
		current[f.Path] = true
	}
	s.published.retractBut(ctx, s, ses.root, current)
}

func diagnosticOf(f analysis.Finding) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:    rangeOf(f.Range),
		Severity: protocol.DiagnosticSeverityError + protocol.DiagnosticSeverity(f.Severity),
		Code:     protocol.String(f.Code),
		Source:   protocol.NewOptional("crd-ls"),
		Message:  protocol.String(f.Message),
	}
	if f.Code == schema.CodeDeprecatedAPI {
		d.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagDeprecated)
	}
	for _, related := range f.Related {
		d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: locationOf(related.Location), Message: related.Message})
	}
	return d
}
