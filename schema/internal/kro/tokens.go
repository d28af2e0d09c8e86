package kro

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// A token is a name, a literal, or one other character of a CEL expression.
// CEL's parser gives nothing for half-typed text, and its macros lose positions.
type token struct {
	schema.Range
	text   string
	isName bool
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// nameEnd returns the end of the name that goes on at from.
func nameEnd(text string, from int) int {
	for from < len(text) && isNameByte(text[from]) {
		from++
	}
	return from
}

// tokenize splits a range of text. It leaves out spaces, comments, and the "?" of ".?" and "[?".
func tokenize(text string, within schema.Range) []token {
	text = text[:within.End]
	var tokens []token
	for start := within.Start; start < len(text); {
		c, end, isName := text[start], start+1, false
		switch {
		case c == ' ' || c == '\t' || c == '\n' || c == '\r':
			start++
			continue
		case c == '?' && len(tokens) > 0 && (tokens[len(tokens)-1].text == "." || tokens[len(tokens)-1].text == "["):
			start++
			continue
		case strings.HasPrefix(text[start:], "//"):
			comment, _, _ := strings.Cut(text[start:], "\n")
			start += len(comment)
			continue
		case c == '"' || c == '\'':
			end = stringEnd(text, start, false)
		case isNameByte(c):
			end, isName = nameEnd(text, start), c > '9'
			if prefix := strings.ToLower(text[start:end]); end < len(text) && (text[end] == '"' || text[end] == '\'') && strings.Trim(prefix, "rb") == "" {
				end, isName = stringEnd(text, end, strings.Contains(prefix, "r")), false
			}
		}
		tokens = append(tokens, token{schema.Range{Start: start, End: end}, text[start:end], isName})
		start = end
	}
	return tokens
}

// stringEnd returns the end of the string literal whose quote is at start.
func stringEnd(text string, start int, raw bool) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		if text[i] == '\\' && !raw {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
	}
	return len(text)
}
