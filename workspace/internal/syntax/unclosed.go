package syntax

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	yamlv4 "go.yaml.in/yaml/v4"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// These bound the work, as each place that is tried for a quote costs a parse.
const (
	maxSuspectQuotes    = 3
	maxBracketsInString = 4
)

var (
	endsAfterString = regexp.MustCompile(`^(?:\s*|\s+#.*)$`)
	startsEntry     = regexp.MustCompile(`^\s*(?:#|-\s|\S+:(?:\s|$))`)
	endOfKey        = regexp.MustCompile(`:(?:\s|$)`)
)

// unclosedQuote finds a quote, above the line of a parser's error, that lacks
// its partner and so takes the next string's opening quote for it. Strings may
// span lines, so the proof is that closing it lets the parser get further.
func (d *Document) unclosedQuote() (opening int, found bool) {
	s := d.terminated()
	suspects := suspectQuotes(s)
	if len(suspects) == 0 {
		return 0, false
	}
	reached := lineReached(s)
	above, _ := slices.BinarySearch(suspects, d.yamlLines().offset(reached, 1))
	for _, opening := range slices.Backward(suspects[max(above-maxSuspectQuotes, 0):above]) {
		for _, end := range likelyEnds(s, opening) {
			if lineReached(s[:end]+s[opening:opening+1]+s[end:]) > reached {
				return opening, true
			}
		}
	}
	return 0, false
}

// suspectQuotes returns the quotes that stay open on their line,
// but for those whose string is properly closed on a later one.
func suspectQuotes(s string) []int {
	var suspects []int
	for i := 0; i < len(s); i++ {
		startsWord := i == 0 || strings.IndexByte(" \t\r\n[{,:", s[i-1]) >= 0
		switch {
		case !startsWord:
		case s[i] == '#':
			i = text.LineEnd(s, i)
		case s[i] == '"' || s[i] == '\'':
			end := closingQuote(s, i)
			if lineBreak := strings.IndexAny(s[i:end], "\r\n"); lineBreak < 0 || endsItsLine(s, end) {
				i = end - 1
			} else {
				suspects = append(suspects, i)
				i += lineBreak
			}
		}
	}
	return suspects
}

// endsItsLine reports whether a string is closed, with at most a comment after it.
func endsItsLine(s string, end int) bool {
	return end < len(s) && endsAfterString.MatchString(s[end:text.LineEnd(s, end)])
}

// endOfIndented returns the end of an offset's line, or of the last of the
// lines after it that are indented further than the key or item on it.
func endOfIndented(s string, offset int) int {
	before := s[text.LineStart(s, offset):offset]
	indent := len(before) - len(strings.TrimLeft(before, " -"))
	if indent == len(before) { // the string has no key on its line
		indent--
	}
	end := text.LineEnd(s, offset)
	start := end
	for line := range strings.Lines(s[start:]) {
		if content := strings.TrimRight(line, " \t\r\n"); content != "" {
			if len(content)-len(strings.TrimLeft(content, " ")) <= indent {
				break
			}
			end = start + len(content)
		}
		start += len(line)
	}
	return end
}

// likelyEnds returns the places where the author may have meant a string to end.
func likelyEnds(s string, opening int) []int {
	lineEnd := text.LineEnd(s, opening)
	line := s[opening:lineEnd]
	ends := []int{lineEnd, endOfIndented(s, opening)}
	// In a flow list or mapping, some of the commas and brackets that end the line are not part of it.
	punctuation := len(strings.TrimRight(line, " ,]}"))
	for end := punctuation; end < min(len(line), punctuation+maxBracketsInString); end++ {
		ends = append(ends, opening+end)
	}
	if colon := endOfKey.FindStringIndex(line); colon != nil && startsEntry.MatchString(s[lineEnd:]) {
		ends = append(ends, opening+colon[0])
	}
	// A quote after the parser's end of the string would only open another.
	closed := closingQuote(s, opening)
	return slices.DeleteFunc(slices.Compact(ends), func(end int) bool { return end >= closed })
}

// lineReached returns the line at which the parser gives up, or more than any line if it does not.
func lineReached(s string) int {
	failure, failed := errors.AsType[*yamlv4.LoadError](yamlv4.Unmarshal([]byte(s), new(yamlv4.Node)))
	switch {
	case !failed:
		return len(s) + 1
	case failure.Message == missingColon: // only noticed on a later line
		return failure.ContextMark.Line
	case failure.Message == endInString: // likewise, but the line on which it opens is sound so far
		return failure.ContextMark.Line + 1
	}
	return failure.Mark.Line
}
