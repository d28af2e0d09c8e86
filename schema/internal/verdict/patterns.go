package verdict

import (
	"regexp"
	"slices"
	"strings"
)

// Patterns lists the upstream text that a package relies on. Each package keeps
// its own in upstream_text.go, with a test that upstream still produces all of them.
type Patterns struct {
	texts   []string
	regexps []*regexp.Regexp
}

// Text adds a literal part of a message, and returns it.
func (p *Patterns) Text(text string) string {
	p.texts = append(p.texts, text)
	return text
}

// Regexp adds a regular expression, and returns it compiled.
func (p *Patterns) Regexp(expression string) *regexp.Regexp {
	re := regexp.MustCompile(expression)
	p.regexps = append(p.regexps, re)
	return re
}

// Unmatched returns the patterns that match none of the messages.
func (p *Patterns) Unmatched(messages []string) []string {
	var unmatched []string
	for _, text := range p.texts {
		if !slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, text) }) {
			unmatched = append(unmatched, text)
		}
	}
	for _, re := range p.regexps {
		if !slices.ContainsFunc(messages, re.MatchString) {
			unmatched = append(unmatched, re.String())
		}
	}
	return unmatched
}
