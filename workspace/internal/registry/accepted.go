package registry

import (
	"crypto/sha256"

	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A templateInFile is a template by its digest.
type templateInFile struct {
	Path   string
	Digest [sha256.Size]byte
}

// accepted has an answer for each template whose CRDs need not be validated again. It lasts as long as what the template is read from.
var accepted = query.Define("registry.accepted", func(c *query.Ctx, t templateInFile) bool {
	document.DialectOf(c)
	return files.Content.Get(c, t.Path) != nil
}).Saved()

// SaveAccepted adds to what the memo saves which templates the server has accepted. A large CRD takes a tenth of a second to validate.
func SaveAccepted(c *query.Ctx) {
	for _, e := range Whole(c).Entries() {
		if source := SourceOf(e); e.Accepted.Load() {
			accepted.Get(c, templateInFile{source.File.Path, source.digest})
		}
	}
}
