package role

import (
	"iter"
	"regexp"
	"strings"
)

// action is one expression of a Go, Jinja or Backstage template.
const action = `\$?\{\{[^\n]*?\}\}`

var (
	maskable = regexp.MustCompile(action + `|` + shellVariable + `|` + kapitanReference)
	// control is a line that starts with a template's statement or comment, and so decides which lines exist.
	control = regexp.MustCompile(`^(?:- )?(?:\{%|\{#|%\{|\{\{-|\{\{\s*(?:(?:if|range|with|end|else|define|block)\b|/\*|[#/]\w|\$\w+ *:?=))`)
	// bareAction is an action where a key or a value starts, which no plain YAML has.
	bareAction = regexp.MustCompile(`^(?:- +)*(?:[^\s"'#][^"'#]*: +)?(?:\{\{|\{%)`)
	// bareVariable is a placeholder that stands for whole lines.
	bareVariable = regexp.MustCompile(`^\$\{.*\}$`)
	// plainText is a line whose unquoted value may go on below.
	plainText = regexp.MustCompile(`^(?:- +)*[^\s"'#{][^"'#]*: +[^\s"'#&!{[|>]`)
	// blockHeader ends a line after which a block scalar starts.
	blockHeader = regexp.MustCompile(`(?:^|\s)[|>][-+0-9]{0,2}\s*(?:#.*)?$`)
	// openQuote is a line that ends inside a quoted scalar.
	openQuote = regexp.MustCompile(`^(?:- +)*(?:[^\s"'][^"']*: +|- +)(?:"(?:[^"\\]|\\.)*\\?|'(?:[^']|'')*)$`)
	ytt       = regexp.MustCompile(`(?:^|\s)#@(?: \S|[a-z]+/[a-z]|def |if|for |load\()`)
	notInName = regexp.MustCompile(`\W`)
)

// ownLines yields the lines that are no part of a scalar of several lines.
func ownLines(source string) iter.Seq[string] {
	return func(yield func(string) bool) {
		textBelow, isPlain := -1, false
		for line := range strings.Lines(source) {
			line = strings.TrimRight(line, " \t\r\n")
			content := strings.TrimLeft(line, " \t")
			indent := len(line) - len(content)
			if content == "" || textBelow >= 0 && indent > textBelow && (!isPlain || !strings.HasPrefix(content, "{{-")) {
				continue
			}
			isText := blockHeader.MatchString(content) || openQuote.MatchString(content)
			textBelow, isPlain = -1, !isText && plainText.MatchString(content)
			if content[0] != '#' && (isText || isPlain) {
				textBelow = indent
				if strings.Contains(content, ": ") { // the text belongs to a key, not to a list's item
					textBelow = len(line) - len(strings.TrimLeft(line, " -"))
				}
			}
			if !yield(content) {
				return
			}
		}
	}
}

func hasOwnLine(source string, pattern *regexp.Regexp) bool {
	for line := range ownLines(source) {
		if pattern.MatchString(line) {
			return true
		}
	}
	return false
}

// IsYtt reports whether a text has ytt's annotations. It parses, but ytt fills in and merges its parts.
func IsYtt(source string) bool { return strings.Contains(source, "#@") && hasOwnLine(source, ytt) }

// mask spells each placeholder so that YAML reads it as plain text wherever it stands. No offset moves.
func mask(source string) string {
	return maskable.ReplaceAllStringFunc(source, func(mark string) string {
		if strings.Contains(mark, "\n") {
			return mark
		}
		inside := []byte(mark[2 : len(mark)-1])
		for i := range inside {
			if notInName.Match(inside[i : i+1]) {
				inside[i] = '~'
			}
		}
		return "$<" + string(inside) + ">"
	})
}
