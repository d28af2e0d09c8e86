package lsp

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

const (
	// maxClosedFiles bounds the closed files that get diagnostics: Neovim makes a buffer for each.
	maxClosedFiles = 200
	// typingPause is longer than the gaps within a typed word, so that the work on closed files holds up no keystroke.
	typingPause = 300 * time.Millisecond
	// firstPreview is how long a check may take before its first part is shown.
	firstPreview = 500 * time.Millisecond
)

// diagnoseOpen publishes the findings in open files, the one last edited first. It waits for no build.
func (s *server) diagnoseOpen(ctx context.Context, ses *session, snapshot *workspace.Snapshot) {
	files := snapshot.OpenFiles()
	if last := ses.lastEdited.Load(); last != nil {
		if i := slices.IndexFunc(files, func(f *workspace.File) bool { return f.Path == *last }); i > 0 {
			files[0], files[i] = files[i], files[0]
		}
	}
	if len(files) > 1 { // the others need not wait for a template's own verdict, though they are published after it
		var ahead sync.WaitGroup
		defer ahead.Wait()
		ahead.Go(func() { bug.Shield(func() { ses.analyzer.Preview(ctx, snapshot, files[1:]...) }) })
	}
	known := s.baseline(ses, snapshot)
	for _, f := range files {
		for _, report := range ses.analyzer.Preview(ctx, snapshot, f) {
			// Before the scan, silence may only mean that the kind is not known yet.
			if snapshot.Scanned() || len(report.Findings) > 0 {
				s.published.publish(ctx, s, ses.root, f, known.Filter(report).Capped().Findings)
			}
		}
	}
}

// diagnoseAll publishes what check would find, and reports whether it got to the end.
func (s *server) diagnoseAll(ctx context.Context, ses *session) bool {
	snapshot := ses.Snapshot()
	if !snapshot.Scanned() {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(typingPause):
	}
	if err := analysis.BaseFailure(ctx, snapshot); err != nil {
		s.mu.Lock()
		s.complain("every object is judged as new, as " + err.Error())
		s.mu.Unlock()
	}
	reports, ended := s.checkWithPreviews(ctx, ses, snapshot)
	if !ended { // the errors that are shown must not go, as if they were mended
		s.mu.Lock()
		defer s.mu.Unlock()
		s.complain("checking the workspace failed, so closed files may show outdated errors; the log has the details")
		return true
	}
	s.publishAll(ctx, ses, snapshot, reports)
	if ctx.Err() != nil {
		return false
	}
	s.offerImport(ctx, ses, snapshot, reports)
	ses.analyzer.Prune(snapshot)
	s.notify("crd-ls/changed", map[string]any{"documents": each(snapshot.OpenFiles(), func(f *workspace.File) any {
		return map[string]any{"uri": uriOf(f.Path), "version": f.Version}
	})})
	if s.client.lensRefresh {
		go func() { _ = s.ask(protocol.MethodWorkspaceCodeLensRefresh, nil, nil) }() // stale lenses are all that is at stake
	}
	return true
}

// checkWithPreviews publishes what is known so far while the check takes long, so that one slow build holds up nothing else.
// ended is false after a panic.
func (s *server) checkWithPreviews(ctx context.Context, ses *session, snapshot *workspace.Snapshot) (reports []*analysis.Report, ended bool) {
	shown, done := ses.shownPaths(snapshot), make(chan []*analysis.Report, 1)
	go func() {
		defer close(done)
		bug.Shield(func() { done <- ses.analyzer.Check(ctx, snapshot, shown) })
	}()
	for wait := firstPreview; ; wait *= 2 {
		select {
		case reports, ended = <-done:
			return reports, ended
		case <-time.After(wait):
			files, _ := analysis.Partition(snapshot, shown)
			s.publishAll(ctx, ses, snapshot, ses.analyzer.Preview(ctx, snapshot, files...))
		}
	}
}

// shownPaths returns the open files, and the folders whose closed files show their errors.
func (ses *session) shownPaths(snapshot *workspace.Snapshot) []string {
	paths := each(snapshot.OpenFiles(), func(f *workspace.File) string { return f.Path })
	switch {
	case snapshot.Settings().DiagnosticsScope == "open":
		return paths
	case len(ses.folders) == 0:
		return append(paths, ses.root.Folder)
	}
	return append(paths, ses.folders...)
}

// publishAll publishes the errors in closed files, and has those in open files brought up to date.
func (s *server) publishAll(ctx context.Context, ses *session, snapshot *workspace.Snapshot, reports []*analysis.Report) {
	if ctx.Err() != nil {
		return
	}
	shown, current, known := ses.shownPaths(snapshot), map[string]bool{}, s.baseline(ses, snapshot)
	for _, report := range reports {
		errors := slices.DeleteFunc(slices.Clone(known.Filter(report).Capped().Findings), func(f analysis.Finding) bool { return f.Severity != schema.Error })
		if len(errors) == 0 || len(current) == maxClosedFiles {
			continue
		}
		isShown := slices.ContainsFunc(shown, func(path string) bool { return workspace.Within(path, report.Path) })
		if f := snapshot.File(report.Path); f != nil && !f.Open && isShown {
			current[f.Path] = true
			s.published.publish(ctx, s, ses.root, f, errors)
		}
	}
	for _, f := range snapshot.OpenFiles() {
		current[f.Path] = true
	}
	s.published.retractBut(ctx, s, ses.root, current)
	ses.open.wake()                    // what it is doing now may rest on older builds
	s.diagnoseOpen(ctx, ses, snapshot) // so that "changed" means "all is published"
}

func (s *server) diagnosticOf(f analysis.Finding) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range:    rangeOf(f.Range),
		Severity: protocol.DiagnosticSeverityError + protocol.DiagnosticSeverity(f.Severity),
		Code:     protocol.String(f.Code),
		Source:   protocol.NewOptional("crd-ls"),
		Message:  protocol.String(f.Message),
	}
	if f.Code == schema.CodeDeprecatedAPI && s.client.deprecationTags {
		d.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagDeprecated)
	}
	if !s.client.related {
		return d
	}
	for _, related := range f.Related {
		d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: locationOf(related.Location), Message: related.Message})
	}
	return d
}
