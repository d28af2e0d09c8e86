package document

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Place is where something is written, as a path. It becomes a [Location] only if a finding needs one.
type Place struct {
	File string
	// Object says which object of the file is meant; zero means the first.
	Object Identity
	Path   schema.Path
	// Inner leads on into the YAML that the string at Path holds, if it is not nil.
	Inner       schema.Path
	InnerObject Identity
	// Span, if set, is used in place of the paths: in a text template, which is no YAML, or for a file's first changed line.
	Span *text.Span
	// Note says what part the place has in a finding, if that needs saying.
	Note string
	// Foreign means that the text at fault is fetched, and this is only where that is named.
	Foreign bool
}

// Child returns the place some steps below p.
func (p Place) Child(steps ...any) Place {
	if p.Inner != nil {
		p.Inner = p.Inner.Child(steps...)
	} else {
		p.Path = p.Path.Child(steps...)
	}
	return p
}
