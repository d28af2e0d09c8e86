package kro

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/internal/standin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
)

// runtimeWarnings warns of what kro accepts, but will not do what was meant.
func (g *graph) runtimeWarnings() []schema.Problem {
	var problems []schema.Problem
	for _, r := range g.resources {
		// A graph inside a graph would be validated twice over at each level.
		if r.kind != nil && !r.external && r.gvk.GroupKind() != templateKind {
			problems = append(problems, schema.Below(r.body, g.refusedLiterals(r))...)
		}
	}
	for _, s := range g.celStrings() {
		if s.unclosed == none {
			continue
		}
		rest := fieldchain.CEL.TokenizeRange(s.text, schema.Range{Start: s.unclosed + len(opening), End: len(s.text)})
		if len(rest) > 0 && g.declares(s, rest[0].Text) {
			p := schema.Warningf(schema.CodeInvalidExpression, s.at, `this "${" is never closed, so kro takes it for plain text`)
			problems = append(problems, p.In(s.unclosed, rest[0].End))
		}
	}
	return problems
}

// refusedLiterals warns of what the API server will say about a resource
// whatever its expressions give: it must say so both with the computed values
// left out and with stand-ins for them.
func (g *graph) refusedLiterals(r *resource) []schema.Problem {
	var computed []schema.Path
	for _, s := range g.celStringsBelow(r.body) {
		if len(s.bodies) > 0 || s.nested != none || s.unclosed != none {
			computed = append(computed, s.at[len(r.body):])
		}
	}
	validate := func(fill func(*schema.Field) any) []schema.Problem {
		object := runtime.DeepCopyJSON(r.manifest)
		for _, at := range computed {
			value := fill(r.fields().At(at))
			if at.Set(object, value); value == nil {
				delete(schema.Get[schema.Object](object, at.Parent()...), at.Key())
			}
		}
		var problems []schema.Problem
		bug.Shield(func() { problems = r.kind.Validate(object, g.kinds) })
		return slices.DeleteFunc(schema.Distinct(problems), func(p schema.Problem) bool {
			return slices.ContainsFunc(computed, func(at schema.Path) bool { return mayCause(at, p, r) })
		})
	}
	problems := validate(func(f *schema.Field) any { return cmp.Or(standin.For(f, "x", 1), any("x")) })
	if len(problems) > 0 && len(computed) > 0 {
		problems = cascade.KeepCommon(problems, validate(func(*schema.Field) any { return nil }))
	}
	for i, p := range problems {
		if p.Severity == schema.Error {
			problems[i].Message = "kro accepts this, but the API server will not: " + p.Message
		}
	}
	return schema.AtMost(schema.Warning, problems)
}

// namedLists are the lists of a Pod whose items name the items of other lists.
var namedLists = map[string][]string{
	"volumeMounts":  {"volumes", "volumeClaimTemplates"},
	"volumeDevices": {"volumes", "volumeClaimTemplates"},
	"claims":        {"resourceClaims"},
}

// mayCause reports whether another value at a computed path might make a problem go away.
func mayCause(computed schema.Path, p schema.Problem, r *resource) bool {
	if computed.HasPrefix(p.Path...) || p.Path.HasPrefix(computed...) {
		return true
	}
	blamed := r.fields().At(p.Path)
	value, written := p.Path.Find(r.manifest)
	if text, isText := value.(string); isText && blamed != nil && len(blamed.Enum) > 0 && !slices.Contains(blamed.Enum, any(text)) {
		return false
	}
	if p.Code == schema.CodeRuleFailed && (blamed == nil || len(blamed.Rules) == 0) {
		return true // a parent's rule, which may read anything below that parent
	}
	if named := namedLists[p.Path.Parent().Parent().Key()]; written && p.Path.Key() == "name" &&
		slices.ContainsFunc(named, func(list string) bool { return slices.Contains(computed, any(list)) }) {
		return true
	}
	if p.Code == schema.CodeMissingField && p.Path.HasPrefix("data") && computed.Equal(schema.Path{"stringData"}) {
		return true // a Secret's keys may be in either
	}
	// A switch, such as a Service's type, decides what its neighbours may be.
	f := r.fields().At(computed)
	isSwitch := f != nil && (len(f.Enum) > 0 || f.Is("boolean") || slices.Contains([]string{"type", "kind", "clusterIP"}, computed.Key()))
	return isSwitch && p.Path.HasPrefix(computed.Parent()...)
}
