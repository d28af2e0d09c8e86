package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hidden stands for a secret in a message.
const Hidden = "(hidden)"

// Texts are some secrets. A nil *Texts has none.
type Texts struct {
	values []string
	// unparsed are texts that hold secrets somewhere.
	unparsed []string
	// short are secrets that may be in a message by chance, and so are not looked for.
	short []string
}

// Add adds a secret, and each of its lines.
func (t *Texts) Add(value string) {
	if strings.TrimSpace(value) == "" {
		return
	}
	t.values = append(t.values, value)
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); line != value && len(line) >= distinctLength {
			t.values = append(t.values, line)
		}
	}
}

// AddWhole adds a text that is secret as a whole, though not each of its lines is.
func (t *Texts) AddWhole(text string) { t.values = append(t.values, text) }

// AddUnparsed adds a text of which any part may be secret.
func (t *Texts) AddUnparsed(text string) {
	t.Add(text)
	t.unparsed = append(t.unparsed, text)
}

// Merge adds other secrets.
func (t *Texts) Merge(other *Texts) {
	if other != nil {
		t.values, t.unparsed = append(t.values, other.values...), append(t.unparsed, other.unparsed...)
		t.short = append(t.short, other.short...)
	}
}

// Remove takes out the values that are known anyway, such as the name of an object.
func (t *Texts) Remove(known map[string]bool) {
	t.values = slices.DeleteFunc(t.values, func(value string) bool { return known[value] })
}

// Holds reports whether a text is one of the secrets, or a part of one.
func (t *Texts) Holds(text string) bool {
	holds := func(value string) bool { return strings.Contains(value, text) }
	return t != nil && text != "" && (slices.ContainsFunc(t.values, holds) || slices.ContainsFunc(t.short, holds))
}

// distinctLength is the length from which a text is unlikely to be in a message by chance.
const distinctLength = 6

// Distinctive leaves out the short secrets, for a message that is probably about something else.
func (t *Texts) Distinctive() *Texts {
	if t == nil {
		return nil
	}
	distinctive := &Texts{short: slices.Clone(t.short)}
	for _, value := range t.values {
		if len(value) < distinctLength {
			distinctive.short = append(distinctive.short, value)
		} else {
			distinctive.values = append(distinctive.values, value)
		}
	}
	return distinctive
}

var quotation = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\B'(?:[^'\\\\]|\\\\.)*'")

// stoppedAt is how a parser names the character that it could not read.
var stoppedAt = regexp.MustCompile(`\b(character) '(?:[^'\\]|\\.)+'`)

// Hide takes the secrets out of a message, whether they are quoted, cut short or bare.
func (t *Texts) Hide(message string) string { return t.hide(message, true) }

// HideQuoted is [Texts.Hide] for a message that quotes the strings it shows. Its own words stay, even if a secret is one of them.
func (t *Texts) HideQuoted(message string) string { return t.hide(message, false) }

func (t *Texts) hide(message string, bareWords bool) string {
	if t == nil || len(t.values) == 0 {
		return message
	}
	message = stoppedAt.ReplaceAllString(message, "$1 "+Hidden)
	message = quotation.ReplaceAllStringFunc(message, func(quoted string) string {
		if t.isQuotedBy(quoted) {
			return Hidden
		}
		return quoted
	})
	var found []string
	for _, value := range t.values {
		if isWord := !strings.ContainsFunc(value, isNoLetter); isWord && !bareWords && len(value) <= longestOwnWord {
			continue
		}
		escaped := strconv.Quote(value)
		for _, spelling := range []string{value, escaped[1 : len(escaped)-1]} {
			if strings.Contains(message, spelling) {
				found = append(found, spelling)
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, value := range slices.Compact(found) {
		message = replaceBare(message, value)
	}
	return message
}

func (t *Texts) isQuotedBy(quoted string) bool {
	inside, err := strconv.Unquote(quoted)
	if err != nil {
		inside = quoted[1 : len(quoted)-1]
	}
	start := strings.TrimSuffix(strings.TrimSuffix(inside, "…"), "...")
	return slices.ContainsFunc(t.values, func(value string) bool {
		return value == inside || start != inside && strings.HasPrefix(value, start)
	}) || slices.ContainsFunc(t.unparsed, func(text string) bool {
		return strings.ContainsFunc(start, isWordRune) && strings.Contains(text, start)
	})
}

// replaceBare hides a secret, but a short one not where it is only a part of a word.
func replaceBare(message, value string) string {
	parts := strings.Split(message, value)
	var b strings.Builder
	for i, part := range parts[:len(parts)-1] {
		before, _ := utf8.DecodeLastRuneInString(part)
		after, _ := utf8.DecodeRuneInString(parts[i+1])
		b.WriteString(part)
		if len(value) < distinctLength && (isWordRune(before) || isWordRune(after)) {
			b.WriteString(value)
		} else {
			b.WriteString(Hidden)
		}
	}
	return b.String() + parts[len(parts)-1]
}

// longestOwnWord is the length of "password".
const longestOwnWord = 8

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
