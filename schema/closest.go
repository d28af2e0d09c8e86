package schema

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that written is most likely a slip for, or "".
// Among equally close ones the first wins.
func Closest(written string, candidates []string) string {
	const longestName = 256
	if written == "" || len(written) > longestName {
		return ""
	}
	lower := strings.ToLower(written)
	best, bestDistance := "", min(len(lower)/3, 3)+1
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
