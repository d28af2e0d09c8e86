package analysis

import (
	"fmt"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
)

// conflicts points a file's templates to the others that claim the same names differently.
func conflicts(s *workspace.Snapshot, f *workspace.File) []Finding {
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
