package syntax

import (
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// inEverySpelling runs a check on a text with each kind of quote and of line break.
func inEverySpelling(file string, check func(file string)) {
	swapped := strings.NewReplacer(`"`, `'`, `'`, `"`).Replace(file)
	for _, file := range []string{file, swapped} {
		check(file)
		check(strings.ReplaceAll(file, "\n", "\r\n"))
	}
}

// faultAtMark returns the one fault of a text, and the offset of the "§" that was taken out of it.
func faultAtMark(t *testing.T, file string) (fault Fault, source string, mark int) {
	t.Helper()
	d := parseLast(strings.Replace(file, "§", "", 1))
	if len(d.Faults) != 1 {
		t.Fatalf("%q has the faults %v, want one", file, d.Faults)
	}
	return d.Faults[0], d.Text, strings.Index(file, "§")
}

func TestAnUnclosedQuoteIsShownWhereItOpens(t *testing.T) {
	for _, file := range []string{
		"a: §\"one\nb: 2\n",
		"a:\n  b: §\"1.4\nc:\n  - d: e\n    f: \"fast\"\n    g: 1\n",
		"a: §\"one\nb: \"\"\nc: 1\n",
		"a: §\"one\nb: \"\"\nc: \"two\"\n",
		"a: §\"one\nb: \" two\"\n",
		"a: §\"one\nb: \"*/5 * * * *\"\n",
		"a: §\"one\nb: \"{{ c }}\"\n",
		"a: §\"one\nb:\n  c: \"#fff\"\n  d: 1\n",
		"a: §\"one\n# a 5\" disk\nb: 1\n",
		"a: §\"one\nb: c\\d\n",
		"a: §\"one'\nb: \"two\"\n",
		"a: §\"\nb: \"two\"\n",
		"a: §\"one\n  two\n\n  three\nb: \"four\"\n",
		"- a: §\"one\n    two\n  b: \"three\"\n",
		"- §\"one\n- \"two\"\n",
		"a: &b !!str §\"one # two\nc: \"three\"\n",
		"a:\n  §\"b: 1\n  \"c\": 2\n",
		"a: [\"one\", §\"two]\nb: \"three\"\n",
		"a: [§\"{{ one }}]\nb: \"two\"\n",
		"a: {b: §\"one, c: 2}\nd: \"three\"\n",
		"a: [\n  §\"one,\n  \"two\"\n]\n",
		"a: \"one\n  two\"\nb: §\"three\nc: \"four\"\n",
		"a: |\n  say \"one\nb: §\"two\nc: \"three\"\n",
		"a: §\"one\nb: \"two\nc: 3\n",
		"a: §\"one\nb: \"two\"\nc: d: e\n",
	} {
		inEverySpelling(file, func(file string) {
			if fault, _, mark := faultAtMark(t, file); fault.Span.Start != mark || fault.Message != neverClosed {
				t.Errorf("%q: %q at %d, want an unclosed quote at %d", file, fault.Message, fault.Span.Start, mark)
			}
		})
	}
}

func TestAFaultAfterAStringOfSeveralLinesKeepsItsLine(t *testing.T) {
	for _, file := range []string{
		"a: \"one\n  two\"\n§b: c: d\n",
		"a: \"one\n§  two\" three\n",
		"a: \"one\n§  two\"three\n",
		"a: \"one\n§  say \"two\" more\"\n",
		"- \"one: two\n§  say \"three\" more\"\n",
		"a: \"one\ntwo\"\n§b: c: d\n",
		"a: \"one\n§two\" three\nb: 1\n",
		"a: \"one\nb: two\"\n§c: d: e\n",
		"a: \"one\n  b: two\"\n§  c: 1\n",
		"a: \"one\nb: two\"\n§c: \"three\n",
		"a: [\"one\n  two\", b]\n§c: d: e\n",
		"a: |\n  say \"one\nb: \"two\"\n§c: d: e\n",
		"a: \"one\n\"\n§b: c: d\ne: \"two\"\n",
		"a: [\"one\n  \", b]\n§c: d: e\n",
		"a: [\"one\n  \", b]\n§c: d: e\nf: \"two\"\n",
		"a: one \"two\n§b: c: d\n",
	} {
		inEverySpelling(file, func(file string) {
			if fault, source, mark := faultAtMark(t, file); text.LineStart(source, fault.Span.Start) != mark {
				t.Errorf("%q: %q at %d, want it on the line at %d", file, fault.Message, fault.Span.Start, mark)
			}
		})
	}
}

func TestABadEscapeInAStringOfSeveralLinesKeepsItsPlace(t *testing.T) {
	if fault, _, mark := faultAtMark(t, "a: \"one\n  §\\d two\", b\n"); fault.Span.Start != mark || !strings.Contains(fault.Message, "escape") {
		t.Errorf("%q at %d, want an unknown escape at %d", fault.Message, fault.Span.Start, mark)
	}
}
