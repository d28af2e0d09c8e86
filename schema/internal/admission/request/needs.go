package request

import (
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
)

// What code reads is told from its text, which errs towards saying that it does.
var (
	userWords = regexp.MustCompile(`\b(?:userInfo|authorizer\s*\.)`)
	ownName   = regexp.MustCompile(`\b(?:metadata|request|review)\W{1,4}name\b`)
)

// ReadsUser reports whether some Rego or CEL may ask who sends the request.
func ReadsUser(code string) bool {
	return (strings.Contains(code, "userInfo") || strings.Contains(code, "authorizer")) && userWords.MatchString(code)
}

// NeedOf says what is not known of the request, and may be read by some Rego or CEL with its parameters.
func (r *Request) NeedOf(code string) policy.Need {
	switch {
	case ReadsUser(code):
		return policy.NeedsUser
	case r.Namespace != nil && !r.Namespace.IsKnown() && strings.Contains(code, "namespaceObject"):
		return policy.NeedsNamespace
	}
	for _, at := range r.Unknown {
		if mayRead(code, at) {
			return policy.NeedsValue
		}
	}
	return ""
}

// mayRead reports whether code names the last two keys of a path.
func mayRead(code string, at schema.Path) bool {
	switch {
	case at.Equal(NamePath):
		return ownName.MatchString(code)
	case at.Equal(NamespacePath):
		return HasWord(code, "namespace")
	}
	for wanted := 2; len(at) > 0 && wanted > 0; at = at.Parent() {
		if key := at.Key(); key != "" && !HasWord(code, key) {
			return false
		} else if key != "" {
			wanted--
		}
	}
	return true
}

// HasWord reports whether a text has a word that is no part of a longer one.
func HasWord(text, word string) bool {
	isLetterAt := func(i int) bool { return i >= 0 && i < len(text) && 'a' <= text[i]|' ' && text[i]|' ' <= 'z' }
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if from += i; i < 0 {
			return false
		} else if !isLetterAt(from-1) && !isLetterAt(from+len(word)) {
			return true
		}
	}
	return false
}
