package gatekeeper

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// A token is a word, a string, a comment or one byte of punctuation. OPA's
// scanner is internal, and neither it nor CEL's reads text that is cut off.
type token struct {
	schema.Range
	text string
}

type tokens []token

func (t token) isWord() bool { return t.text != "" && isWordByte(t.text[0]) }

func (t token) isName() bool { return t.isWord() && (t.text[0] < '0' || t.text[0] > '9') }

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// wordEnd returns the end of the word that goes on at an offset.
func wordEnd(text string, offset int) int {
	for offset < len(text) && isWordByte(text[offset]) {
		offset++
	}
	return offset
}

// content returns what is between the quotes of a closed string without escapes.
func (t token) content() (token, bool) {
	last := len(t.text) - 1
	if last < 1 || !strings.Contains("\"'`", t.text[:1]) || t.text[last] != t.text[0] || strings.ContainsAny(t.text[1:last], `\`+t.text[:1]) {
		return token{}, false
	}
	return token{schema.Range{Start: t.Start + 1, End: t.End - 1}, t.text[1:last]}, true
}

// at returns the token at an index, or the zero token.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// spell reports whether the tokens from an index on are the given ones.
func (ts tokens) spell(i int, texts ...string) bool {
	for j, text := range texts {
		if ts.at(i+j).text != text {
			return false
		}
	}
	return len(texts) > 0
}

func (ts tokens) texts() []string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		texts[i] = t.text
	}
	return texts
}

// tokens splits the block's text, and leaves out space and comments.
func (b block) tokens() tokens {
	isRego, text := b.engine == regoEngine, b.text
	var found tokens
	// braces has, for each open brace, the quote of the Rego template string that it interrupts.
	var braces []string
	for start := 0; start < len(text); {
		rest, end := text[start:], start+1
		switch c := rest[0]; {
		case c <= ' ':
			start++
			continue
		case isRego && c == '#', !isRego && strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			start += len(comment)
			continue
		case isWordByte(c):
			end = wordEnd(text, start)
		case c == '"', c == '`', c == '\'' && !isRego:
			quote, before := rest[:1], found.at(len(found)-1)
			if triple := strings.Repeat(quote, 3); !isRego && strings.HasPrefix(rest, triple) {
				quote = triple
			}
			prefix := ""
			if before.End == start {
				prefix = strings.ToLower(before.text)
			}
			raw := c == '`' || !isRego && (prefix == "r" || prefix == "br")
			var interrupted bool
			if end, interrupted = stringEnd(text, start+len(quote), quote, raw, isRego && prefix == "$"); interrupted {
				braces = append(braces, quote)
			}
		case c == '{':
			braces = append(braces, "")
		case c == '}' && len(braces) > 0:
			quote, interrupted := braces[len(braces)-1], false
			if quote != "" {
				end, interrupted = stringEnd(text, end, quote, quote == "`", true)
			}
			if !interrupted {
				braces = braces[:len(braces)-1]
			}
		}
		found = append(found, token{schema.Range{Start: start, End: end}, text[start:end]})
		start = end
	}
	return found
}

// stringEnd returns the offset after a string's closing quote, or after the
// brace that interrupts a template string. An unclosed string ends with its line.
func stringEnd(text string, offset int, quote string, raw, isTemplate bool) (end int, interrupted bool) {
	for ; offset < len(text); offset++ {
		switch c := text[offset]; {
		case strings.HasPrefix(text[offset:], quote):
			return offset + len(quote), false
		case c == '\\' && (!raw || isTemplate && strings.HasPrefix(text[offset:], `\{`)):
			offset++
		case c == '{' && isTemplate:
			return offset + 1, true
		case c == '\n' && (quote == `"` || quote == "'"):
			return offset, false
		}
	}
	return len(text), false
}
