// Package gator runs the Suites with which Gatekeeper's policies are tested, and reports what `gator verify` would.
package gator

import (
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// Check implements [check.LateCheck] and [check.Searcher].
type Check struct{ check.OnlyGroups }

const filterName = "suites"

var suiteKind = schema.GroupKind{Group: "test.gatekeeper.sh", Kind: "Suite"}

// Filter implements [check.Searcher].
func (Check) Filter() files.Filter {
	return files.Filter{Name: filterName, Match: func(_ *files.File, content string) bool { return files.Mentions(content, suiteKind.Group+"/") }}
}

// Picks implements [check.LateCheck].
func (Check) Picks(c *query.Ctx) func(check.Unit) bool {
	suites := files.Matching.Get(c, filterName)
	if len(suites) == 0 || policy.JudgeOf(given.Cluster.Get(c)) == nil {
		return nil
	}
	return func(unit check.Unit) bool {
		_, isSuite := slices.BinarySearch(suites, unit.File)
		return isSuite
	}
}

// Rules implements [check.LateCheck]. Checking a file that a Suite reads also runs that Suite.
func (Check) Rules(c *query.Ctx, path string) (_ []document.Identity, reachOthers bool) {
	return nil, slices.ContainsFunc(files.Matching.Get(c, filterName), func(suite string) bool { return slices.Contains(namedBy.Get(c, suite), path) })
}

// namedBy gives the files that a Suite reads.
var namedBy = query.Define("gator.namedBy", func(c *query.Ctx, path string) (paths []string) {
	if s := open(c, path); s != nil {
		schema.Walk(s.Value, func(at schema.Path, value any) {
			if _, isText := value.(string); isText && (slices.Contains(fileKeys, at.Key()) || at.Parent().Key() == "inventory") {
				paths = append(paths, s.pathAt(at))
			}
		})
	}
	return paths
}).Saved()

var fileKeys = []string{"template", "constraint", "expansion", "object"}

// RunLate implements [check.LateCheck].
func (Check) RunLate(pass *check.LatePass) check.LateResult {
	s := open(pass.Ctx, pass.File)
	if s == nil || s.isSkipped(nil) {
		return check.LateResult{}
	}
	for i := range schema.Get[[]any](s.Value, "tests") {
		if at := (schema.Path{"tests", i}); !s.isSkipped(at) && !pass.Ctx.Cancelled() {
			s.runTest(at)
		}
	}
	return s.result
}

// A suite is one that is being run.
type suite struct {
	*document.Document
	c       *query.Ctx
	subject *check.Subject
	result  check.LateResult
}

// open returns nil unless a file's first document, the only one that gator reads, is a Suite.
func open(c *query.Ctx, path string) *suite {
	for d := range document.Open(c, path).Documents(nil) {
		if schema.GVKOf(d.Value).GroupKind() == suiteKind && !d.Masked {
			return &suite{Document: d, c: c, subject: &check.Subject{GVK: schema.GVKOf(d.Value), File: path, Written: check.Position{Start: d.Start}}}
		} else if d.Value != nil {
			break
		}
	}
	return nil
}

func (s *suite) isSkipped(at schema.Path) bool { return schema.Get[bool](s.Value, at.Child("skip")...) }

func (s *suite) pathAt(at schema.Path) string {
	return filepath.Join(filepath.Dir(s.File.Path), filepath.FromSlash(schema.Get[string](s.Value, at...)))
}

// report adds a problem, with links to the files that the Suite names at some paths.
func (s *suite) report(p schema.Problem, about ...schema.Path) {
	problem := check.LateProblem{Problem: check.Problem{Problem: p}, Subject: s.subject}
	for _, at := range about {
		problem.Elsewhere = append(problem.Elsewhere, document.Related{Location: document.LineLocation(s.pathAt(at), 0), Message: "the " + at.Key() + " is here"})
	}
	s.result.Problems = append(s.result.Problems, problem)
}

// read returns the text of the file that the Suite names at a path, or reports why it cannot.
func (s *suite) read(at schema.Path) (content string, ok bool) {
	name := schema.Get[string](s.Value, at...)
	if name == "" {
		s.report(schema.MissingField(at))
		return "", false
	} else if !files.Within(files.Root(s.c), files.Stat.Get(s.c, s.pathAt(at)).Resolved) && files.Stat.Get(s.c, s.pathAt(at)).Exists() {
		s.report(schema.Warningf(schema.CodeOutsideRoot, at, "not run: %s is outside the workspace", schema.Quote(name)))
		return "", false
	}
	content, err := files.Text(s.c, s.pathAt(at))
	if err != nil {
		s.report(schema.Errorf(schema.CodeMissingFile, at, "gator cannot read %s: %v", schema.Quote(name), err))
	}
	return content + "\n", err == nil
}

func (s *suite) runTest(test schema.Path) {
	template, hasTemplate := s.read(test.Child("template"))
	constraint, hasConstraint := s.read(test.Child("constraint"))
	c, hasExpansion := policy.Case{Template: template, Constraint: constraint}, true
	if schema.Get[string](s.Value, test.Child("expansion")...) != "" {
		c.Expansion, hasExpansion = s.read(test.Child("expansion"))
	}
	if !hasTemplate || !hasConstraint || !hasExpansion {
		return
	}
	loaded, isRun := s.run(test, c)
	switch wantsInvalid := schema.Get[bool](s.Value, test.Child("invalid")...); {
	case !isRun:
	case wantsInvalid && loaded.BreaksSchema:
		s.result.Assertions++
	case loaded.Failure != "":
		s.reportFailure(test.Child(loaded.FailedKey), loaded, test.Child("template"))
	case wantsInvalid:
		s.report(schema.Errorf(schema.CodeAssertionFailed, test.Child("invalid"), "the constraint is expected to break its template's schema, and does not"), test.Child("template"), test.Child("constraint"))
	default:
		for i := range schema.Get[[]any](s.Value, test.Child("cases")...) {
			if at := test.Child("cases", i); !s.isSkipped(at) {
				s.runCase(test, at, c)
			}
		}
	}
}

func (s *suite) runCase(test, at schema.Path, c policy.Case) {
	var isRead bool
	c.Object, isRead = s.read(at.Child("object"))
	for i := range schema.Get[[]any](s.Value, at.Child("inventory")...) {
		content, ok := s.read(at.Child("inventory", i))
		c.Inventory, isRead = append(c.Inventory, content), isRead && ok
	}
	assertions := schema.Get[[]any](s.Value, at.Child("assertions")...)
	if len(assertions) == 0 {
		s.report(schema.Errorf(schema.CodeMissingField, at.Child("assertions"), "a case needs at least one entry in assertions"))
	}
	if !isRead || len(assertions) == 0 {
		return
	}
	result, isRun := s.run(at, c)
	switch {
	case !isRun:
	case result.FailedKey == "expansion":
		s.reportFailure(test.Child(result.FailedKey), result)
	case result.Failure != "":
		s.reportFailure(at.Child(result.FailedKey), result)
	default:
		for i := range assertions {
			if p := s.assert(at.Child("assertions", i), result.Messages, slices.ContainsFunc(append(c.Inventory, c.Object), secret.MayBeIn)); p != nil {
				s.report(*p, at.Child("object"), test.Child("constraint"), test.Child("template"))
			} else {
				s.result.Assertions++
			}
		}
	}
}

// run has the judge run a test or a case. If that cannot be done here, it says why.
func (s *suite) run(at schema.Path, c policy.Case) (_ policy.CaseResult, isRun bool) {
	result, err := policy.JudgeOf(given.Cluster.Get(s.c)).RunCase(s.c.Context(), c)
	if err != nil {
		s.c.Volatile()
		s.report(schema.Warningf(schema.CodeLimitExceeded, at, "not run: %v", err).AtKey())
	} else if result.Need != "" {
		title := "the case " + schema.Quote(schema.Get[string](s.Value, at.Child("name")...))
		s.result.Notes = append(s.result.Notes, check.Note{Subject: s.subject, Rule: title, Outcome: check.Undecided, Need: string(result.Need)})
	}
	return result, err == nil && result.Need == ""
}

func (s *suite) reportFailure(at schema.Path, result policy.CaseResult, more ...schema.Path) {
	if at.Key() != "inventory" && !slices.ContainsFunc(more, at.Equal) {
		more = append(more, at)
	}
	s.report(schema.Errorf(schema.CodeAssertionFailed, at, "gator cannot use this %s: %s", at.Key(), oneLine(result.Failure)), more...)
}
