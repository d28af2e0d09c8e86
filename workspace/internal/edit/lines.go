package edit

import (
	"iter"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A line is without its line break.
type line struct {
	text.Span
	indent int
	// content is what follows the indentation.
	content string
}

func lineAt(s string, offset int) line {
	span := text.Span{Start: text.LineStart(s, offset), End: text.LineEnd(s, offset)}
	content := strings.TrimLeft(s[span.Start:span.End], " ")
	return line{span, span.End - span.Start - len(content), content}
}

func (l line) isBlank() bool   { return strings.TrimSpace(l.content) == "" }
func (l line) isComment() bool { return strings.HasPrefix(l.content, "#") }

// nextLine returns the start of the line after the one that ends at an offset.
func nextLine(s string, end int) int {
	if strings.HasPrefix(s[end:], "\r\n") {
		end++
	}
	return min(end+1, len(s))
}

// linesFrom yields the lines from the one that starts at an offset.
func linesFrom(s string, start int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for start < len(s) {
			l := lineAt(s, start)
			if !yield(l) {
				return
			}
			start = nextLine(s, l.End)
		}
	}
}

// linesAbove yields, upwards, the lines before the one that starts at an offset.
func linesAbove(s string, start int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for start > 0 {
			l := lineAt(s, len(strings.TrimSuffix(strings.TrimSuffix(s[:start], "\n"), "\r")))
			if !yield(l) {
				return
			}
			start = l.Start
		}
	}
}

// startOf returns where the lines of an entry start: with the comments that are lined up right above its key.
func (e *Editor) startOf(key line) int {
	start := key.Start
	for above := range linesAbove(e.d.Written, start) {
		if !above.isComment() || above.indent != key.indent {
			break
		}
		start = above.Start
	}
	return start
}

// endOf returns where the last line of an entry ends: after its value, and the comments that are indented below its key.
func (e *Editor) endOf(key, value *syntax.Node) int {
	s := e.d.Written
	end, column := text.LineEnd(s, max(key.Span.End, value.Span.End)), e.column(key.Span.Start)
	for below := range linesFrom(s, nextLine(s, end)) {
		if below.isBlank() {
			continue
		} else if !below.isComment() || below.indent <= column {
			break
		}
		end = below.End
	}
	return end
}

// shift returns the edits that indent the lines of a span by more spaces, or by fewer.
func shift(s string, lines text.Span, by int) (edits []Edit) {
	for l := range linesFrom(s[:lines.End], lines.Start) {
		switch {
		case l.Start == l.End:
		case by > 0:
			edits = append(edits, Insert(l.Start, strings.Repeat(" ", by)))
		case by < 0 && l.indent > 0:
			edits = append(edits, Edit{Span: text.Span{Start: l.Start, End: l.Start + min(-by, l.indent)}})
		}
	}
	return edits
}
