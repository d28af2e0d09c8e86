package verdict

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// Tidy makes one short line of the server's explanation.
func Tidy(detail string) string {
	detail = strings.Join(strings.Fields(detail), " ")
	return schema.Shorten(examplesAndRegexp.ReplaceAllString(detail, ""), 300)
}

// Either lists alternatives: "a, b or c".
func Either(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

func join(headline, detail string) string {
	if strings.HasSuffix(headline, detail) {
		return headline
	}
	return headline + ": " + detail
}
