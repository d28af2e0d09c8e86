package files

import "strings"

// A pathGlob is a pattern in git's syntax, split at its slashes. Like git it compares bytes, not characters.
type pathGlob []globSegment

// A globSegment matches one name, or for "**" any number of names.
type globSegment struct {
	anyNames bool
	tokens   []globToken
}

// A globToken matches one byte of a set, or for "*" any number of bytes.
type globToken struct {
	anyBytes bool
	set      byteSet
}

// parseGlob compiles a pattern. One that is not valid matches nothing in git.
func parseGlob(pattern string, ignoreCase bool) (glob pathGlob, valid bool) {
	var tokens []globToken
	endSegment := func(mayBeAbsent bool) {
		if !isDoubleStar(tokens) {
			glob = append(glob, globSegment{tokens: tokens})
		} else if mayBeAbsent {
			glob = append(glob, globSegment{anyNames: true})
		} else {
			glob = append(glob, globSegment{tokens: tokens}, globSegment{anyNames: true})
		}
		tokens = nil
	}
	for pattern != "" {
		switch {
		case pattern[0] == '/':
			endSegment(true)
			pattern = pattern[1:]
		case strings.HasPrefix(pattern, `\/`):
			endSegment(false)
			pattern = pattern[2:]
		case pattern[0] == '*':
			tokens = append(tokens, globToken{anyBytes: true})
			pattern = pattern[1:]
		default:
			var set byteSet
			set, pattern, valid = cutByteSet(pattern, ignoreCase)
			if !valid {
				return nil, false
			}
			tokens = append(tokens, globToken{set: set})
		}
	}
	endSegment(false) // "a/**" is what a holds, and not a itself
	return glob, true
}

func isDoubleStar(tokens []globToken) bool {
	for _, token := range tokens {
		if !token.anyBytes {
			return false
		}
	}
	return len(tokens) > 1
}

func (g pathGlob) match(names []string) bool {
	return matchWithStars(len(g), len(names),
		func(i int) bool { return g[i].anyNames },
		func(i, j int) bool { return g[i].match(names[j]) })
}

func (s globSegment) match(name string) bool {
	return matchWithStars(len(s.tokens), len(name),
		func(i int) bool { return s.tokens[i].anyBytes },
		func(i, j int) bool { return s.tokens[i].set.has(name[j]) })
}

// matchWithStars matches items against parts that each take one item, or as a
// star any number. Only the last star ever takes more, so no pattern is slow.
func matchWithStars(parts, items int, isStar func(part int) bool, takes func(part, item int) bool) bool {
	part, star, afterStar := 0, -1, 0
	for item := 0; item < items; {
		switch {
		case part < parts && isStar(part):
			star, afterStar = part, item
			part++
		case part < parts && takes(part, item):
			part++
			item++
		case star >= 0:
			afterStar++
			part, item = star+1, afterStar
		default:
			return false
		}
	}
	for part < parts && isStar(part) {
		part++
	}
	return part == parts
}
