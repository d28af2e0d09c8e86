package syntax

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

var safePlain = regexp.MustCompile(`^[A-Za-z0-9_/.$][A-Za-z0-9_/.$=+@*-]*( [A-Za-z0-9_/.=+-]+)*$`)

// Spell writes a value so that kubectl reads it back unchanged, in block and flow style.
func Spell(value any) string {
	if s, ok := value.(string); ok && safePlain.MatchString(s) && !strings.HasPrefix(s, "...") {
		if read, _ := plainValue(s); read == s {
			return s
		}
	}
	return SpellJSON(value)
}

// SpellJSON writes a value as JSON that is also one line of YAML.
func SpellJSON(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "null"
	}
	return unprintable.ReplaceAllStringFunc(strings.TrimSuffix(b.String(), "\n"), func(character string) string {
		return fmt.Sprintf(`\u%04x`, []rune(character)[0])
	})
}

// SpellAs is [Spell] with the quotes of a style, if it has any.
func SpellAs(s string, style Style) string {
	switch {
	case style == SingleQuoted && !strings.ContainsAny(s, "\r\n"):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	case style == DoubleQuoted:
		return SpellJSON(s)
	}
	return Spell(s)
}

// ReadsAs reports whether a string may be written without quotes.
func ReadsAs(s string, inFlow bool) bool {
	entry := "key: " + s
	if inFlow {
		entry = "{" + entry + "}"
	}
	return schema.Get[any](Parse(Source{Text: entry}).Value, "key") == s
}
