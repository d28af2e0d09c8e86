// Package references follows the names and selectors by which objects refer to each other, as the index's table has them.
//
// Invariant: a repository never holds the whole cluster, so that a target is absent is never enough for a warning.
package references

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// Check implements [check.GroupCheck], and for the editor [guide.Guide] and [guide.Namer].
type Check struct{ check.OnlyGroups }

// RunGroup implements [check.GroupCheck].
func (Check) RunGroup(g *check.Group) (problems []check.MemberProblem) {
	r := resolver{Group: g, now: newCatalog(g.Members), earlier: sync.OnceValue(func() *catalog { return newCatalog(g.Earlier()) })}
	for i, m := range g.Members {
		var paths []schema.Path
		for n, use := range m.Uses {
			if use.Optional || use.Quiet || unknown.HasPlaceholder(use.Name+use.Namespace+use.Part+strings.Join(use.Labels, "")) {
				continue
			}
			problem, isWrong := r.judge(from{use, &g.Members[i]})
			if !isWrong {
				continue
			}
			if paths == nil {
				paths = pathsOf(g.Value(i), m.Uses)
			}
			problem.Member, problem.Path, problem.Certain = i, paths[n].Child(problem.Path...), false
			problems = append(problems, problem)
		}
	}
	return append(problems, repeated(g)...)
}

// pathsOf returns those of a member's uses. The placed links have the same uses in the same order, and the empty ones too.
func pathsOf(object schema.Object, uses []index.Use) []schema.Path {
	paths, n := make([]schema.Path, len(uses)), 0
	for _, u := range index.PlacedLinksOf(object).Uses {
		if n < len(uses) && u.Kind == uses[n].Kind && u.Name == uses[n].Name && u.Sort == uses[n].Sort && u.Part == uses[n].Part && slices.Equal(u.Labels, uses[n].Labels) {
			paths[n] = u.At
			n++
		}
	}
	return paths
}

type resolver struct {
	*check.Group
	now     *catalog
	earlier func() *catalog
}

func warning(format string, args ...any) check.MemberProblem {
	return check.MemberProblem{Problem: schema.Warningf(schema.CodeUnresolvedReference, nil, format, args...)}
}

// judge returns a problem whose path leads on from the use.
func (r resolver) judge(u from) (problem check.MemberProblem, isWrong bool) {
	found := r.now.find(u)
	switch {
	case u.Sort != index.Whole:
		return r.judgePart(u, found)
	case len(found) > 0, isAlwaysThere(u.Use):
		return problem, false
	case u.Name == "":
		return r.judgeSelector(u)
	}
	return r.judgeName(u)
}

func isAlwaysThere(u index.Use) bool {
	return slices.Contains(alwaysThere[u.Kind], u.Name) || strings.HasPrefix(u.Name, "system:")
}

var alwaysThere = map[string][]string{
	"ServiceAccount": {"default"}, "ClusterRole": {"admin", "edit", "view", "cluster-admin"}, "ConfigMap": {"kube-root-ca.crt"}, "Service": {"kubernetes"},
}

var (
	// ofSidecar matches the ports that a service mesh adds to all pods of a namespace.
	ofSidecar = regexp.MustCompile(`envoy|^linkerd-`)
	// exampleFile matches the names of files that show what an object could look like.
	exampleFile = regexp.MustCompile(`example|sample|template`)
)

// mayGain reports whether a target may have a part that it lacks here: it is an example, or other values make its template print that key.
func (r resolver) mayGain(t target, u from) bool {
	if !classify.Of.Get(r.Ctx, t.owner.File).InChart {
		return r.Loose && t.owner.File != u.owner.File && exampleFile.MatchString(filepath.Base(t.owner.File))
	}
	template, _ := files.Text(r.Ctx, t.owner.File) // an unreadable one prints nothing
	return u.Sort == index.Key && strings.Contains(template, " "+u.Part+":")
}

// judgePart warns if the target is surely here, and lacks a key or a port.
func (r resolver) judgePart(u from, found []target) (problem check.MemberProblem, isWrong bool) {
	sure := slices.IndexFunc(found, u.surelyReaches)
	if sure < 0 || found[len(found)-1].mayHave(u.Use) || r.mayGain(found[sure], u) || u.Name == "" && (ofSidecar.MatchString(u.Part) || r.now.mayMakeLabels(u)) {
		return problem, false
	}
	t, noun := found[sure], partNouns[u.Sort]
	part := schema.Quote(u.Part)
	if index.IsNumber(u.Part) {
		part = u.Part
	}
	if u.Name == "" {
		problem = warning("no %s that this selects has a %s %s", nounOf(u.Kind), noun, part)
	} else {
		problem = warning("the %s %s has no %s %s", u.Kind, schema.Quote(t.writtenName()), noun, part)
	}
	parts := slices.DeleteFunc(slices.Clone(t.Parts(u.Sort)), func(other string) bool { return index.IsNumber(other) != index.IsNumber(u.Part) })
	if !index.IsNumber(u.Part) {
		problem.Problem = problem.Suggest(u.Part, parts)
	}
	if problem.Suggestion == "" && len(parts) > 0 && u.Kind != "Secret" { // a key may be a piece of a value
		problem.Message += "; it has " + schema.Shorten(strings.Join(parts, ", "), 80)
	}
	if u.Kind != index.Container {
		problem.Other = t.relative()
	}
	return problem, true
}

func nounOf(kind string) string {
	if kind == index.Pods {
		return "pod"
	}
	return kind
}

// judgeName needs evidence: the build has renamed the target, the base had it, or the name is a slip.
func (r resolver) judgeName(u from) (problem check.MemberProblem, isWrong bool) {
	if r.now.mayMake(u) {
		return problem, false
	}
	for _, t := range r.now.byWrittenName[key{u.Kind, u.Name}] {
		if t.owner.Unit == u.owner.Unit && u.reaches(t) && (u.Namespace == u.owner.Namespace || t.owner.Namespace != "") {
			problem = warning("the build renames the %s %s to %s, and does not rewrite this reference", u.Kind, schema.Quote(u.Name), schema.Quote(t.Name))
			problem.Other = t.relative()
			return problem, true
		}
	}
	if !r.now.hasUnknownName[u.Kind] && (slices.ContainsFunc(r.earlier().find(u), u.reaches) || slices.ContainsFunc(r.earlier().byWrittenName[key{u.Kind, u.Name}], u.reaches)) {
		return warning("the %s %s is there at the base, and has been removed or renamed since", u.Kind, schema.Quote(u.Name)), true
	}
	for _, t := range r.now.slipsOf(u.Kind, u.Name) {
		if u.surelyReaches(t) && !r.now.isDeliberate(u, t) {
			problem = warning("no %s here is named %s", u.Kind, schema.Quote(u.Name))
			problem.Problem, problem.Other = problem.Suggest(u.Name, []string{t.writtenName()}), t.relative()
			return problem, true
		}
	}
	return problem, false
}

// judgeSelector needs evidence: it selected something at the base, or one of its labels is a slip.
func (r resolver) judgeSelector(u from) (problem check.MemberProblem, isWrong bool) {
	if r.now.mayMakeLabels(u) {
		return problem, false
	}
	problem = warning("this selects no %s here", nounOf(u.Kind))
	for _, t := range r.now.nearlySelected(u) {
		lacking := slices.DeleteFunc(slices.Clone(u.Labels), func(label string) bool { return slices.Contains(t.Labels, label) })
		if len(lacking) != 1 || !u.surelyReaches(t) {
			continue
		}
		name, value, _ := strings.Cut(lacking[0], "=")
		for _, label := range t.Labels {
			theirName, theirValue, _ := strings.Cut(label, "=")
			switch problem.Path, problem.Other = (schema.Path{name}), t.relative(); {
			case name == theirName && isSlip(value, theirValue):
				problem.Problem = problem.Suggest(value, []string{theirValue})
				return problem, true
			case value == theirValue && isSlip(name, theirName):
				problem.Problem = problem.Suggest(name, []string{theirName}).AtKey()
				return problem, true
			}
		}
	}
	problem = warning("this selects no %s here", nounOf(u.Kind))
	was := r.earlier().find(u)
	if i := slices.IndexFunc(was, u.reaches); i >= 0 {
		problem.Message, problem.OnKey = fmt.Sprintf("%s; at the base it selects the %s %s", problem.Message, was[i].owner.Kind, schema.Quote(was[i].owner.Name)), true
		return problem, true
	}
	return problem, false
}

// partNouns name the parts of a target in messages.
var partNouns = map[index.Sort]string{index.Key: "key", index.Port: "port"}
