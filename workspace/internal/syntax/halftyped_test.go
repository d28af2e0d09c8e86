package syntax

import (
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/workspace/text"
)

func TestAHalfTypedKeyIsShownOnItsOwnLine(t *testing.T) {
	for _, file := range []string{
		"§apiV\nkind: a\n",
		"a:\n  §repl\n  b: 1\n",
		"a:\n  §repl # soon\n  b: 1\n",
		"a:\n  §repl\n\n  # why\n  b: 1\n",
		"a:\n  §templ\n    b: 1\n",
		"a:\n  §repl\n  b:\n    c: 1\n",
		"a:\n  §name:web\n  b: 1\n",
		"a:\n- §nam\n  b: 1\n",
		"a:\n  b: 1\n  §repl\n  c: 1\n",
		"a:\n  b: 1\n  §repl\n\nc: 1\n",
		"a:\n  b: 1\n  §repl",
		"a:\n  b: 1\n  §ports\n  - 80\n",
		"a:\n  b: |\n    text\n  §repl\n  c: 1\n",
		"a:\n  §repl\n  b: 1\nc: d: e\n",
	} {
		inEverySpelling(file, func(file string) {
			if fault, _, mark := faultAtMark(t, file); fault.Span.Start != mark || !strings.HasPrefix(fault.Message, lacksColon) {
				t.Errorf("%q: %q at %d, want a missing colon at %d", file, fault.Message, fault.Span.Start, mark)
			}
		})
	}
}

func TestAFaultAfterABareWordKeepsItsLine(t *testing.T) {
	for _, file := range []string{
		"a: one\n  two\n§  b: 1\n",
		"a:\n- one\n§b: c: d\n",
		"a: |\n  one\n§b: c: d\n",
		"a:\n  one\n§b: c: d\n",
	} {
		inEverySpelling(file, func(file string) {
			if fault, source, mark := faultAtMark(t, file); text.LineStart(source, fault.Span.Start) != mark {
				t.Errorf("%q: %q at %d, want it on the line at %d", file, fault.Message, fault.Span.Start, mark)
			}
		})
	}
}
