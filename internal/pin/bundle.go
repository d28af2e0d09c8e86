package pin

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// The names in a bundle, which is a folder.
const (
	IndexName = "index.json"
	// ContentName is the chart's folder, the file or the schema.
	ContentName = "content"
	// TemplatesName is the folder of the CRDs and XRDs that come with it.
	TemplatesName = "templates"
)

const indexVersion = 1

// An Index describes a bundle.
type Index struct {
	Version int    `json:"version"`
	Digest  string `json:"digest"`
	// Files has the [Hash] of each file, by its slash-separated name.
	Files map[string]string `json:"files"`
	// Stubs has each template without its schemas, by the name of its file. So only those in use need be read.
	Stubs map[string]schema.Object `json:"stubs,omitempty"`
	// Requires are the packages that a package depends on.
	Requires []Pin `json:"requires,omitempty"`
}

// NewIndex returns that of an empty bundle.
func NewIndex(digest string) Index {
	return Index{Version: indexVersion, Digest: digest, Files: map[string]string{}, Stubs: map[string]schema.Object{}}
}

// ParseIndex reports false for a text that is not the index of a digest.
func ParseIndex(text []byte, digest string) (index Index, ok bool) {
	ok = json.Unmarshal(text, &index) == nil && index.Version == indexVersion && index.Digest == digest && index.Files != nil
	for name := range index.Files {
		ok = ok && fs.ValidPath(name) && filepath.IsLocal(name)
	}
	for name := range index.Stubs {
		ok = ok && index.Files[name] != ""
	}
	return index, ok
}

// IsContent reports whether a name in a bundle is a part of what was fetched, and no template taken from it.
func IsContent(name string) bool { return strings.HasPrefix(name, ContentName) }

// IsForeign reports whether a file has been added to the content. File managers leave hidden ones.
func (index Index) IsForeign(name string) bool {
	return IsContent(name) && index.Files[name] == "" && !strings.HasPrefix(path.Base(name), ".")
}

// Hash returns the SHA-256 of some bytes, in hex.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
