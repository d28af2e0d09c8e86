package gatekeeper

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	clienterrors "github.com/open-policy-agent/frameworks/constraint/pkg/client/errors"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/regodriver"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

var regoVersions = []string{"v0", "v1"}

var regoDriver = sync.OnceValues(regodriver.New)

// loadRego compiles a source as the controller does. The driver keeps one
// template for each kind, so with the kind left out it keeps only the last.
func loadRego(s source) error {
	driver, err := regoDriver()
	if err != nil {
		return err
	}
	return driver.AddTemplate(context.Background(), &templates.ConstraintTemplate{Spec: templates.ConstraintTemplateSpec{
		Targets: []templates.Target{{Target: target.Name, Code: []templates.Code{s.code()}}},
	}})
}

// regoProblems takes the verdict from the driver. Its error is plain text, often
// without a place, so a refused source goes through the same steps again.
func regoProblems(s source) []schema.Problem {
	decoded, err := regoschema.GetSource(s.code())
	if errors.Is(err, regoschema.ErrMissingField) {
		return []schema.Problem{schema.MissingField(s.at.Child("rego"))}
	}
	if err != nil {
		return s.unreadable(err)
	}
	code := s.blocks()
	for _, b := range code {
		if excess := exceededLimit(fieldchain.Rego.Tokenize(b.text)); excess != "" {
			problem := schema.Errorf(schema.CodeLimitExceeded, b.at, "Rego with %s is not compiled", excess)
			return schema.AtMost(schema.Info, []schema.Problem{problem.AtKey()})
		}
	}
	refusal := guarded(func() error { return loadRego(s) })
	if refusal == nil {
		return nil
	}
	version := ast.RegoV0
	if decoded.Version == "v1" {
		version = ast.RegoV1
	}
	var problems []schema.Problem
	if schema.Guard(func() { problems = locateRefusal(code, version, refusal) }) != nil || len(problems) == 0 {
		return []schema.Problem{schema.Errorf(schema.CodeInvalidRego, code[0].at, "Gatekeeper cannot load this Rego: %s", verdict.Tidy(refusal.Error())).AtKey()}
	}
	return problems
}

// A module is a block of Rego that parses.
type module struct {
	block
	*ast.Module
}

func locateRefusal(code []block, version ast.RegoVersion, refusal error) []schema.Problem {
	var modules []module
	var problems []schema.Problem
	for i, b := range code {
		parsed, err := ast.ParseModuleWithOpts(strconv.Itoa(i), b.text, ast.ParserOptions{RegoVersion: version})
		if err != nil {
			problems = append(problems, syntaxProblems(b, version, err)...)
		}
		modules = append(modules, module{b, parsed})
	}
	if len(problems) > 0 {
		return problems
	}
	entry := modules[0]
	violation := entry.rule("violation")
	if violation == nil {
		problems = append(problems, entry.missingViolation(version))
	}
	for i, m := range modules {
		problems = append(problems, m.sandboxProblems(i > 0)...)
	}
	if len(problems) == 0 {
		problems = compileProblems(modules)
	}
	if len(problems) == 0 && errors.Is(refusal, clienterrors.ErrCompile) {
		// The modules compile alone, so Gatekeeper's own rule that reads violation does not.
		problems = append(problems, entry.errorAt(violation.Head.Location, "violation must be a set of objects with a msg: %s", violationHead(version)))
	}
	return problems
}

func (m module) rule(name ast.Var) *ast.Rule {
	for _, rule := range m.Rules {
		if rule.Head.Name == name {
			return rule
		}
	}
	return nil
}

func violationHead(version ast.RegoVersion) string {
	if version == ast.RegoV1 {
		return `violation contains {"msg": msg} if {…}`
	}
	return `violation[{"msg": msg}] {…}`
}

// missingViolation blames the rule that was most likely meant to be it.
func (m module) missingViolation(version ast.RegoVersion) schema.Problem {
	meant := m.Package.Location
	for _, rule := range slices.Backward(m.Rules) {
		name := rule.Head.Ref()[0].String()
		if name == "violation" || name == "deny" || schema.Closest(name, []string{"violation"}) != "" {
			meant = rule.Head.Location
		}
	}
	return m.errorAt(meant, "Gatekeeper needs a rule of the form %s", violationHead(version))
}

var (
	libRoot       = ast.DefaultRootRef.Append(ast.StringTerm("lib"))
	inventoryRoot = ast.DefaultRootRef.Append(ast.StringTerm("inventory"))
)

// sandboxProblems finds the packages, imports and data that Gatekeeper keeps templates from.
func (m module) sandboxProblems(isLib bool) []schema.Problem {
	var problems []schema.Problem
	if name := m.Package.Path; isLib && (!name.HasPrefix(libRoot) || name.Equal(libRoot)) {
		problems = append(problems, m.errorAt(name[len(name)-1].Location, "a library's package must be below lib, such as lib.helpers"))
	}
	for _, imported := range m.Imports {
		path, _ := imported.Path.Value.(ast.Ref)
		advice := "only data.lib and future.keywords can be imported"
		switch {
		case len(path) > 0 && (path.HasPrefix(libRoot) || path[0].Equal(ast.FutureRootDocument)):
			continue
		case path.Equal(ast.RegoV1CompatibleRef):
			advice = "remove it, and set version: v1 in the source of a Rego entry under code"
		case path.HasPrefix(ast.InputRootRef), path.HasPrefix(inventoryRoot):
			advice = "write the whole path where it is used"
		}
		problems = append(problems, m.errorAt(imported.Path.Location, "Gatekeeper refuses to import %s; %s", imported.Path, advice))
	}
	for _, rule := range m.Rules {
		ast.WalkRefs(rule, func(ref ast.Ref) bool {
			if ref.HasPrefix(ast.DefaultRootRef) && !ref.HasPrefix(libRoot) && !ref.HasPrefix(inventoryRoot) {
				problems = append(problems, m.errorAt(ref[0].Location,
					"a template can read only data.inventory and data.lib, not %s", ref[:min(len(ref), 2)]))
			}
			return true
		})
	}
	return problems
}
