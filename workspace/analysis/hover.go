package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/ide"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Doc tells about a kind or a field. All of it is plain text.
type Doc struct {
	Name, Type           string
	Required, Deprecated bool
	// Declared means that the schema names the field; a key of a map is not.
	Declared    bool
	Description string
	Facts       []Fact
	// Source is where a template defines it, and SourceName that place for people.
	Source     *Location
	SourceName string
}

// A Fact is one line of a [Doc]: a label, some code, and perhaps a remark.
type Fact struct {
	Label  string
	Code   []string
	Remark string
}

// Hover tells about what is under a cursor.
func Hover(s *workspace.Snapshot, f *workspace.File, offset int) (*Doc, text.Range) {
	doc, at := ide.Hover(ask(context.Background(), s), f.Path, offset)
	return publicDoc(doc), at
}

// Explain tells about KIND[.FIELD...] as hover would in a file at from, and
// about the fields below it. The kind may be a plural or a short name, and may
// be followed by its group. If apiVersions are given, it must be in one of them.
func Explain(s *workspace.Snapshot, from, name string, apiVersions []string) (doc *Doc, children []*Doc, err error) {
	found, below, err := ide.Explain(ask(context.Background(), s), from, name, apiVersions)
	return publicDoc(found), each(below, publicDoc), err
}

func publicDoc(d *ide.Doc) *Doc {
	if d == nil {
		return nil
	}
	facts := each(d.Facts, func(f ide.Fact) Fact { return Fact(f) })
	return &Doc{d.Name, d.Type, d.Required, d.Deprecated, d.Declared, d.Description, facts, (*Location)(d.Source), d.SourceName}
}
