package syntax

import (
	"iter"
	"regexp"
	"strings"
)

var (
	// plainText is a line whose unquoted value may go on below.
	plainText = regexp.MustCompile(`^(?:- +)*[^\s"'#{][^"'#]*: +[^\s"'#&!{[|>]`)
	// blockHeader ends a line after which a block scalar starts.
	blockHeader = regexp.MustCompile(`(?:^|\s)[|>][-+0-9]{0,2}\s*(?:#.*)?$`)
	// openQuote is a line that ends inside a quoted scalar.
	openQuote = regexp.MustCompile(`^(?:- +)*(?:[^\s"'][^"']*: +|- +)(?:"(?:[^"\\]|\\.)*\\?|'(?:[^']|'')*)$`)
)

// ownLines yields, without their indentation, the lines that are no part of a scalar of several lines.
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

// HasOwnLine reports whether a pattern matches a line that is no part of a scalar of several lines. The text need not parse.
func HasOwnLine(source string, pattern *regexp.Regexp) bool {
	for line := range ownLines(source) {
		if pattern.MatchString(line) {
			return true
		}
	}
	return false
}
