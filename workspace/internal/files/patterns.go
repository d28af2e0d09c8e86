package files

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Patterns are the rules of a setting, in gitignore syntax. A later one wins.
//
// They are not matched as git would: settings in use rely on a leading "./",
// and on a rule for a file winning over an earlier one for its folder.
type Patterns []gitignore.Pattern

// ParsePatterns reads rules that are relative to the root.
func ParsePatterns(lines []string) Patterns {
	var p Patterns
	for _, line := range lines {
		line = strings.TrimPrefix(strings.TrimRight(line, "\r"), "./")
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			p = append(p, gitignore.ParsePattern(line, nil))
		}
	}
	return p
}

// Match reports whether the rules leave out a path, given as its names below the root.
func (p Patterns) Match(names []string, isFolder bool) bool {
	return len(p) > 0 && gitignore.NewMatcher(p).Match(names, isFolder)
}
