package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// diagnoseFile judges a file's documents, but for those that previous still answers.
func diagnoseFile(ctx context.Context, s *workspace.Snapshot, f *workspace.File, situation fileContext, previous *fileResult) *fileResult {
	result := &fileResult{Hash: f.Hash, Context: situation, Report: Report{Path: f.Path}}
	content, err := f.Text()
	if err != nil {
		return &fileResult{Report: *unreadable(f.Path, err)}
	}
	if situation.Role == kustomize.Kustomization {
		result.Report = diagnoseKustomization(f.Path, content)
		return result
	}
	if situation.Role == kustomize.Input || !role.MayBeManifest(content) {
		return result
	}
	chunks := syntax.Split(content)
	judged := make([]*chunkResult, len(chunks))
	if situation.Silent || role.IsYtt(content) {
		for i, chunk := range chunks {
			judged[i] = unrendered(chunk.Text)
		}
		result.Report = assemble(f.Path, content, chunks, judged)
		return result
	}
	var known map[syntax.Source]*chunkResult
	if previous != nil && previous.Context == situation {
		known = previous.chunks
	}
	parallel.For(ctx, len(chunks), func(i int) {
		if judged[i] = known[chunks[i].Source]; judged[i] == nil || !readsHold(s, judged[i].objects) {
			judged[i] = judgeSafely(s, f, situation, chunks[i].Source)
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	if f.Open {
		result.chunks = make(map[syntax.Source]*chunkResult, len(chunks))
		for i, chunk := range chunks {
			result.chunks[chunk.Source] = judged[i]
		}
	}
	if slices.ContainsFunc(judged, func(c *chunkResult) bool { return c.manifest }) {
		result.Report = assemble(f.Path, content, chunks, judged)
	}
	return result
}

// assemble joins the results of a file's documents.
func assemble(path, content string, chunks []syntax.Chunk, judged []*chunkResult) Report {
	report := Report{Path: path}
	var mapper *text.Mapper
	var room findingRoom
	line, counted := 0, 0
	for i, chunk := range chunks {
		if len(judged[i].findings) > 0 && mapper == nil {
			mapper = text.NewMapper(content)
		}
		for _, found := range judged[i].findings {
			if room.take(found.Severity) {
				report.Findings = append(report.Findings, found.place(path, mapper, chunk.Start, len(report.Objects)))
			}
		}
		line, counted = line+strings.Count(content[counted:chunk.Start], "\n"), chunk.Start
		for _, object := range judged[i].objects {
			object.Line = line
			report.Objects = append(report.Objects, object)
		}
	}
	report.Findings = capped(report.Findings)
	return report
}

// findingRoom counts findings by severity, to spare placing those that capped would drop.
type findingRoom [schema.Ignore + 1]int

func (r *findingRoom) take(severity schema.Severity) bool {
	r[severity]++
	return r[severity] <= MaxFindings+1
}

// capped keeps the gravest findings of a flood, and says that there are more.
func capped(findings []Finding) []Finding {
	if len(findings) <= MaxFindings {
		return findings
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return int(a.Severity - b.Severity) })
	first := findings[MaxFindings]
	return append(slices.Clone(findings[:MaxFindings]), Finding{
		Range: first.Range, Severity: max(first.Severity, schema.Warning), Code: schema.CodeLimitExceeded, Object: -1,
		Message: fmt.Sprintf("this file has more than %d findings; the rest are left out", MaxFindings),
	})
}

func unreadable(path string, err error) *Report {
	finding := Finding{Severity: schema.Warning, Code: schema.CodeUnreadableFile, Message: "not checked: " + err.Error(), Object: -1}
	if errors.Is(err, files.ErrTooLarge) {
		finding.Code = schema.CodeLimitExceeded
	}
	return &Report{Path: path, Findings: []Finding{finding}}
}
