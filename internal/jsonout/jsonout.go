// Package jsonout writes the JSON that crd-ls prints and stores.
package jsonout

import (
	"encoding/json"
	"io"
)

// Write writes a value indented, and leaves <, > and & as they are.
func Write(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
