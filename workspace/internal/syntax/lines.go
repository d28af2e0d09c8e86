package syntax

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// yamlLines turns the parser's lines and columns into offsets. The parser has
// more line breaks than an editor, and counts columns in code points.
type yamlLines struct {
	text   string
	starts []int
	// last is the previous answer. Nodes are asked for in order, so going on
	// from it keeps one very long line from costing quadratic time.
	last struct{ line, column, offset int }
}

func (d *Document) yamlLines() *yamlLines {
	if d.lines != nil {
		return d.lines
	}
	starts := []int{len(d.Text) - len(strings.TrimPrefix(d.Text, text.BOM))}
	for i, r := range d.Text {
		if isBreak(r) && !strings.HasPrefix(d.Text[i:], "\r\n") {
			starts = append(starts, i+utf8.RuneLen(r))
		}
	}
	d.lines = &yamlLines{text: d.Text, starts: starts}
	return d.lines
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

// offset takes a line and column that count from 1.
func (l *yamlLines) offset(line, column int) int {
	if line > len(l.starts) {
		return len(l.text)
	}
	line = max(line, 1)
	at := &l.last
	if at.line != line || at.column > column {
		at.line, at.column, at.offset = line, 1, l.starts[line-1]
	}
	for ; at.column < column && at.offset < len(l.text); at.column++ {
		_, size := utf8.DecodeRuneInString(l.text[at.offset:])
		at.offset += size
	}
	return at.offset
}

func (d *Document) offset(n *yaml.Node) int { return d.yamlLines().offset(n.Line, n.Column) }

// skipBlanks passes over white space and comments.
func skipBlanks(s string, offset int) int {
	for offset < len(s) {
		switch r, size := utf8.DecodeRuneInString(s[offset:]); {
		case r == '#':
			offset = text.LineEnd(s, offset)
		case isBlank(r):
			offset += size
		default:
			return offset
		}
	}
	return len(s)
}

var anchor = regexp.MustCompile(`^&[\w-]*`)

// skipProperties passes over the anchor and tag that a node may start with.
func skipProperties(s string, offset int) int {
	for offset < len(s) && (s[offset] == '&' || s[offset] == '!') {
		length := strings.IndexFunc(s[offset:], isBlank)
		if s[offset] == '&' {
			length = len(anchor.FindString(s[offset:]))
		}
		if length < 0 {
			return len(s)
		}
		offset = skipBlanks(s, offset+length)
	}
	return offset
}
