package analysis

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
)

// A conflictResult is kept because comparing two templates means deriving both.
type conflictResult struct {
	Hash     [sha256.Size]byte
	Registry uint64
	Findings []Finding
}

func (a *Analyzer) conflicts(s *workspace.Snapshot, f *workspace.File) []Finding {
	if len(s.Templates(f)) == 0 {
		return nil
	}
	kept, _ := a.conflictsByPath.Load(f.Path)
	result, _ := kept.(*conflictResult)
	if result == nil || result.Hash != f.Hash || result.Registry != s.Registry().Stamp {
		result = &conflictResult{f.Hash, s.Registry().Stamp, findConflicts(s, f)}
		a.conflictsByPath.Store(f.Path, result)
		a.learned.Store(true)
	}
	return slices.Clone(result.Findings)
}

// findConflicts points a file's templates to the others that claim the same names differently.
func findConflicts(s *workspace.Snapshot, f *workspace.File) []Finding {
	const shownRivals = 5
	var findings []Finding
	for _, e := range s.Templates(f) {
		for _, claim := range e.Claims {
			rivals := s.Registry().Rivals(e, claim)
			if len(rivals) == 0 {
				continue
			}
			finding := Finding{
				Range: locate(e, claim.Path).Range, Severity: schema.Warning, Code: schema.CodeConflictingTemplate,
				Message: describeRival(s, claim, rivals[0]), Field: claim.Path.String(), Object: -1,
			}
			for _, rival := range rivals[:min(len(rivals), shownRivals)] {
				finding.Related = append(finding.Related, Related{locate(rival.Entry, rival.Claim.Path), "the other template"})
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

func describeRival(s *workspace.Snapshot, claim schema.Claim, rival schema.Rival) string {
	file := s.Relative(workspace.SourceOf(rival.Entry).File.Path)
	if rival.Claim.Kind != claim.Kind {
		return fmt.Sprintf("%s also claims the plural %s, for the kind %s; a cluster can have only one of them", file, schema.Quote(claim.Plural), rival.Claim.Kind)
	}
	return fmt.Sprintf("%s defines %s differently; a cluster can have only one of them", file, claim.Kind)
}
