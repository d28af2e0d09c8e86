package builtin

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

var hugeExponent = regexp.MustCompile(`^\s*[+-]?[0-9.]*[eE][+-]?0*[1-9][0-9]{3,}\s*$`)

// hasHugeExponent reports whether a value holds text such as "1e999999999".
// As a quantity, upstream would spend hours writing out its digits.
func hasHugeExponent(value any) bool {
	switch value := value.(type) {
	case string:
		return len(value) > 4 && strings.IndexByte(" +-.0123456789eE", value[0]) >= 0 && strings.ContainsAny(value, "eE") && hugeExponent.MatchString(value)
	case []any:
		return slices.ContainsFunc(value, hasHugeExponent)
	case map[string]any:
		for _, child := range value {
			if hasHugeExponent(child) {
				return true
			}
		}
	}
	return false
}

// respelt returns a quantity as the server prints it, or "" if text is none.
func respelt(text string) string {
	if hasHugeExponent(text) {
		return ""
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return ""
	}
	return quantity.String()
}

var misspeltQuantity = regexp.MustCompile(`(?i)^\s*([0-9.]+)\s*([kmgtpe])(i?)(b?)\s*$`)

// meantQuantity respells a size such as 512MB or 1 gi. It is "" if that would be a guess.
func meantQuantity(text string) string {
	m := misspeltQuantity.FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	unit := strings.ToUpper(m[2]) + strings.ToLower(m[3])
	switch {
	case unit == "K":
		unit = "k"
	case m[2]+m[3]+m[4] == "m":
		unit = "m"
	}
	if respelt(m[1]+unit) == "" {
		return ""
	}
	return m[1] + unit
}
