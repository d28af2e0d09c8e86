package syntax

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// scalar finds where a scalar ends, which the parser does not say.
func (d *Document) scalar(n *yaml.Node) *Node {
	start := d.offset(n)
	node := &Node{Text: n.Value, Span: text.Span{Start: start, End: start}}
	switch {
	case n.Style&yaml.SingleQuotedStyle != 0:
		node.Style = SingleQuoted
	case n.Style&yaml.DoubleQuotedStyle != 0:
		node.Style = DoubleQuoted
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		node.Style = BlockScalar
	case n.Value == "":
		return node
	}
	start = skipProperties(d.Text, start)
	node.Span = text.Span{Start: start, End: min(start+1, len(d.Text))}
	switch {
	case node.Style == SingleQuoted || node.Style == DoubleQuoted:
		node.Span.End = closingQuote(d.Text, start)
	case node.Style == Plain && strings.HasPrefix(d.Text[start:], n.Value):
		node.Span.End = start + len(n.Value)
	default:
		for offset, span := range d.characters(node) {
			if r, _ := utf8.DecodeRuneInString(n.Value[offset:]); !isBlank(r) {
				node.Span.End = span.End
			}
		}
	}
	return node
}

// closingQuote returns the end of the quoted scalar that starts at offset.
func closingQuote(s string, offset int) int {
	for i := offset + 1; i < len(s); i++ {
		switch quote := s[offset]; {
		case quote == '"' && s[i] == '\\', quote == '\'' && strings.HasPrefix(s[i:], "''"):
			i++
		case s[i] == quote:
			return i + 1
		}
	}
	return len(s)
}

// characters pairs the offset of each character of a scalar's decoded text with
// the span that spells it. Folding and indentation only ever change white
// space, so it is enough to keep the other characters in step.
func (d *Document) characters(n *Node) iter.Seq2[int, text.Span] {
	return func(yield func(int, text.Span) bool) {
		s, at := d.Text, n.Span.Start
		switch n.Style {
		case SingleQuoted, DoubleQuoted:
			at++
		case BlockScalar:
			at = text.LineEnd(s, at)
		}
		for offset, r := range n.Text {
			span := nextCharacter(s, min(at, len(s)), r, n.Style)
			if at = span.End; !yield(offset, span) {
				return
			}
		}
	}
}

// nextCharacter finds the spelling of r at or after offset. White space that
// was not written as such gets an empty span.
func nextCharacter(s string, offset int, r rune, style Style) text.Span {
	for at := offset; at < len(s); {
		written, size := utf8.DecodeRuneInString(s[at:])
		if written == '\u0085' || written == '\r' && !strings.HasPrefix(s[at:], "\r\n") {
			written = '\n' // as the parser reads it
		}
		switch {
		case style == DoubleQuoted && written == '\\':
			if next, _ := utf8.DecodeRuneInString(s[at+1:]); isBreak(next) {
				at++
				continue
			}
			escape := text.Span{Start: at, End: min(at+escapeLength(s[at:], r), len(s))}
			switch spellsBlank := isBlankEscape(s[at:]); {
			case isBlank(r) && (at > offset || !spellsBlank):
				return text.Span{Start: offset, End: offset}
			case !isBlank(r) && spellsBlank: // it was taken for white space that folding has made
				at += escapeLength(s[at:], ' ')
				continue
			}
			return escape
		case style == SingleQuoted && r == '\'' && written == r:
			return text.Span{Start: at, End: min(at+2, len(s))}
		case written == r, !isBlank(written) && !isBlank(r):
			return text.Span{Start: at, End: at + size}
		case !isBlank(written):
			return text.Span{Start: offset, End: offset}
		}
		at += size
	}
	return text.Span{Start: offset, End: offset}
}

// isBlankEscape reports whether a text starts with the escape of a blank character.
func isBlankEscape(s string) bool {
	escape := s[:min(escapeLength(s, ' '), len(s))]
	if len(escape) <= 2 {
		return strings.ContainsAny(escape, " \ttnrNLP")
	}
	code, err := strconv.ParseInt(escape[2:], 16, 32)
	return err == nil && isBlank(rune(code))
}

func escapeLength(escape string, r rune) int {
	switch {
	case strings.HasPrefix(escape, `\x`):
		return 4
	case strings.HasPrefix(escape, `\u`) && r > 0xFFFF: // JSON's surrogate pair
		return 12
	case strings.HasPrefix(escape, `\u`):
		return 6
	case strings.HasPrefix(escape, `\U`):
		return 10
	}
	return 2
}

// Inside returns the span that spells a range of a scalar's decoded text.
func (d *Document) Inside(n *Node, within schema.Range) text.Span {
	if n.Style == Plain && n.Span.End-n.Span.Start == len(n.Text) {
		start := min(max(within.Start, 0), len(n.Text))
		return text.Span{Start: start, End: min(max(within.End, start), len(n.Text))}.Shift(n.Span.Start)
	}
	found := text.Span{Start: -1, End: n.Span.Start}
	if n.Style == SingleQuoted || n.Style == DoubleQuoted {
		found.End = min(found.End+1, n.Span.End)
	}
	for offset, span := range d.characters(n) {
		if offset >= max(within.Start, within.End) {
			break
		}
		if found.End = span.End; offset >= within.Start && found.Start < 0 {
			found.Start = span.Start
		}
	}
	if found.Start < 0 {
		found.Start = found.End
	}
	return found
}

// DecodedOffset returns the offset in a scalar's decoded text of a cursor in its spelling.
func (d *Document) DecodedOffset(n *Node, cursor int) int {
	for offset, span := range d.characters(n) {
		if span.End > cursor {
			return offset
		}
	}
	return len(n.Text)
}
