// Package analysis answers questions to a snapshot: what is wrong, what may be
// typed here, what does this mean, where is it defined, how is it mended.
//
// Invariants:
//   - It knows neither LSP nor terminals: serve and check ask it the same questions.
//   - It knows no system. All that it says of a kind comes through [schema.Kind].
//   - What is found depends on the files alone. The settings' policy is applied last.
package analysis

import (
	"cmp"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Report is what was found in one file. It is shared: do not change it.
type Report struct {
	Path     string
	Findings []Finding
	// Objects has an element for each document, and for each item of a List.
	Objects []Object
}

// A Finding is a problem with its place.
type Finding struct {
	Range    text.Range
	Severity schema.Severity
	Code     schema.Code
	Message  string
	// Field is the path in the object, if the finding has one.
	Field   string
	Related []Related
	// Unknown is the kind that nothing defines, for [schema.CodeUnknownKind].
	Unknown schema.GVK
	// Limit is the gravest that settings can make such a finding.
	Limit schema.Severity
	// Object is an index into the report's objects, or -1.
	Object int
}

// A Location is a range in a file.
type Location struct {
	Path  string
	Range text.Range
}

// Related is another place that has a part in a finding.
type Related struct {
	Location
	Message string
}

// An Object sums up one judged object.
type Object struct {
	schema.GVK
	Name string
	// Line is where its document starts, from 0.
	Line int
	// Skipped says why it was not checked, or is empty.
	Skipped SkipReason
	// Template is the file whose template defined its kind, if one did.
	Template string
	// Reads are the definitions that its verdict depends on.
	Reads schema.Reads
}

// A SkipReason says, for a summary, why an object was not checked.
type SkipReason string

// The reasons for skipping an object.
const (
	SkippedUnknownKind    SkipReason = "unknown kind"
	SkippedBrokenTemplate SkipReason = "broken template"
	SkippedUnrendered     SkipReason = "not rendered yet"
	SkippedUnreadable     SkipReason = "could not be read"
)

// Failing reports whether the object at an index has an error.
func (r *Report) Failing(object int) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Object == object && f.Severity == schema.Error })
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Range.Start.Compare(b.Range.Start), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
}
