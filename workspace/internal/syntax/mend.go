package syntax

import (
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// Mended is for questions about one place: if the document is broken, it
// returns one without what is in the way. All offsets stay as they are.
func (d *Document) Mended(offset int) *Document {
	if !d.Broken || d.format != formatYAML {
		return d
	}
	if mended := mend(d.Text); !mended.Broken {
		return mended
	}
	return Parse(Source{Text: outline(d.Text, offset)})
}

// mend blanks the lines that the parser stumbles over, a few at most.
func mend(s string) *Document {
	const attempts = 4
	d := Parse(Source{Text: s})
	for range attempts {
		if !d.Broken || d.Faults[0].Code != schema.CodeSyntax {
			break
		}
		d = Parse(Source{Text: blanked(d.Text, brokenLine(d.Text, d.Faults[0].Span.Start))})
	}
	return d
}

// brokenLine returns the line of a syntax error. A key without its colon is
// only noticed at the next colon, so then it is the line before.
func brokenLine(s string, offset int) text.Span {
	line := lineAt(s, offset)
	above := lineAt(s, len(strings.TrimRight(s[:line.Start], " \t\r\n")))
	if line.Start > 0 && strings.HasPrefix(s[offset:], ":") && !strings.Contains(s[above.Start:above.End], ":") && above != line {
		return above
	}
	return line
}

func lineAt(s string, offset int) text.Span {
	return text.Span{Start: text.LineStart(s, offset), End: text.LineEnd(s, offset)}
}

func blanked(s string, span text.Span) string {
	return s[:span.Start] + strings.Repeat(" ", span.End-span.Start) + s[span.End:]
}

var (
	entryStart = regexp.MustCompile(`^( *)((?:- +)*)(?:([\w./-]+):(?: +|$))?`)
	plainName  = regexp.MustCompile(`^["']?[\w./-]+["']?\s*$`)
)

// outline keeps only what says where the line at offset stands: the keys above
// it and beside them, and their simple values. It goes by indentation alone.
func outline(s string, offset int) string {
	start, end := text.LineStart(s, offset), text.LineEnd(s, offset)
	kept := []byte(s)
	keep := func(line text.Span, depth int) int {
		m := entryStart.FindStringSubmatch(s[line.Start:line.End])
		indent, keyColumn, length := len(m[1]), len(m[1])+len(m[2]), len(m[0])
		switch {
		case m[3] == "" || indent > depth:
			length = 0
		case keyColumn > depth: // an earlier item of the same list
			length = keyColumn
		case plainName.MatchString(s[line.Start+length:line.End]) && keyColumn == depth:
			length = line.End - line.Start
		}
		copy(kept[line.Start+length:], strings.Repeat(" ", line.End-line.Start-length))
		if length > 0 {
			return min(depth, indent)
		}
		return depth
	}
	own := len(entryStart.FindStringSubmatch(s[start:min(end, max(offset, start))])[1])
	for at, depth := start, own; at > 0; {
		line := text.Span{Start: text.LineStart(s, at-1), End: at - 1}
		depth, at = keep(line, depth), line.Start
	}
	for at := end + 1; at < len(s); at = text.LineEnd(s, at) + 1 {
		keep(text.Span{Start: at, End: text.LineEnd(s, at)}, 0)
	}
	return string(kept)
}
