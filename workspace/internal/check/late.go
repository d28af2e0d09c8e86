package check

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A LateCheck is a [Check] that is too slow for a keystroke. It runs after the verdicts, beside the builds, and delays no other finding.
type LateCheck interface {
	// Picks returns a test, for any goroutine, for the units that it may have something to say of, or nil if there are none.
	Picks(*query.Ctx) func(Unit) bool
	RunLate(*LatePass) LateResult
	// Rules returns the objects of a file that its notes may name, and whether they reach units which do not read the file.
	Rules(c *query.Ctx, path string) (rules []document.Identity, reachOthers bool)
}

// An Overseer is a [Check] that has something to say of the workspace, whichever of its files are checked.
type Overseer interface {
	Overview(*query.Ctx) Overview
}

// An Overview is a sentence for the summary, and warnings of one code. None is shown in a checked file that has an error.
type Overview struct {
	Remark   string
	Code     schema.Code
	Warnings []document.Related
}

// A Unit is a build, or else a file as it is written.
type Unit struct {
	Root render.Root
	File string
	// IsLoose means that the file is applied as it is, if at all.
	IsLoose bool
	// Has reports whether the file has a wanted object. It is nil if the answer must not wait for any other file.
	Has func(wanted func(kind schema.GroupKind, namespace string) bool) bool
}

// A LatePass is one unit for a check to look at.
type LatePass struct {
	Ctx *query.Ctx
	Unit
	// Subjects are its objects that go to a cluster whole, and that their kinds accept.
	Subjects []*Subject
}

// A Subject is one object of a [Unit].
type Subject struct {
	schema.GVK
	// Namespace is the one that it names.
	Namespace string
	// File is where it is written, or what it was built from. Written is its place there, unless it is built.
	File    string
	Written Position
	// Read parses it. It belongs to the goroutine of the pass.
	Read func() Manifest
}

// A Manifest is an object as it is sent.
type Manifest struct {
	// Value is nil if the build has run out of time. Old is what it updates, or nil.
	Value, Old schema.Object
	// Built is nil for an object as it is written.
	Built *render.Object
	// IsApplied means that it is not simply created, so that its tool adds labels or annotations.
	IsApplied bool
}

// A LateResult is all that a check has to say of a unit.
type LateResult struct {
	Problems []LateProblem
	Notes    []Note
	// Assertions counts those of tests that hold.
	Assertions int
}

// A LateProblem is a problem that a [LateCheck] has found in a subject.
type LateProblem struct {
	Problem
	Subject *Subject
	// Rule is the title of the rule that it comes from.
	Rule string
}

// A Note says what a rule has made of a subject.
type Note struct {
	Subject *Subject
	// Rule is a title, and Parts are the objects that make up the rule.
	Rule  string
	Parts []document.Place
	Outcome
	// Need says what an undecided rule lacks.
	Need string
}

// An Outcome is a rule's answer. The gravest is last.
type Outcome uint8

// The outcomes.
const (
	Passed Outcome = iota
	Undecided
	Warned
	Refused
)
