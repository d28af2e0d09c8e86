package analysis

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
)

// Subject names what results depend on but do not track: the workspace's root and its cluster.
// What was saved for one subject, or by another program, must not be loaded.
func Subject(s *workspace.Snapshot) string {
	return fmt.Sprintf("%#v %#v", s.Root(), s.Settings().Cluster)
}

// Load gives a snapshot's workspace what [Analyzer.Save] returned. What cannot be read is worked out again.
// Before the first scan, it also spares reading the files that have not changed.
func (a *Analyzer) Load(s *workspace.Snapshot, data []byte) {
	_ = query.RevisionOf(s).Load(data) // the next answers are slower, and no less right
	files.UseFingerprints(ask(context.Background(), s))
}

// Save returns what an idle workspace knows of a snapshot's files, or nil if there is nothing new to keep.
func (a *Analyzer) Save(s *workspace.Snapshot) []byte {
	c := ask(context.Background(), s)
	// A template that was derived from a later text would be kept under the earlier one's hash.
	if !query.RevisionOf(s).HasLearned() || !files.Current.Get(c).Steady() {
		return nil
	}
	files.SaveFingerprints(c)
	registry.SaveAccepted(c)
	data, err := query.RevisionOf(s).Save()
	if err != nil {
		slog.Error("the results cannot be saved", "error", err)
	}
	return data
}
