package markdown

import (
	"strings"
	"testing"
)

// ticks lets a raw string hold backticks.
func ticks(s string) string { return strings.ReplaceAll(s, "´", "`") }

func TestProseKeepsCodeAndNoOtherMarkup(t *testing.T) {
	for text, want := range map[string]string{
		`Use ´a[0]´ or ´*´, not *b*.`:     `Use ´a[0]´ or ´*´, not \*b\*.`,
		` - ´"Always"´ means it`:          ` - ´"Always"´ means it`,
		"´one\ntwo´":                      `´one two´`,
		`´´a´b´´ c`:                       `´´ a´b ´´ c`,
		`´a´ > ´b´`:                       `´a´ > ´b´`,
		`a ´ [b](c)`:                      `a ´´ ´ ´´ \[b\](c)`,
		"´a\n\n<b> ´":                     "´´ ´ ´´a\n\n\\<b> ´´ ´ ´´",
		`\´<b>´`:                          `\\´<b>´`,
		`<a href="´">´`:                   `\<a href="´">´`,
		"a\n:-\n´![b](c) | d´":            "a\n\\:-\n´![b](c) | d´",
		"a\r# b":                          "a\n\\# b",
		"So:\n´´´yaml\na: [b]\n´´´\n[c]":  "So:\n\n´´´\na: [b]\n´´´\n\\[c\\]",
		"´´´\n´´´ <b> x\n<i>":             "\n´´´´\n´´´ <b> x\n<i>\n´´´´\n",
		"So:\n\n\ta: [b]\n\nEnd":          "So:\n\n\n´´´\n\ta: [b]\n´´´\nEnd",
		"- One\n\n      and ´two´ [more]": "- One\n\n   and ´two´ \\[more\\]",
	} {
		if got := Prose(ticks(text)); got != ticks(want) {
			t.Errorf("%q gives %q, want %q", ticks(text), got, ticks(want))
		}
	}
}

func TestPlainDropsTheMarksOfCode(t *testing.T) {
	text, want := ticks("Use ´a[0]´, or a ´.\n\n´´´yaml\na: b\n´´´\nEnd"), ticks("Use a[0], or a ´.\n\na: b\nEnd")
	if got := Plain(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
