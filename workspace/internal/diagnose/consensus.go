package diagnose

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// A consensus is what holds only if all the builds of a file agree on it.
type consensus struct {
	// complete has the files of which all builds were asked.
	complete  map[string]bool
	effective map[uint64]bool
	dropped   map[droppedObject]bool
}

type droppedObject struct{ File, Kind, Name string }

func newConsensus(results []*rootResult, own []*Report) consensus {
	if len(results) == 0 {
		return consensus{}
	}
	all := consensus{map[string]bool{}, map[uint64]bool{}, map[droppedObject]bool{}}
	for _, report := range own {
		all.complete[report.Path] = true
	}
	builds, drops := map[string]int{}, map[droppedObject]int{}
	for _, result := range slices.DeleteFunc(slices.Clone(results), func(r *rootResult) bool { return r == nil }) {
		for _, entry := range result.Effective {
			all.effective[entry] = true
		}
		for _, path := range result.Built {
			builds[path]++
		}
		for _, o := range result.Dropped {
			drops[o]++
		}
	}
	for o, count := range drops {
		all.dropped[o] = count >= builds[o.File]
	}
	return all
}

// refutes reports whether a finding is about an entry without effect that has one, or may have, in another build.
func (all consensus) refutes(f builtFinding) bool {
	return f.Idle != 0 && (all.effective[f.Idle] || !all.complete[f.Path])
}

// refusedAs has the error that a build may give in place of a warning.
var refusedAs = map[schema.Code]schema.Code{schema.CodeServerWarning: schema.CodeDuplicateValue, schema.CodeBreakingChange: schema.CodeRefusedUpdate}

// finish returns a file's own report with what the builds add, and without what they overrule.
func (b *builds) finish(report *Report) *Report {
	report = b.withPrinted(report)
	more := b.findings[report.Path]
	isOverruled := func(f Finding) bool {
		if f.Object != noObject && f.Field != "" && b.dropped[droppedObject{report.Path, report.Objects[f.Object].Kind, report.Objects[f.Object].Name}] {
			return true
		}
		return f.Severity != schema.Error && slices.ContainsFunc(more, func(built Finding) bool {
			isRefused := refusedAs[f.Code] == built.Code && built.Range.Start.Line == f.Range.Start.Line
			return built.Severity < f.Severity && (built.Code == f.Code && built.Range == f.Range || isRefused)
		})
	}
	if slices.ContainsFunc(report.Findings, isOverruled) {
		report = &Report{Path: report.Path, Findings: slices.DeleteFunc(slices.Clone(report.Findings), isOverruled), Objects: report.Objects}
	}
	report = finish(report, more)
	if tally := b.tallies[report.Path]; tally != nil {
		report = new(*report)
		report.Tally = tally
	}
	return report
}
