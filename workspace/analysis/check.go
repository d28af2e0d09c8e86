package analysis

import (
	"context"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
)

// Check returns, by path, the reports on the files at or below the named paths,
// and on the objects elsewhere whose verdict depends on a template among them.
// The overlays that are among them, or use one of them, are built.
func (a *Analyzer) Check(ctx context.Context, s *workspace.Snapshot, named []string) []*Report {
	inside, outside := Partition(s, named)
	reports := a.DiagnoseAll(ctx, s, inside)
	var defined []schema.GroupKind
	for _, f := range inside {
		for _, e := range s.Templates(f) {
			for _, claim := range e.Claims {
				defined = append(defined, claim.GroupKind)
			}
		}
	}
	for _, report := range a.DiagnoseAll(ctx, s, mentioning(outside, defined)) {
		if affected := report.dependingOn(defined); len(affected.Objects) > 0 {
			reports = append(reports, affected)
		}
	}
	reports = a.withBuilds(ctx, s, inside, named, reports)
	slices.SortFunc(reports, func(a, b *Report) int { return strings.Compare(a.Path, b.Path) })
	return reports
}

// Partition divides a workspace's members into those at or below the named paths, and the rest.
func Partition(s *workspace.Snapshot, named []string) (inside, outside []*workspace.File) {
	for _, f := range s.Files() {
		switch {
		case f.Standing != workspace.Member:
		case slices.ContainsFunc(named, func(path string) bool { return workspace.Within(path, f.Path) }):
			inside = append(inside, f)
		default:
			outside = append(outside, f)
		}
	}
	return inside, outside
}

// mentioning returns the files whose text has the name of one of the kinds.
func mentioning(files []*workspace.File, kinds []schema.GroupKind) []*workspace.File {
	if len(kinds) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(files), func(f *workspace.File) bool {
		content, _ := f.Text() // an unreadable file mentions nothing
		return !slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool { return strings.Contains(content, kind.Kind) })
	})
}

// dependingOn returns the part of a report that is about objects which looked up one of the kinds.
func (r *Report) dependingOn(kinds []schema.GroupKind) *Report {
	part := &Report{Path: r.Path}
	renumbered := map[int]int{}
	for i, object := range r.Objects {
		if slices.ContainsFunc(kinds, object.Reads.Include) {
			renumbered[i] = len(part.Objects)
			part.Objects = append(part.Objects, object)
		}
	}
	for _, f := range r.Findings {
		if index, kept := renumbered[f.Object]; kept {
			f.Object = index
			part.Findings = append(part.Findings, f)
		}
	}
	return part
}
