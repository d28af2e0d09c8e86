package fieldchain

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// A Token is a word, a string literal or one byte of punctuation.
type Token struct {
	schema.Range
	Text string
}

// IsWord reports whether t is a name or a number.
func (t Token) IsWord() bool { return t.Text != "" && WordAt(t.Text, 0).End == len(t.Text) }

// IsName reports whether t is an identifier or a keyword.
func (t Token) IsName() bool { return t.IsWord() && t.Text[0] > '9' }

// Unquoted returns what is between the quotes of a closed string without escapes.
func (t Token) Unquoted() (Token, bool) {
	last := len(t.Text) - 1
	if last < 1 || !isQuote(t.Text[0]) || t.Text[last] != t.Text[0] || strings.ContainsAny(t.Text[1:last], `\`+t.Text[:1]) {
		return Token{}, false
	}
	return Token{schema.Range{Start: t.Start + 1, End: t.End - 1}, t.Text[1:last]}, true
}

// Tokens are the tokens of one text, in order.
type Tokens []Token

// At returns the token at an index, or the zero token.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Match reports whether the tokens from an index on have the given texts.
func (ts Tokens) Match(i int, texts ...string) bool {
	for j, text := range texts {
		if ts.At(i+j).Text != text {
			return false
		}
	}
	return len(texts) > 0
}

// WordAt returns the letters, digits and underscores on both sides of an offset.
func WordAt(text string, offset int) schema.Range {
	word := schema.Range{Start: offset, End: offset}
	for word.Start > 0 && isWordByte(text[word.Start-1]) {
		word.Start--
	}
	for word.End < len(text) && isWordByte(text[word.End]) {
		word.End++
	}
	return word
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }
