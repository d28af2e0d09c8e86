package gator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// assert returns nil if the assertion at a path holds for the messages of a case's violations.
func (s *suite) assert(at schema.Path, messages []string, mayQuoteSecret bool) *schema.Problem {
	pattern, err := regexp.Compile(schema.Get[string](s.Value, at.Child("message")...))
	if err != nil {
		return new(schema.Errorf(schema.CodeInvalidValue, at.Child("message"), "message must be a regular expression: %v", err))
	}
	matching := slices.DeleteFunc(slices.Clone(messages), func(message string) bool { return !pattern.MatchString(message) })
	blamed := at.Child("violations")
	var expected string
	var holds bool
	switch count := s.countAt(blamed).(type) {
	case int64:
		expected, holds = violations(int(count)), int(count) == len(matching)
	case bool:
		expected, holds = map[bool]string{true: "a violation", false: "no violation"}[count], count == (len(matching) > 0)
	default:
		return new(schema.Errorf(schema.CodeInvalidValue, blamed, "violations must be yes, no, or a number that is not negative"))
	}
	if holds {
		return nil
	}
	if pattern.String() != "" {
		expected += " matching " + schema.Quote(pattern.String())
	}
	p := schema.Errorf(schema.CodeAssertionFailed, blamed.Existing(s.Value), "this expects %s, and the object has %d", expected, len(matching))
	if len(matching) == 0 && len(messages) > 0 {
		p.Message += "; its other violations"
		matching = messages
	}
	if len(matching) > 0 && !mayQuoteSecret {
		p.Message += ": " + oneLine(strings.Join(matching, "; "))
	}
	p.OnKey = !p.Path.Equal(blamed)
	return &p
}

// countAt returns a number of violations, or whether there are any, or nil. To gator only yes and no are such words.
func (s *suite) countAt(at schema.Path) any {
	switch value := schema.Get[any](s.Value, at...).(type) {
	case nil:
		return true
	case int64:
		if value >= 0 {
			return value
		}
	default:
		node := s.Find(at).Value
		if node.Anchor != nil {
			node = node.Anchor
		}
		return map[string]any{"yes": true, "no": false}[node.Text]
	}
	return nil
}

func violations(n int) string {
	if n == 1 {
		return "1 violation"
	}
	return fmt.Sprint(n, " violations")
}

func oneLine(text string) string { return schema.Shorten(strings.Join(strings.Fields(text), " "), 400) }
