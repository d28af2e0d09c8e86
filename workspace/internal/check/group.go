package check

import (
	"path/filepath"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A GroupCheck is a [Check] that looks at all objects that go together at once: those of a cluster, of a build, or of a folder of loose files.
// It sees what was noted of each when that was judged, so a group without problems is not parsed again.
type GroupCheck interface {
	RunGroup(*Group) []MemberProblem
}

// OnlyGroups is for embedding in a [GroupCheck] or a [LateCheck] that has nothing to say of one object.
type OnlyGroups struct{}

// Applies implements [Check].
func (OnlyGroups) Applies(*query.Ctx, schema.GVK) bool { return false }

// Run implements [Check].
func (OnlyGroups) Run(*Pass) []Problem { return nil }

// A Group is some objects that go together.
type Group struct {
	Ctx     *query.Ctx
	Members []Member
	// Loose means that they are as they are written, and may be alternatives.
	Loose bool
	// Value parses a member.
	Value func(member int) schema.Object
	// Earlier returns what the members that have changed were at the base, and those that are gone. It is empty if one may only be unread.
	Earlier func() []Member
}

// A Member is one object of a [Group].
type Member struct {
	schema.GroupKind
	// WrittenName is its name before a build changed that.
	Name, WrittenName string
	*index.Links
	// File is where it is written, or what it was built from. Unit is the same for the members of one file or build.
	File string
	Unit int
	// Faulty means that it has an error, and MayRepeat that it is meant to be applied over another.
	Faulty, MayRepeat bool
	// Apart means that it may never meet the members of other builds.
	Apart bool
}

// Folder returns that of its file.
func (m *Member) Folder() string { return filepath.Dir(m.File) }

// A MemberProblem is a problem of a member.
type MemberProblem struct {
	schema.Problem
	Member int
	// Other, if it has a Message, is a member that has a part in it.
	Other Relative
}

// A Relative is a place in a member.
type Relative struct {
	Member  int
	Path    schema.Path
	Message string
}
