package ide

import (
	"regexp"
	"strings"
)

// A need is a word by which descriptions say whether a field must be written.
type need struct {
	// stem is in every spelling of the word, and spares most descriptions the pattern.
	stem string
	// claim matches the word where it holds under no condition. Its group is the end of the sentence before.
	claim *regexp.Regexp
}

var (
	saysOptional = need{"ptional", regexp.MustCompile(`(?m)(^|\. +)(?:\w+ is )?Optional(?:[.:] +|\.?$)|\bThis (?:field )?is optional\b.*?(?:\. +|$)|^\+(?:optional|\S+:Optional)$`)}
	saysRequired = need{"equired", regexp.MustCompile(`(?m)(^|\. +)(?:\w+ is )?Required(?:[.:] +|\.?$)|\b(?:This field|This|It) is required(?:\. +|\.?$)|^\+(?:required|\S+:Required)$`)}
)

func (n need) isIn(description string) bool {
	return strings.Contains(description, n.stem) && n.claim.MatchString(description)
}

func (n need) takeOut(description string) string {
	if !strings.Contains(description, n.stem) {
		return description
	}
	return strings.TrimSpace(n.claim.ReplaceAllString(description, "$1"))
}

// agreeing returns a description that neither repeats nor contradicts that its field is required.
func agreeing(description string, required bool) string {
	if required || saysRequired.isIn(description) {
		description = saysOptional.takeOut(description)
	}
	if required {
		description = saysRequired.takeOut(description)
	}
	return strings.TrimSpace(description)
}
