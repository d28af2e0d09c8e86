// Package analysis answers questions to a snapshot: what is wrong, what may be
// typed here, what does this mean, where is it defined, how is it mended.
//
// Invariants:
//   - It knows neither LSP nor terminals: serve and check ask it the same questions.
//   - It is only the public face: the work is done in the workspace's internal packages.
//   - What is found depends on the files alone. The settings' policy is applied last.
package analysis

import (
	"context"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Report is what was found in one file. It is shared: do not change it.
type Report struct {
	Path     string
	Findings []Finding
	// Objects has an element for each document, and for each item of a List.
	Objects []Object
	// Undecided has an element for each object and each policy that could not judge it.
	Undecided []Undecided
	// Assertions counts those of a gator Suite that hold.
	Assertions int
	// Remarks are sentences for a summary. Only the report whose path is the workspace's root has any.
	Remarks []string
}

// Undecided names an object, a policy, and what that would have needed to judge it.
type Undecided struct{ Object, Policy, Need string }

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
	// Secret means that its line may hold the value of a Secret, and must not be quoted.
	Secret bool
}

// Hidden stands for a secret in the text of a finding.
const Hidden = secret.Hidden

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
	// Unread names the code that it runs and that was not checked, such as the functions of a Composition.
	Unread []string
}

// A SkipReason says, for a summary, why an object was not checked.
type SkipReason string

// The reasons for skipping an object.
const (
	SkippedUnknownKind    = SkipReason(diagnose.SkippedUnknownKind)
	SkippedBrokenTemplate = SkipReason(diagnose.SkippedBrokenTemplate)
	SkippedUnrendered     = SkipReason(diagnose.SkippedUnrendered)
	SkippedSwitchedOff    = SkipReason(diagnose.SkippedSwitchedOff)
	SkippedUnreadable     = SkipReason(diagnose.SkippedUnreadable)
)

// Failing reports whether the object at an index has an error.
func (r *Report) Failing(object int) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Object == object && f.Severity == schema.Error })
}

func (a *Analyzer) publicReports(ctx context.Context, reports []*diagnose.Report) []*Report {
	if ctx.Err() != nil {
		return nil
	}
	public := make([]*Report, len(reports))
	for i, r := range reports {
		public[i] = &Report{Path: r.Path, Findings: each(r.Findings, publicFinding), Objects: each(r.Objects, publicObject)}
		if r.Tally != nil {
			public[i].Undecided = each(r.Tally.Undecided, func(u diagnose.Undecided) Undecided { return Undecided{u.Object, u.Rule, u.Need} })
			public[i].Assertions, public[i].Remarks = r.Tally.Assertions, r.Tally.Remarks
		}
		if !a.Uncapped {
			public[i] = public[i].Capped()
		}
	}
	return public
}

func publicFinding(f diagnose.Finding) Finding {
	return Finding{
		Range: f.Range, Severity: f.Severity, Code: f.Code, Message: f.Message, Field: f.Field,
		Unknown: f.Unknown, Limit: f.Limit, Object: f.Object, Secret: f.Secret,
		Related: each(f.Related, func(r document.Related) Related { return Related{Location(r.Location), r.Message} }),
	}
}

func publicObject(o diagnose.Object) Object {
	return Object{o.GVK, o.Name, o.Line, SkipReason(o.Skipped), o.Template, o.Reads, o.Unread}
}
