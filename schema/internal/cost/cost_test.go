package cost

import (
	"regexp/syntax"
	"strings"
	"testing"
)

func TestCEL(t *testing.T) {
	for expression, want := range map[string]int{
		`self.all(x, {"a": x, "b": {1: {}}}.size() > 0)`:    1,
		`Object{spec: Object.spec{name: "{x: x}"}}`:         1,
		`[1].map(x, {x: x}).map(x, {?x: x})`:                4,
		`1 in {true ? x : y: 1} && {"a" + x: 1}.size() > 0`: 4,
		strings.Repeat("[", 100) + strings.Repeat("]", 100): 501,
	} {
		if got := CEL(expression); got != want {
			t.Errorf("%s costs %d, want %d", expression, got, want)
		}
	}
}

func TestPatternFollowsTheCompiler(t *testing.T) {
	for _, pattern := range []string{`^[a-z]{1,63}$`, `(abcdefgh){500}`, `((ab|cd){30}x){30}`} {
		parsed, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		compiled, err := syntax.Compile(parsed.Simplify())
		if err != nil {
			t.Fatal(err)
		}
		if got, want := Pattern(pattern), len(compiled.Inst); got < want/2 || got > want*2 {
			t.Errorf("%s: estimated %d instructions, and it has %d", pattern, got, want)
		}
	}
}
