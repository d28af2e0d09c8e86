package lsp

import (
	"context"

	"github.com/crd-ls/crd-ls/internal/baseline"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A parsedBaseline saves parsing the same text at each keystroke.
type parsedBaseline struct {
	text  string
	known *baseline.Baseline
	err   error
}

// baseline returns the one that the settings name, or nil. If it cannot be read the user is told, and nothing is hidden.
func (s *server) baseline(ses *session, snapshot *workspace.Snapshot) *baseline.Baseline {
	path := baseline.PathOf(snapshot)
	if path == "" {
		return nil
	}
	parsed := ses.baseline.Load()
	if text, err := snapshot.Text(path); err != nil {
		parsed = &parsedBaseline{err: err}
	} else if parsed == nil || parsed.text != text {
		parsed = &parsedBaseline{text: text}
		parsed.known, parsed.err = baseline.Parse(path, text)
		ses.baseline.Store(parsed)
	}
	if parsed.err != nil && snapshot.Scanned() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.complain("the baseline hides nothing: " + parsed.err.Error())
	}
	return parsed.known
}

// census returns the instances of some files' templates. One whose errors are all in the baseline does not fail.
func (s *server) census(ctx context.Context, ses *session, snapshot *workspace.Snapshot, templates ...*workspace.File) []analysis.Population {
	populations, known := ses.analyzer.Census(ctx, snapshot, templates...), s.baseline(ses, snapshot)
	if known == nil {
		return populations
	}
	failing := map[string][]*analysis.Instance{}
	for _, p := range populations {
		for _, instances := range p.Instances {
			for i, instance := range instances {
				if instance.Failing {
					failing[instance.Path] = append(failing[instance.Path], &instances[i])
				}
			}
		}
	}
	for path, instances := range failing {
		for _, report := range ses.analyzer.DiagnoseAll(ctx, snapshot, []*workspace.File{{Path: path}}) {
			rest := known.Filter(report)
			for _, instance := range instances {
				instance.Failing = rest.Failing(instance.Object)
			}
		}
	}
	return populations
}
