package cost

import (
	"regexp"
	"slices"
	"strings"
)

var exponent = regexp.MustCompile(`^\s*[+-]?[0-9.]*[eE][+-]?0*([1-9][0-9]*)\s*$`)

// HasExponent reports whether a value holds text such as "1e999999999", with an exponent
// of at least so many digits. As a quantity, upstream would spend hours writing it out.
func HasExponent(value any, digits int) bool {
	switch value := value.(type) {
	case string:
		if len(value) <= digits || strings.IndexByte(" +-.0123456789eE", value[0]) < 0 || !strings.ContainsAny(value, "eE") {
			return false // spares nearly every string the regular expression
		}
		match := exponent.FindStringSubmatch(value)
		return match != nil && len(match[1]) >= digits
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return HasExponent(item, digits) })
	case map[string]any:
		for _, child := range value {
			if HasExponent(child, digits) {
				return true
			}
		}
	}
	return false
}
