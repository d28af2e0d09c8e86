package syntax

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

func checkSpan(t *testing.T, what, s string, span text.Span) {
	t.Helper()
	if span.Start < 0 || span.Start > span.End || span.End > len(s) {
		t.Fatalf("%s in %q is %v, outside the text", what, s, span)
	}
}

func spelt(s string, span text.Span) string { return s[span.Start:span.End] }

func eachPath(value any, path schema.Path, visit func(schema.Path)) {
	visit(path)
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			eachPath(child, path.Child(key), visit)
		}
	case []any:
		for i, child := range value {
			eachPath(child, path.Child(i), visit)
		}
	}
}

func checkPlaces(t *testing.T, file string) {
	mapper := text.NewMapper(file)
	for _, chunk := range Split(file) {
		d := Parse(chunk.Source)
		if !strings.HasPrefix(file[chunk.Start:], d.Text) {
			t.Fatalf("%q is not at %d in %q", d.Text, chunk.Start, file)
		}
		for _, fault := range d.Faults {
			checkSpan(t, fault.Message, d.Text, fault.Span)
		}
		index := d.KeyIndex()
		eachPath(d.Value, nil, func(path schema.Path) {
			for _, p := range []schema.Problem{{Path: path}, {Path: path, OnKey: true}, {Path: path.Child("absent")}, {Path: path, Within: &schema.Range{Start: 2, End: 2}}} {
				span, _ := d.Blame(p)
				checkSpan(t, "the blame for "+p.Path.String(), d.Text, span)
				offset := chunk.Start + span.Start
				at := mapper.Position(offset)
				if back := mapper.Offset(at.Line, at.UTF16); back != offset && !strings.HasPrefix(file[back:], "\r\n") {
					t.Fatalf("offset %d in %q comes back as %d", offset, file, back)
				}
			}
			checkPlace(t, d, index, path)
		})
	}
}

var rareNumber = regexp.MustCompile(`^-?(\.inf|\.nan|0|[0-9.]+e[-+][0-9]+)$`)

func checkPlace(t *testing.T, d *Document, index *KeyIndex, path schema.Path) {
	place := d.Find(path)
	if !place.Exact {
		// A tag or a rare number can give a key another name, and what only kubectl's parser reads has no tree.
		if missing, _ := path[place.Depth].(string); !strings.Contains(d.Text, "!") && d.parsed != nil && len(d.Faults) == 0 && !rareNumber.MatchString(missing) {
			t.Fatalf("%v is not found in %q", path, d.Text)
		}
		return
	}
	if span, exact := index.Find(path); !exact || span != place.Name().Span {
		t.Fatalf("in %q the index has %v at %v, not at %v", d.Text, path, span, place.Name().Span)
	}
	for _, n := range []*Node{place.Name(), place.Value} {
		if checkSpan(t, path.String(), d.Text, n.Span); n.IsScalar() {
			checkScalar(t, d, n)
		}
	}
}

// checkScalar holds that each visible character is found where it, or an escape, is written.
func checkScalar(t *testing.T, d *Document, n *Node) {
	checkSpan(t, "all of "+n.Text, d.Text, d.Inside(n, schema.Range{Start: -1, End: len(n.Text) + 1}))
	for i, r := range n.Text[:min(len(n.Text), 200)] {
		if isBlank(r) || r == utf8.RuneError {
			continue
		}
		span := d.Inside(n, schema.Range{Start: i, End: i + utf8.RuneLen(r)})
		checkSpan(t, "a character of "+n.Text, d.Text, span)
		written := spelt(d.Text, span)
		escaped := n.Style == DoubleQuoted && strings.HasPrefix(written, `\`) || n.Style == SingleQuoted && r == '\'' && written == "''"
		if written != string(r) && !escaped || span.Start < n.Span.Start || span.End > n.Span.End {
			t.Fatalf("in %q, %q of %q (at %v) is found as %q at %v", d.Text, r, n.Text, n.Span, written, span)
		}
	}
}

func checkCursor(t *testing.T, file string, offset int) {
	chunk, found := ChunkAt(file, offset)
	if !found || offset < len(file) && !utf8.RuneStart(file[offset]) {
		return
	}
	s, offset := chunk.Text, offset-chunk.Start
	if c, ok := CursorAt(chunk.Source, offset); ok {
		if checkSpan(t, "the cursor's token", s, c.Token); !c.Token.Touches(offset) || c.Offset > len(c.Text) {
			t.Fatalf("the cursor at %d in %q is not in its token: %+v", offset, s, c)
		}
		for _, r := range []schema.Range{{End: len(c.Text)}, {End: c.Offset}, {Start: c.Offset, End: len(c.Text)}} {
			checkSpan(t, "a range around the cursor", s, c.SpanOf(r))
		}
	}
	d := Parse(chunk.Source).Mended(offset)
	if len(d.Text) != len(s) {
		t.Fatalf("mending %q at %d moves its text: %q", s, offset, d.Text)
	}
	if token, ok := d.TokenAt(offset); ok {
		if checkSpan(t, "the token", s, token.Span); !token.Span.Touches(offset) {
			t.Fatalf("the token at %d in %q is at %v", offset, s, token.Span)
		}
	}
}

func TestPlacesAreOnTheirTokens(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 1500 {
		checkPlaces(t, randomFile(r))
	}
}

func TestCursorStaysInTheText(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 1500 {
		file := randomFile(r)
		checkCursor(t, file, r.IntN(len(file)+1))
	}
}

func FuzzPlaces(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample))
	}
	f.Add([]byte("&0:00"))
	f.Add([]byte("1234e56: a"))
	f.Add([]byte("d: \"\n\\ ht\n\\x20\\x41\""))
	f.Fuzz(func(t *testing.T, data []byte) { checkPlaces(t, text.Decode(data)) })
}

func FuzzCursor(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample), uint16(len(sample)/2))
	}
	f.Add([]byte(`{"`), uint16(1))
	f.Add([]byte(`a: "b:`), uint16(4))
	f.Fuzz(func(t *testing.T, data []byte, offset uint16) {
		file := text.Decode(data)
		checkCursor(t, file, int(offset)%(len(file)+1))
	})
}

func TestEachSortOfLineBreakIsPlaced(t *testing.T) {
	for _, lineBreak := range []string{"\n", "\r", "\u0085"} {
		d := Parse(Source{Text: "a" + lineBreak + lineBreak + "b"})
		if span := d.Inside(d.Root(), schema.Range{Start: 1, End: 2}); spelt(d.Text, span) != lineBreak {
			t.Errorf("the line break in %q is found at %v", d.Text, span)
		}
	}
}
