// Package verdict turns the API server's field errors and warnings into short,
// located problems.
//
// It never decides whether something is wrong, only where to say it and how.
package verdict

import (
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// Path parses a path as the server spells it, such as spec.a[0].b[k.x]. The
// spelling is ambiguous when keys hold dots or brackets, so the reading that
// leads furthest into the object wins.
func Path(object any, serverPath string) schema.Path {
	if serverPath == "<nil>" || serverPath == "[]" {
		return nil
	}
	path, rest := follow(object, serverPath)
	for rest != "" {
		var step any
		step, rest = nextStep(rest)
		path = append(path, step)
	}
	return path
}

// follow returns the longest path in value that text starts with, and the remaining text.
func follow(value any, text string) (path schema.Path, rest string) {
	rest = text
	try := func(step, child any, after string) {
		if below, left := follow(child, after); len(left) < len(rest) {
			path, rest = schema.Path{step}.Child(below...), left
		}
	}
	if text == "" {
		return nil, ""
	}
	switch value := value.(type) {
	case []any:
		step, after := nextStep(text)
		if i, ok := step.(int); ok && i < len(value) {
			try(i, value[i], after)
		}
	case map[string]any:
		body, closer := strings.TrimPrefix(text, "."), ""
		if strings.HasPrefix(body, "[") {
			body, closer = body[1:], "]"
		}
		for end := 0; end <= len(body) && rest != ""; end++ {
			after, closed := strings.CutPrefix(body[end:], closer)
			if !closed || after != "" && after[0] != '.' && after[0] != '[' {
				continue
			}
			if child, ok := value[body[:end]]; ok {
				try(body[:end], child, after)
			}
		}
	}
	return path, rest
}

// nextStep reads one step with no object to guide it.
func nextStep(text string) (step any, rest string) {
	text = strings.TrimPrefix(text, ".")
	if inside, ok := strings.CutPrefix(text, "["); ok {
		key, rest, _ := strings.Cut(inside, "]")
		if i, err := strconv.Atoi(key); err == nil && i >= 0 {
			return i, rest
		}
		return key, rest
	}
	if end := strings.IndexAny(text, ".["); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}
