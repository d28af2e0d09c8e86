package diagnose

import (
	"slices"

	"cmp"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// MaxFindings is how many findings a file may show before the rest are left out.
const MaxFindings = 1000

// A Report is what was found in one file. It is shared: do not change it.
type Report struct {
	Path     string
	Findings []Finding
	// Objects has an element for each document, and for each item of a List.
	Objects []Object
	// Deferred are the errors that a build may mend, and that are therefore left to it.
	Deferred []Finding
	// IsTemplate means that its objects are those that a build prints from it.
	IsTemplate bool
	// IsLoose means that the file is applied as it is written, if at all.
	IsLoose bool
	// Tally is nil if the late checks have counted nothing.
	Tally *Tally
}

// A Tally is what a summary says of a file's policies and tests.
type Tally struct {
	// Undecided has an element for each object and each rule that could not judge it.
	Undecided []Undecided
	// Assertions counts those that hold.
	Assertions int
	// Remarks are sentences about the workspace, in the tally of its root.
	Remarks []string
}

// Undecided is an object, a rule that could not judge it, and what that would have needed.
type Undecided struct{ Object, Rule, Need string }

// A Finding is a problem with its place.
type Finding struct {
	Range    text.Range
	Severity schema.Severity
	Code     schema.Code
	Message  string
	// Field is the path in the object, if the finding has one.
	Field   string
	Related []document.Related
	// Unknown is the kind that nothing defines, for [schema.CodeUnknownKind].
	Unknown schema.GVK
	// Limit is the gravest that settings can make such a finding.
	Limit schema.Severity
	// Object is an index into the report's objects, or noObject.
	Object int
	Fixes  []Fix
	// Secret means that its line may hold a secret, and must not be quoted.
	Secret bool
}

const noObject = -1

// A Fix mends a finding, and keeps comments and layout.
type Fix struct {
	Title string
	Edits []text.Edit
	// Import is set, in place of Edits, for a kind whose schema could be imported.
	Import *schema.GVK
	// Preferred means that it is not one choice among equals, and Certain that it may be applied unasked.
	Preferred, Certain bool
	// Moves means that it changes whole lines, and not only the text of its finding.
	Moves bool
}

// An Object sums up one judged object.
type Object struct {
	schema.GVK
	Name string
	// Line is where its document starts, from 0.
	Line     int
	Position check.Position
	// Skipped says why it was not checked, or is empty.
	Skipped SkipReason
	// Template is the file whose template defined its kind, if one did.
	Template string
	// Reads are the definitions that its verdict depends on.
	Reads schema.Reads
	// Unread names the code that it runs, and that was not checked.
	Unread []string
	// Links is empty unless it is a manifest. MayRepeat means that it is meant to be applied over another.
	Links     index.Packed
	MayRepeat bool
}

// A SkipReason says, for a summary, why an object was not checked.
type SkipReason string

// The reasons for skipping an object.
const (
	SkippedUnknownKind    SkipReason = "unknown kind"
	SkippedBrokenTemplate SkipReason = "broken template"
	SkippedUnrendered     SkipReason = "not rendered yet"
	SkippedSwitchedOff    SkipReason = "switched off"
	SkippedUnreadable     SkipReason = "could not be read"
)

// dependingOn returns the part of a report that is about objects which looked up one of the kinds.
func (r *Report) dependingOn(kinds []schema.GroupKind) *Report {
	part := &Report{Path: r.Path, IsLoose: r.IsLoose}
	renumbered := map[int]int{}
	for i, object := range r.Objects {
		if slices.ContainsFunc(kinds, object.Reads.Include) {
			renumbered[i] = len(part.Objects)
			part.Objects = append(part.Objects, object)
		}
	}
	keep := func(findings []Finding) (kept []Finding) {
		for _, f := range findings {
			if index, isKept := renumbered[f.Object]; isKept {
				f.Object = index
				kept = append(kept, f)
			}
		}
		return kept
	}
	part.Findings, part.Deferred = keep(r.Findings), keep(r.Deferred)
	return part
}

// finish returns a report with more findings, in order.
func finish(report *Report, more []Finding) *Report {
	if len(report.Findings)+len(more) == 0 {
		return report
	}
	findings := slices.Concat(report.Findings, more)
	sortFindings(findings)
	return &Report{Path: report.Path, Findings: findings, Objects: report.Objects}
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Range.Start.Compare(b.Range.Start), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
}
