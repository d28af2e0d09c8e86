package fieldchain

import (
	"strings"
	"testing"
)

func spell(c Chain) string {
	var steps []string
	for _, s := range c.Steps {
		if s.Computed {
			s.Text = "*"
		}
		steps = append(steps, s.Text)
	}
	return strings.Join(steps, "/")
}

func TestTokenize(t *testing.T) {
	for _, c := range []struct {
		language   Language
		text, want string
	}{
		{CEL, "a.?b[?0] ? 1 : c // d", "a|.|b|[|0|]|?|1|:|c"},
		{CEL, `r'\' + b"\"" + bar'x'`, `r'\'|+|b"\""|+|bar|'x'`},
		{CEL, `"""a"b""" 'open` + "\nx", `"""a"b"""|'open|x`},
		{Rego, "a // b # c\n`\\` 'd'", "a|/|/|b|`\\`|'|d|'"},
		{Rego, `$"a {b} c" "{d}"`, `$|"a {|b|} c"|"{d}"`},
	} {
		var got []string
		for _, token := range c.language.Tokenize(c.text) {
			got = append(got, c.text[token.Start:token.End])
		}
		if got := strings.Join(got, "|"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestChains(t *testing.T) {
	for _, c := range []struct {
		language   Language
		text, want string
	}{
		{CEL, "self.a[self.i].?b['c'].size()", "self/a/*/b/c self/i"},
		{CEL, "self\n  .a['b' + c]", "self/a/*"},
		{CEL, "x.self.a + x.?self + 'self.b' + selfish", ""},
		{CEL, "self.a[0", "self/a"},
		{Rego, "self.a[_].b\n[1]", "self/a/*/b"},
	} {
		var got []string
		for _, chain := range c.language.Chains(c.language.Tokenize(c.text), "self") {
			got = append(got, spell(chain))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestSelectionAt(t *testing.T) {
	for marked, want := range map[string]string{
		"self.‸":              "self: ",
		"f(self.a[0].?n‸ame)": "self/a/*: name",
		"self.a + b.‸":        "",
		"self. // x.‸":        "",
		"'self.‸":             "",
		"se‸lf":               "",
	} {
		text, got := strings.Replace(marked, "‸", "", 1), ""
		if s, ok := CEL.SelectionAt(text, strings.Index(marked, "‸"), "self"); ok {
			got = spell(s.Chain) + ": " + text[s.Name.Start:s.Name.End]
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", marked, got, want)
		}
	}
}
