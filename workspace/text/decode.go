package text

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark. Files lose it in [Decode], but an editor may send it.
const BOM = "\uFEFF"

// Decode reads a file's bytes as kubectl does: a byte order mark selects UTF-8
// or UTF-16 and is dropped, and bytes that are not UTF-8 become U+FFFD.
func Decode(data []byte) string {
	if utf8.Valid(data) {
		return string(bytes.TrimPrefix(data, []byte(BOM)))
	}
	// These decoders replace what they cannot read, so there is no error to handle.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(bytes.ToValidUTF8(decoded, []byte("\uFFFD")))
}
