// Package yamlout writes the YAML that crd-ls prints and stores.
package yamlout

import (
	"encoding/json"
	"fmt"
	"regexp"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// rawInJSON matches what JSON leaves unescaped, but a YAML parser refuses or takes for a line break.
var rawInJSON = regexp.MustCompile(`[\x{7F}-\x{9F}\x{FEFF}\x{FFFE}\x{FFFF}]`)

// Marshal is [yaml.Marshal] for strings with any character. That function reads
// the value's JSON as YAML, so the JSON must be valid in both languages.
func Marshal(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return yaml.JSONToYAML(rawInJSON.ReplaceAllFunc(encoded, func(character []byte) []byte {
		r, _ := utf8.DecodeRune(character)
		return fmt.Appendf(nil, `\u%04x`, r)
	}))
}
