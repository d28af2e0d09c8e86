package unknown

import (
	"regexp"
	"strings"
)

var (
	maskable  = regexp.MustCompile(action + `|` + shellVariable + `|` + kapitanReference)
	notInName = regexp.MustCompile(`\W`)
)

// Mask spells each placeholder so that YAML reads it as plain text wherever it stands. No offset moves.
func (m Marks) Mask(source string) string {
	if m.Own != nil {
		source = m.Own.ReplaceAllStringFunc(source, mask)
	}
	return maskable.ReplaceAllStringFunc(source, mask)
}

func mask(mark string) string {
	if strings.Contains(mark, "\n") || len(mark) <= len("$<>") {
		return mark
	}
	inside := []byte(mark[2 : len(mark)-1])
	for i := range inside {
		if notInName.Match(inside[i : i+1]) {
			inside[i] = '~'
		}
	}
	return "$<" + string(inside) + ">"
}
