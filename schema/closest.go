package schema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// mostEdits is how far a slip may be from what was meant.
const mostEdits = 3

// Closest returns the candidate that written is most likely a slip for, or "".
// Among equally close ones the first wins.
func Closest(written string, candidates []string) string {
	const longestName = 256
	if written == "" || len(written) > longestName {
		return ""
	}
	lower := strings.ToLower(written)
	best, bestDistance := "", min(len(lower)/3, mostEdits)+1
	for _, candidate := range candidates {
		if candidate == written || len(candidate) > longestName {
			continue
		}
		if d := distance(lower, strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// shortWord is the length up to which another letter makes another word: cost, host, port.
const shortWord = 5

// isOnlySlip reports whether written is within one edit of meant, and as close to no other
// candidate. A changed digit is no slip: ipv4 and ipv6 are both spelt right.
func isOnlySlip(written, meant string, candidates []string) bool {
	edits := func(candidate string) int { return distance(strings.ToLower(written), strings.ToLower(candidate)) }
	if meant == "" || edits(meant) > 1 || digits(written) != digits(meant) {
		return false
	}
	if len(meant) <= shortWord && len(written) == len(meant) && levenshtein.ComputeDistance(strings.ToLower(written), strings.ToLower(meant)) == 1 {
		return false
	}
	return !slices.ContainsFunc(candidates, func(other string) bool {
		return other != meant && len(other) <= len(written)+1 && edits(other) <= edits(meant)
	})
}

func digits(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

// distance counts edits, with two swapped neighbours as one.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] != b[i] {
				if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
					return 1
				}
				break
			}
		}
	}
	return d
}
