package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// marker is typed at the cursor, so that the ordinary parser tells where that is.
const marker = "crdlsCURSOR"

// A Cursor is a place where something is being typed.
type Cursor struct {
	// Value is the document, without the key that is being typed.
	Value any
	// Path leads to the mapping if a key is being typed, else to the value.
	Path  schema.Path
	InKey bool
	// Token is what is written of the key or value, and Style how.
	Token text.Span
	Style Style
	// Text is the token's decoded text, and Offset the cursor in it.
	Text   string
	Offset int
	// Lead must be typed before the token: a space after a colon, or a list's dash.
	Lead string
	// Flow means inside braces or brackets, and JSON that the document is JSON.
	Flow, JSON bool
	// Colon means that the key has its colon, and Filled that it has a value.
	Colon, Filled bool
	// Alone means that the key has no siblings.
	Alone bool

	document *Document
	node     *Node
	at       int
	// added is the number of bytes that the repair put in at the cursor.
	added int
}

// A completion is text that may make the cursor's line whole.
type completion struct {
	// lead and the marker go at the cursor, and tail at tailAt.
	lead, tail string
	tailAt     int
}

var (
	bareKey  = regexp.MustCompile(`^[ \t]*(- +)*[^\s:#"'{}\[\],&*!|>-]?[^\s:#"'{}\[\],]*$`)
	openKey  = regexp.MustCompile(`^[ \t]*(- +)*[^\s#]+:$`)
	bareDash = regexp.MustCompile(`^[ \t]*(- +)*-$`)
	wordRest = regexp.MustCompile(`^[^\s:#,{}\[\]]*`)
	lineRest = regexp.MustCompile(`^([ \t]+#.*|[ \t]*)$`)
	jsonOpen = regexp.MustCompile(`^\s*\{\s*"`)
)

// CursorAt says what is being typed at an offset. ok is false where nothing
// can be, as in a comment.
func CursorAt(source Source, offset int) (c Cursor, ok bool) {
	if source.format == formatBadSeparator || offset < 0 || offset > len(source.Text) || strings.Contains(source.Text, marker) {
		return Cursor{}, false
	}
	c, parsed := cursorIn(source.Text, offset)
	if !parsed {
		// Only mend what is broken elsewhere, or we would offer keys where none can stand.
		line := lineAt(source.Text, offset)
		if rest := blanked(source.Text, line); Parse(Source{Text: rest}).Broken {
			mended := mend(rest).Text
			if c, parsed = cursorIn(mended[:line.Start]+source.Text[line.Start:line.End]+mended[line.End:], offset); !parsed {
				c, _ = cursorIn(outline(source.Text, offset), offset)
			}
		}
	}
	c.JSON = jsonOpen.MatchString(source.Text)
	return c, c.node != nil
}

func cursorIn(s string, offset int) (c Cursor, parsed bool) {
	for _, try := range completionsAt(s, offset) {
		typed := try.lead + marker
		d := Parse(Source{Text: s[:offset] + typed + s[offset:try.tailAt] + try.tail + s[try.tailAt:]})
		if d.Broken {
			continue
		}
		token, found := d.TokenAt(offset + len(typed) - 1)
		if !found || !strings.Contains(token.Text, marker) {
			return Cursor{}, true
		}
		if token.IsKey || !strings.HasPrefix(try.tail, ":") { // else the colon fell into a block of text
			return newCursor(d, token, offset, try), true
		}
	}
	return Cursor{}, false
}

// completionsAt lists the ways in which a half-typed line may have been meant, the likeliest first.
func completionsAt(s string, offset int) []completion {
	end := text.LineEnd(s, offset)
	before, after := s[text.LineStart(s, offset):offset], s[offset:end]
	wordEnd := offset + len(wordRest.FindString(after))
	var tries []completion
	switch last := lineRest.MatchString(s[wordEnd:end]); {
	case last && bareDash.MatchString(before):
		tries = []completion{{" ", ":", wordEnd}}
	case last && bareKey.MatchString(before):
		tries = []completion{{"", ":", wordEnd}, {"", ": ,", wordEnd}}
		if line := text.LineStart(s, offset); strings.TrimSpace(s[line:end]) == "" {
			tries = append(tries, completion{"- ", ":", wordEnd})
		}
	case openKey.MatchString(before) && lineRest.MatchString(after) && !strings.Contains(before, "${"):
		tries = []completion{{" ", "", offset}}
	}
	tries = append(tries, completion{tailAt: offset}, completion{tail: ",", tailAt: wordEnd})
	if closers := closersFor(before + after); closers != "" {
		tries = append(tries, completion{tail: closers, tailAt: end}, completion{tail: closers + ":", tailAt: end})
	}
	return tries
}

// closersFor returns the quotes and brackets that a line leaves open, as the text that closes them.
func closersFor(line string) string {
	var open []byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case (c == '"' || c == '\'') && (i == 0 || !isWordByte(line[i-1])):
			end := closingQuote(line+" ", i)
			if end > len(line) {
				open = append(open, c)
			}
			i = end - 1
		case c == '[' || c == '{':
			open = append(open, c+2) // in ASCII each closer comes two after its opener
		case len(open) > 0 && c == open[len(open)-1]:
			open = open[:len(open)-1]
		}
	}
	slices.Reverse(open)
	return string(open)
}

func newCursor(d *Document, token Token, offset int, try completion) Cursor {
	before, after, _ := strings.Cut(token.Text, marker)
	place := d.Find(token.Path)
	c := Cursor{
		Value: d.Value, Path: token.Path, InKey: token.IsKey, Style: token.Style,
		Text: before + after, Offset: len(before), Lead: try.lead,
		Flow:     place.Parent != nil && (place.Parent.Style == FlowMapping || place.Parent.Style == FlowList),
		document: d, node: token.Node, at: offset, added: len(try.lead) + len(marker),
	}
	c.Token = text.Span{Start: min(token.Span.Start, offset), End: max(token.Span.End-c.added, offset)}
	if try.tail != "" {
		c.Token.End = min(c.Token.End, try.tailAt)
	}
	if !token.IsKey {
		if token.Path.Set(d.Value, c.Text); len(token.Path) == 0 {
			c.Value = c.Text
		}
		return c
	}
	c.Path = token.Path.Parent()
	delete(schema.Get[schema.Object](d.Value, c.Path...), token.Path.Key())
	c.Colon = !strings.Contains(try.tail, ":") && strings.HasPrefix(strings.TrimLeft(d.Text[token.Span.End:], " \t"), ":")
	c.Filled = !place.Value.IsEmpty()
	c.Alone = place.Parent != nil && len(place.Parent.Entries) == 1
	return c
}

// SpanOf returns the span of a range of Text around the cursor.
func (c Cursor) SpanOf(r schema.Range) text.Span {
	span := text.Span{Start: c.at, End: c.at}
	if r.Start < c.Offset {
		span.Start = min(c.document.Inside(c.node, schema.Range{Start: r.Start, End: r.Start + 1}).Start, c.at)
	}
	if end := r.End + len(marker); r.End > c.Offset {
		span.End = max(c.document.Inside(c.node, schema.Range{Start: end - 1, End: end}).End-c.added, c.at)
	}
	span.End = min(span.End, c.Token.End) // Text may end in brackets that only the repair has closed
	return span
}
