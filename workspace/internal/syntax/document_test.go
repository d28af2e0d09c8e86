package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func TestSplit(t *testing.T) {
	for file, want := range map[string][]string{
		"":                          {""},
		"a\n---\nb":                 {"a\n", "b"},
		"\uFEFF---\r\na\r\n":        {"a\r\n"},
		"a\n--- # why\n---\nb\n---": {"a\n", "b\n", ""},
		"a: |\n  ---\n...\nb\n":     {"a: |\n  ---\n...\nb\n"},
		"a\n----\nb":                {"a\n", "broken ----\n", "b"},
		"a\n--- {}\n":               {"a\n", "broken --- {}\n", ""},
		"{} {\"a\": 1}\n":           {"{}", " {\"a\": 1}"},
		"{}\n---\nb":                {"{}", "\n", "b"},
		"{}\n{}\n---\nb":            {"{}", "\n{}", "broken \n---\nb"},
		"{a: 1}\n---\nb":            {"{a: 1}\n", "b"},
	} {
		var got []string
		for _, chunk := range Split(file) {
			if Parse(chunk.Source).Broken {
				chunk.Text = "broken " + chunk.Text
			}
			got = append(got, chunk.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, want %q", file, got, want)
		}
	}
}

func parseLast(file string) *Document {
	chunks := Split(file)
	return Parse(chunks[len(chunks)-1].Source)
}

func TestFaultsAreWordedAndPlaced(t *testing.T) {
	for _, test := range []struct{ file, marked, message string }{
		{"a: 'b\nc: d\n", "'b", "never closed"},
		{"a: \"b\n...\n", "\"b", "never closed"},
		{"a: 1\nb\nc: 2\n", "b", "must follow this key"},
		{"a:\n  b: 1\n  ---\n  c: 2\n", "---", "start of its line"},
		{"a:\r\n  - b\r\n  ---\r\n", "---", "start of its line"},
		{"a:\n  ---\n  c: 2\n", "---", "start of its line"},
		{"a: |\n  ---\nb\nc: 2\n", "b", "must follow this key"},
		{"a: [b\nc: d\n", "[b", `closing "]"`},
		{"a: {b: 1\nc: d\n", "{b: 1", `closing "}"`},
		{"a: b: c\n", ": c", "not allowed here"},
		{"a:\n    b: 1\n  c: 2\n", "c: 2", "a key was expected"},
		{"- a\nb: 1\n", "b: 1", "list item"},
		{"é: @b\r\n", "@b", "cannot start with"},
		{`a: "\d"`, `\d"`, "unknown escape"},
		{"a: *.com\n", "*.com", "quote the value"},
		{"a: 1\nb: *c\n", "*c", `no anchor "c"`},
		{"a:\n\tb: 1\n", "\t", "tab"},
		{"a: 1\nb:\u00a02\nc: 3\n", "\u00a0", "no-break space"},
		{"a: b\x07\n", "\x07", "control character"},
		{"a\x00:\x00 \x00b\x00", "\x00", "UTF-16"},
		{"%YAML 1.1\n", "%YAML 1.1", "directives"},
		{"a: [.inf]\n", ".inf", "JSON has no number"},
		{"a: !!int b\n", "b", "not a valid !!int"},
		{"a: 1\n~: 2\n", "~", "cannot be null"},
		{"a: {{ b }}\n", "{ b }", "cannot be a key"},
		{"<<: 1\n", "1", "can only merge"},
		{"a: &b [*b]\n", "*b]", "contains itself"},
		{"{}\n{}\n{\n  \"a\" 1\n}\n", `"a" 1`, "not valid JSON"},
		{"a: 1\n'a': 2\n", "'a'", "duplicate key"},
		{`{"a": 1, "\u0061": 2}`, `"\u0061"`, "duplicate key"},
		{"a: 1\n...\n# why\nb: 2\n", "b: 2", "kubectl ignores"},
	} {
		d := parseLast(test.file)
		if len(d.Faults) != 1 {
			t.Errorf("%q has the faults %v, want one", test.file, d.Faults)
		} else if f := d.Faults[0]; spelt(d.Text, f.Span) != test.marked || !strings.Contains(f.Message, test.message) {
			t.Errorf("%q: %q at %q, want %q at %q", test.file, f.Message, spelt(d.Text, f.Span), test.message, test.marked)
		}
	}
}

func TestInside(t *testing.T) {
	for _, test := range []struct{ file, part, want string }{
		{"a: é one two", "one", "one"},
		{"a: &b !!str one\r\n  two", "e t", "e\r\n  t"},
		{"a: 'it''s ''one'''", "'one'", "''one''"},
		{`a: "\t\x41\u00e9\U0001F600 one"`, "é😀 o", `\u00e9\U0001F600 o`},
		{"a: \"on\\\n  e two\"", "one", "on\\\n  e"},
		{"a: |2 # one\n    one\n\n  two\n", "one\n\ntwo", "one\n\n  two"},
		{"a: >-\r\n  one\r\n  # two\r\n", "# two", "# two"},
		{`{"a": "\ud83d\ude00\/one"}`, "/one", `\/one`},
	} {
		d := parseLast(test.file)
		n := d.Find(schema.Path{"a"}).Value
		start := strings.Index(n.Text, test.part)
		if got := spelt(d.Text, d.Inside(n, schema.Range{Start: start, End: start + len(test.part)})); got != test.want {
			t.Errorf("in %q, %q is spelt %q, want %q", test.file, test.part, got, test.want)
		}
	}
}

// bomb returns a document whose every line repeats the one before nine times.
func bomb(first, format string, lines int) string {
	text := "a0: &a0 " + first + "\n"
	for i := range lines {
		text += fmt.Sprintf("a%d: &a%[1]d "+format+"\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text
}

func TestLimits(t *testing.T) {
	nested := func(depth int, core string) string {
		return strings.Repeat("[", depth) + core + strings.Repeat("]", depth)
	}
	if d := parseLast(nested(MaxDepth, "1")); d.Broken {
		t.Errorf("a document at the limit is refused: %v", d.Faults)
	}
	for name, file := range map[string]string{
		"depth":                nested(MaxDepth+1, "1"),
		"the parser's depth":   nested(20_000, "1"),
		"depth in JSON":        `{"a": ` + nested(MaxDepth+1, "1") + "}",
		"depth through alias":  "a: &a " + nested(MaxDepth-5, "1") + "\nb: " + nested(10, "*a"),
		"nodes":                "[" + strings.Repeat("1,", MaxNodes) + "]",
		"nodes through alias":  bomb("[1]", "[%s]", 30),
		"nodes through merges": bomb("{b: 1}", "{<<: [%s]}", 30),
		"bytes through alias":  bomb(strings.Repeat("b", 1<<20), "[%s]", 2),
	} {
		d := parseLast(file)
		if !d.Broken || len(d.Faults) != 1 || d.Faults[0].Code != schema.CodeLimitExceeded {
			t.Errorf("%s: the faults are %v, want one about a limit", name, d.Faults)
		}
		// A search for an absent key would follow every alias.
		path := schema.Path{"a30", "absent"}
		if _, indexed := d.KeyIndex().Find(path); indexed || d.Find(path).Exact {
			t.Errorf("%s: an absent key is found", name)
		}
	}
}

func TestATabBeforeASecondCommentIsMarked(t *testing.T) {
	for _, file := range []string{"# a\n\t# b\n", "a: 1\n# a\n\n \t# b\nb: 2\n", "---\na: |\n  # c\n  \tc\nb:\n# a\n\t# b\n  c: 1\n"} {
		chunks := Split(file)
		d := Parse(chunks[len(chunks)-1].Source)
		if d.Broken || len(d.Faults) != 1 || d.Faults[0].Span.Start != strings.LastIndex(d.Text, "\t") {
			t.Errorf("%q has the faults %v", file, d.Faults)
		}
	}
}
