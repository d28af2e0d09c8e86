package files

import "strings"

// A byteSet is what one place in a glob accepts.
type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b/64]&(1<<(b%64)) != 0 }

func (s *byteSet) add(b byte) { s[b/64] |= 1 << (b % 64) }

func (s *byteSet) addRange(low, high byte, ignoreCase bool) {
	for b := int(low); b <= int(high); b++ {
		s.add(byte(b))
		if ignoreCase {
			s.add(lowerASCII(byte(b)))
		}
	}
}

func (s *byteSet) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

// foldCase gives each capital the answer for its small letter. As in git, a
// capital that is escaped or stands alone in brackets then matches nothing.
func (s *byteSet) foldCase() {
	for capital := byte('A'); capital <= 'Z'; capital++ {
		s[capital/64] &^= 1 << (capital % 64)
		if s.has(lowerASCII(capital)) {
			s.add(capital)
		}
	}
}

func lowerASCII(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b - 'A' + 'a'
	}
	return b
}

// posixClasses gives each class as pairs of a first and a last byte.
var posixClasses = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f",
	"digit": "09", "graph": "!~", "lower": "az", "print": " ~",
	"punct": "!/:@[`{~", "space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
}

// cutByteSet reads the "?", bracket expression or literal byte that a pattern starts with.
func cutByteSet(pattern string, ignoreCase bool) (set byteSet, rest string, valid bool) {
	rest, valid = pattern[1:], true
	switch first := pattern[0]; first {
	case '?':
		set.invert()
	case '[':
		set, rest, valid = cutBrackets(rest, ignoreCase)
	case '\\':
		first, rest, valid = cutLiteral(pattern)
		set.add(first)
	default:
		set.addRange(first, first, ignoreCase)
	}
	if ignoreCase {
		set.foldCase()
	}
	return set, rest, valid
}

func cutLiteral(pattern string) (literal byte, rest string, valid bool) {
	pattern = strings.TrimPrefix(pattern, `\`)
	if pattern == "" {
		return 0, "", false
	}
	return pattern[0], pattern[1:], true
}

// cutBrackets reads what follows a "[".
func cutBrackets(pattern string, ignoreCase bool) (set byteSet, rest string, valid bool) {
	negated := strings.HasPrefix(pattern, "!") || strings.HasPrefix(pattern, "^")
	if negated {
		pattern = pattern[1:]
	}
	for closed := false; !closed; pattern, closed = strings.CutPrefix(pattern, "]") {
		if name, after, isClass := cutClassName(pattern); isClass {
			pairs, known := posixClasses[name]
			if !known {
				return set, "", false
			}
			for i := 0; i < len(pairs); i += 2 {
				set.addRange(pairs[i], pairs[i+1], ignoreCase)
			}
			pattern = after
			continue
		}
		var low, high byte
		low, pattern, valid = cutLiteral(pattern)
		set.add(low)
		if strings.HasPrefix(pattern, "-") && !strings.HasPrefix(pattern, "-]") {
			high, pattern, valid = cutLiteral(pattern[1:])
			set.addRange(low, high, ignoreCase)
		}
		if !valid {
			return set, "", false
		}
	}
	if negated {
		set.invert()
	}
	return set, pattern, true
}

// cutClassName reads a "[:name:]" at the start of a pattern.
func cutClassName(pattern string) (name, rest string, isClass bool) {
	inside, opened := strings.CutPrefix(pattern, "[:")
	if !opened {
		return "", "", false
	}
	inside, rest, closed := strings.Cut(inside, "]")
	name, isClass = strings.CutSuffix(inside, ":")
	return name, rest, closed && isClass
}
