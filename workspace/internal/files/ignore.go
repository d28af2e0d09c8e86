package files

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Patterns are rules in gitignore syntax. A later one wins.
type Patterns []gitignore.Pattern

// ParsePatterns reads rules that are relative to the root.
func ParsePatterns(lines []string) Patterns { return Patterns(nil).with(lines, nil) }

func (p Patterns) with(lines, folder []string) Patterns {
	p = slices.Clip(p)
	for _, line := range lines {
		if line = strings.TrimPrefix(strings.TrimRight(line, "\r"), "./"); strings.TrimSpace(line) != "" && line[0] != '#' {
			p = append(p, gitignore.ParsePattern(line, folder))
		}
	}
	return p
}

// withFile adds the rules of an ignore file, if it can be read.
func (p Patterns) withFile(file string, folder []string) Patterns {
	content, err := Read(file)
	if err != nil {
		return p
	}
	return p.with(strings.Split(content, "\n"), slices.Clone(folder))
}

// Match reports whether the rules leave out a path, given as its names below the root.
func (p Patterns) Match(names []string, isFolder bool) bool {
	return len(p) > 0 && gitignore.NewMatcher(p).Match(names, isFolder)
}

// Names splits a path into its names below root. ok is false for a path outside root.
func Names(root, path string) (names []string, ok bool) {
	const separator = string(filepath.Separator)
	if path == root {
		return nil, true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(root, separator)+separator)
	if !ok {
		return nil, false
	}
	return strings.Split(rest, separator), true
}
