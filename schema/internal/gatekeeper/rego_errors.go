package gatekeeper

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// errorAt returns an error on the first line of what OPA points to.
func (b block) errorAt(location *ast.Location, format string, args ...any) schema.Problem {
	problem := schema.Errorf(schema.CodeInvalidRego, b.at, format, args...)
	text := strings.TrimRightFunc(b.text, unicode.IsSpace)
	if location == nil || location.Row < 1 || text == "" {
		return problem.AtKey()
	}
	start := offsetOf(text, location.Row, location.Col)
	if start == len(text) { // the end of the text has no width
		_, size := utf8.DecodeLastRuneInString(text)
		return problem.In(start-size, start)
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	_, size := utf8.DecodeRuneInString(text[start:])
	return problem.In(start, start+max(size, min(len(location.Text), len(line))))
}

// offsetOf finds a row and a column of characters, both counted from 1.
func offsetOf(text string, row, column int) int {
	for offset, r := range text {
		switch {
		case row == 1 && (column <= 1 || r == '\n'):
			return offset
		case row == 1:
			column--
		case r == '\n':
			row--
		}
	}
	return len(text)
}

// syntaxProblems returns one problem for each line that the parser refused.
func syntaxProblems(b block, version ast.RegoVersion, err error) []schema.Problem {
	var errs ast.Errors
	var only *ast.Error
	if errors.As(err, &only) {
		errs = ast.Errors{only}
	} else if !errors.As(err, &errs) {
		return []schema.Problem{b.errorAt(nil, "%s", verdict.Tidy(err.Error()))}
	}
	advice := ""
	if version == ast.RegoV0 {
		if _, err := ast.ParseModuleWithOpts("", b.text, ast.ParserOptions{RegoVersion: ast.RegoV1}); err == nil {
			advice = "; this is Rego v1, so set version: v1 in the source of a Rego entry under code"
		} else if _, err := ast.ParseModuleWithOpts("", b.text, ast.ParserOptions{RegoVersion: version, AllFutureKeywords: true}); err == nil {
			advice = "; import future.keywords to use in, every, if and contains"
		}
	}
	var problems []schema.Problem
	for _, e := range slices.CompactFunc(errs, sameLine) {
		problem := b.errorAt(e.Location, "%s%s", verdict.Tidy(e.Message), advice)
		if strings.HasPrefix(e.Message, unexpectedEnd) {
			problem.Message = "the Rego ends too early; is a bracket left open?"
		} else if problem.Within != nil {
			problem.Message += adviceOnSyntax(b.text[problem.Within.Start:])
		}
		problems = append(problems, problem)
	}
	return problems
}

// adviceOnSyntax returns advice if the text starts with something from another language.
func adviceOnSyntax(text string) string {
	switch {
	case strings.HasPrefix(text, "'"):
		return "; strings take double quotes or backquotes"
	case strings.HasPrefix(text, "/"):
		return "; comments start with #"
	case strings.HasPrefix(text, "&"):
		return `; for "and", put each condition on its own line`
	case strings.HasPrefix(text, "|"):
		return `; for "or", write the rule once for each condition`
	}
	return ""
}

func sameLine(a, b *ast.Error) bool {
	return a.Location != nil && b.Location != nil && a.Location.File == b.Location.File && a.Location.Row == b.Location.Row
}

// compileProblems compiles the modules, whose file names are their indices.
// It moves the first to the package that Gatekeeper gives it.
func compileProblems(modules []module) []schema.Problem {
	modules[0].Package.Path = ast.DefaultRootRef.Append(ast.StringTerm("template"))
	byFile, parsed := map[string]module{}, map[string]*ast.Module{}
	for i, m := range modules {
		byFile[strconv.Itoa(i)], parsed[strconv.Itoa(i)] = m, m.Module
	}
	compiler := ast.NewCompiler()
	compiler.Compile(parsed)
	errs := slices.DeleteFunc(compiler.Errors, func(e *ast.Error) bool { return e.Location == nil || parsed[e.Location.File] == nil })
	slices.SortFunc(errs, func(a, b *ast.Error) int {
		return cmp.Or(a.Location.Compare(b.Location), strings.Compare(a.Message, b.Message))
	})

	var causes, effects []schema.Problem
	for _, e := range errs {
		m := byFile[e.Location.File]
		message := strings.ReplaceAll(e.Message, "data.template.", "")
		if details, ok := e.Details.(*ast.ArgErrDetail); ok {
			message += "; it takes " + details.Want.String()
		}
		problem := m.errorAt(e.Location, "%s", verdict.Tidy(message))
		if match := unsafeVariable.FindStringSubmatch(message); match != nil {
			problem.Message += ": nothing gives it a value"
			if m.assigns(problem.Within, match[1]) {
				effects = append(effects, problem)
				continue
			}
			problem, _ = m.narrow(problem, match[1])
		} else if match := undefinedFunction.FindStringSubmatch(message); match != nil {
			if narrowed, ok := m.narrow(problem, match[1]); ok {
				problem = narrowed.Suggest(match[1], m.functions())
			}
		}
		causes = append(causes, problem)
	}
	if len(causes) == 0 {
		return effects
	}
	return causes
}

// assigns reports whether the code in a range starts by assigning to a
// variable, which is then unsafe only because another one is.
func (b block) assigns(within *schema.Range, variable string) bool {
	if within == nil {
		return false
	}
	lineStart := strings.LastIndexByte(b.text[:within.Start], '\n') + 1
	line := fieldchain.Rego.Tokenize(b.text[lineStart:within.End])
	for i := range line {
		if line.Match(i, variable, ":", "=") {
			return true
		}
	}
	return false
}

// narrow moves a problem to the first use of a dotted name in its range.
func (b block) narrow(problem schema.Problem, name string) (schema.Problem, bool) {
	if problem.Within == nil {
		return problem, false
	}
	var words []string
	for _, t := range fieldchain.Rego.Tokenize(name) {
		words = append(words, t.Text)
	}
	found := fieldchain.Rego.TokenizeRange(b.text, *problem.Within)
	for i := range found {
		if found.Match(i, words...) && !found.Match(i-1, ".") {
			return problem.In(found[i].Start, found[i+len(words)-1].End), true
		}
	}
	return problem, false
}

// functions names what the module can call without an import.
func (m module) functions() []string {
	var names []string
	for _, rule := range m.Rules {
		if len(rule.Head.Args) > 0 {
			names = append(names, rule.Head.Ref().String())
		}
	}
	return append(names, schema.SortedKeys(ast.BuiltinMap)...)
}
