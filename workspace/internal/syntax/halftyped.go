package syntax

import (
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// keyWithoutColon is a line with a name that has no colon, or no space after it.
var keyWithoutColon = regexp.MustCompile(`^ *(?:- +)*(([\w./-]*\w[\w./-]*)(?::\S.*?)?)(?:\s+#.*|\s*)$`)

// halfTypedKey finds a key without its colon on the line of text before that of a parser's error.
// YAML reads the first key of a mapping as a value until it meets a colon, so it stumbles only
// over the next one. The proof is that adding the colon lets the parser get further.
func (d *Document) halfTypedKey(offset int) (key text.Span, found bool) {
	s := d.terminated()
	for start := text.LineStart(s, offset); start > 0; {
		line := lineAt(s, len(strings.TrimRight(s[:start], " \t\r\n")))
		if start = line.Start; strings.HasPrefix(strings.TrimSpace(s[line.Start:line.End]), "#") {
			continue
		}
		at := keyWithoutColon.FindStringSubmatchIndex(s[line.Start:line.End])
		if at == nil {
			break
		}
		key = text.Span{Start: at[2], End: at[3]}.Shift(line.Start)
		return key, lineReached(s[:line.Start+at[5]]+":"+s[key.End:]) > lineReached(s)
	}
	return text.Span{}, false
}
