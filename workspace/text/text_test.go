package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"é":                             "é",
		BOM + "a":                       "a",
		"\xff\xfea\x00\x3d\xd8\x00\xde": "a😀",
		"\xfe\xff\x00a":                 "a",
		"a\xe9b":                        "a\uFFFDb",
	} {
		if got := Decode([]byte(data)); got != want {
			t.Errorf("Decode(%q) = %q, want %q", data, got, want)
		}
	}
}

func TestPositions(t *testing.T) {
	const text = "a\r\né😀b\rc\n"
	m := NewMapper(text)
	for offset, want := range map[int]Position{-1: {}, 3: {Line: 1}, 9: {1, 2, 3}, 11: {Line: 2}, 99: {Line: 3}} {
		if got := m.Position(offset); got != want {
			t.Errorf("Position(%d) = %v, want %v", offset, got, want)
		}
	}
	for at, want := range map[[2]int]int{{-1, -1}: 0, {0, 99}: 1, {1, 2}: 5, {99, 0}: len(text)} {
		if got := m.Offset(at[0], at[1]); got != want {
			t.Errorf("Offset%v = %d, want %d", at, got, want)
		}
	}
}

func FuzzMapper(f *testing.F) {
	f.Add([]byte("a\r\né😀b\r\rc\n"))
	f.Add([]byte("\xff\xfea\x00\n\x00\x3d"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text := Decode(data)
		if !utf8.ValidString(text) {
			t.Fatalf("%q is decoded as %q", data, text)
		}
		m := NewMapper(text)
		for offset := range text + " " {
			at := m.Position(offset)
			// An editor has no position in the middle of a line break.
			if back := m.Offset(at.Line, at.UTF16); back != offset && (back != offset-1 || !strings.HasPrefix(text[back:], "\r\n")) {
				t.Fatalf("offset %d in %q comes back as %d", offset, text, back)
			}
		}
	})
}
