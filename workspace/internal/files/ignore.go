package files

import (
	"slices"
	"strings"
)

// An ignoreRule is one line of an ignore file.
type ignoreRule struct {
	glob pathGlob
	// depth is how far the rule's folder lies below the top of the repository.
	depth                          int
	anchored, negated, foldersOnly bool
}

// ignoreRules are those of a folder and of the folders above it. A later one wins.
type ignoreRules []ignoreRule

// with adds the rules of an ignore file.
func (rules ignoreRules) with(content string, depth int, ignoreCase bool) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(strings.TrimPrefix(content, "\uFEFF"), "\n") {
		line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{depth: depth}
		line, rule.negated = strings.CutPrefix(trimUnescapedSpaces(line), "!")
		line, rule.foldersOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		var valid bool
		rule.glob, valid = parseGlob(strings.TrimPrefix(line, "/"), ignoreCase)
		if valid {
			rules = append(rules, rule)
		}
	}
	return rules
}

func trimUnescapedSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	return line[:min(len(trimmed)+backslashes%2, len(line))]
}

// match reports whether the rules ignore a path, given as its names below the
// top of the repository. Whether a folder above it is ignored is not asked.
func (rules ignoreRules) match(names []string, isFolder bool) bool {
	for i := len(rules) - 1; i >= 0; i-- {
		rule := &rules[i]
		subject := names[len(names)-1:]
		if rule.anchored {
			subject = names[rule.depth:]
		}
		if (isFolder || !rule.foldersOnly) && rule.glob.match(subject) {
			return !rule.negated
		}
	}
	return false
}

// hideAllIn reports whether the rules ignore any file of a folder that has a
// given ending. It asks about a name that no rule can spell.
func (rules ignoreRules) hideAllIn(folder []string, ending string) bool {
	return rules.match(append(slices.Clip(folder), "\x00"+ending), false)
}
