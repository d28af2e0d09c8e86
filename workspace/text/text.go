// Package text owns every conversion between byte offsets and the lines and
// columns that people and editors use. All other code works in offsets.
//
// Invariant: no offset or position, however far outside the text, causes a panic.
package text

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Span is a half-open range of bytes.
type Span struct{ Start, End int }

// Shift moves a span that counts from the start of a part into the whole.
func (s Span) Shift(by int) Span { return Span{s.Start + by, s.End + by} }

// Touches reports whether a cursor at offset is in the span or at its end.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// A Position is a place in a text that stays meaningful without the text.
// Everything counts from 0.
type Position struct {
	Line int
	// Column counts code points, as terminals and CI do; UTF16 counts as editors do.
	Column, UTF16 int
}

// Compare orders positions.
func (p Position) Compare(q Position) int {
	if p.Line != q.Line {
		return p.Line - q.Line
	}
	return p.Column - q.Column
}

// A Range is a half-open range of positions.
type Range struct{ Start, End Position }

// An Edit replaces a range.
type Edit struct {
	Range   Range
	NewText string
}

// A Mapper converts between offsets and positions in one text.
// Lines end in LF, CRLF or CR, as in the Language Server Protocol.
type Mapper struct {
	text   string
	starts []int
	// ascii makes columns equal offsets, which saves counting along a very long line.
	ascii bool
}

// NewMapper indexes the lines of a text.
func NewMapper(text string) *Mapper {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	ascii := true
	for i := range len(text) {
		switch c := text[i]; {
		case '\r' < c && c < utf8.RuneSelf: // nearly all, so they take one test
		case c >= utf8.RuneSelf:
			ascii = false
		case c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n"):
			starts = append(starts, i+1)
		}
	}
	return &Mapper{text, starts, ascii}
}

// Line returns a line without its line break, or "" if there is no such line.
func (m *Mapper) Line(line int) string {
	if line < 0 || line >= len(m.starts) {
		return ""
	}
	start := m.starts[line]
	return m.text[start:LineEnd(m.text, start)]
}

// Position returns the position of an offset.
func (m *Mapper) Position(offset int) Position {
	offset = min(max(offset, 0), len(m.text))
	p := Position{Line: sort.SearchInts(m.starts, offset+1) - 1}
	if column := offset - m.starts[p.Line]; m.ascii {
		return Position{p.Line, column, column}
	}
	for _, r := range m.text[m.starts[p.Line]:offset] {
		p.Column++
		p.UTF16 += utf16.RuneLen(r)
	}
	return p
}

// Range returns the range of a span.
func (m *Mapper) Range(s Span) Range { return Range{m.Position(s.Start), m.Position(s.End)} }

// Offset returns the offset of an editor's position. One beyond the end of a
// line or of the text means that end.
func (m *Mapper) Offset(line, utf16Column int) int {
	if line >= len(m.starts) {
		return len(m.text)
	}
	line = max(line, 0)
	offset, rest := m.starts[line], m.Line(line)
	for rest != "" {
		r, size := utf8.DecodeRuneInString(rest)
		if utf16Column -= utf16.RuneLen(r); utf16Column < 0 {
			break
		}
		offset, rest = offset+size, rest[size:]
	}
	return offset
}

// LineStart returns the offset at which the line that holds offset starts.
func LineStart(text string, offset int) int {
	return strings.LastIndexAny(text[:min(max(offset, 0), len(text))], "\r\n") + 1
}

// LineEnd returns the offset of the next line break, or the end of the text.
func LineEnd(text string, offset int) int {
	offset = min(max(offset, 0), len(text))
	if i := strings.IndexAny(text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(text)
}

// LineBreak returns the line break that a text uses.
func LineBreak(text string) string {
	if strings.HasPrefix(text[LineEnd(text, 0):], "\r\n") {
		return "\r\n"
	}
	return "\n"
}
