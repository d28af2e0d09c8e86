package verdict

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

var (
	celToken = regexp.MustCompile(`^(\w+|'[^']*'|"[^"]*"|[=!<>&|]+|.)`)
)

// CompileError words the CEL compiler's first error in a detail, on the token
// of the source that it names. It reports whether the detail has one.
func CompileError(at schema.Path, source, detail string) (schema.Problem, bool) {
	match := compileError.FindStringSubmatch(detail)
	if match == nil {
		return schema.Problem{}, false
	}
	problem := schema.Errorf(schema.CodeInvalidExpression, at, "%s does not compile: %s", at.Key(), schema.Shorten(strings.TrimSuffix(match[3], inContainer), 160))
	if strings.Contains(match[3], unexpectedEnd) { // followed by a list of every token
		problem.Message = at.Key() + " does not compile: it ends too early"
	}
	line, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])
	start := offsetOf(source, line, column)
	if named := namedInError.FindStringSubmatch(match[3]); named != nil {
		// The compiler points at the dot before a field, and at the bracket after a function.
		if strings.HasSuffix(source[:start], named[1]) && !strings.HasPrefix(source[start:], ".") {
			return problem.In(start-len(named[1]), start), true
		}
		start += max(strings.Index(source[start:], named[1]), 0)
	}
	if token := celToken.FindString(source[start:]); token != "" {
		return problem.In(start, start+len(token)), true
	}
	return problem, true
}

// offsetOf converts a line and a column of characters, both from 1, to bytes.
func offsetOf(source string, line, column int) int {
	l, c := 1, 1
	for offset, r := range source {
		if l == line && c == column {
			return offset
		}
		if c++; r == '\n' {
			l, c = l+1, 1
		}
	}
	return len(source)
}

// policyExpression words an objection to an admission policy's CEL. The server
// trims some expressions before it compiles them, and counts from there.
func policyExpression(at schema.Path, written, compiled any, detail string) (schema.Problem, bool) {
	whole, _ := written.(string)
	source, _ := compiled.(string)
	if strings.HasPrefix(detail, wrongResultType) {
		return schema.Errorf(schema.CodeInvalidExpression, at, "%s %s", at.Key(), Tidy(detail)), true
	}
	start := strings.Index(whole, source)
	if start < 0 {
		return schema.Problem{}, false
	}
	problem, ok := CompileError(at, source, detail)
	if within := problem.Within; within != nil {
		problem = problem.In(start+within.Start, start+within.End)
	} else if end := len(strings.TrimRight(whole, " \t\r\n")); ok && strings.Contains(whole[:end], "\n") {
		problem = problem.In(strings.LastIndexByte(whole[:end], '\n')+1, end) // it ends too early
	}
	return problem, ok
}
