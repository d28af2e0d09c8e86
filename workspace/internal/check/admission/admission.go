// Package admission has the workspace's policies judge its objects. It decides which are in force where; the cluster's [policy.Judge] runs them.
//
// Invariants:
//   - A refusal is an error only if the setting `policies` has put the policy in force.
//   - A policy that cannot decide gives a note, and no problem.
package admission

import (
	"slices"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// Check implements [check.LateCheck], [check.Overseer] and [check.Searcher].
type Check struct{ check.OnlyGroups }

const filterName = "policies"

// Filter implements [check.Searcher].
func (Check) Filter() files.Filter {
	return files.Filter{Name: filterName, Match: func(_ *files.File, content string) bool { return source{}.mayBeIn(content) }}
}

// Picks implements [check.LateCheck].
func (Check) Picks(c *query.Ctx) func(check.Unit) bool {
	hasListed, folders := len(listedPaths.Get(c, query.Whole)) > 0, policyFolders.Get(c, query.Whole)
	if !hasListed && len(folders) == 0 || policy.JudgeOf(given.Cluster.Get(c)) == nil {
		return nil
	}
	marks := document.DialectOf(c).Marks()
	return func(unit check.Unit) bool {
		switch {
		case unit.File == "", unit.IsLoose && hasListed:
			return true
		case !unit.IsLoose || !folders[folderOf(unit.File)]:
			return false
		}
		return unit.Has == nil || unit.Has(func(kind schema.GroupKind, namespace string) bool {
			return reachInFolder.Get(c, folderOf(unit.File)).has(kind, "", sureNamespace(marks, namespace, runsPods(kind)))
		})
	}
}

var policyFolders = query.Define("admission.policyFolders", func(c *query.Ctx, _ query.All) map[string]bool {
	folders := map[string]bool{}
	for _, path := range classify.Matching(c, filterName) {
		if mayHavePolicy.Get(c, path) {
			folders[folderOf(path)] = true
		}
	}
	return folders
})

var mayHavePolicy = query.Define("admission.mayHavePolicy", func(c *query.Ctx, path string) bool {
	content, _ := files.Text(c, path) // an unreadable file has nothing
	return mentionsPolicy(content)
}).Saved().Stamped(query.BoolStamp)

// sureNamespace returns the namespace that an object names, or "" if it may go to another or to none.
func sureNamespace(marks unknown.Marks, namespace string, isNamespaced bool) string {
	if !isNamespaced || marks.AreIn(namespace) || namespace == "default" { // a chart may have been given that for want of another
		return ""
	}
	return namespace
}

func folderOf(path string) string {
	folder, _ := files.Split(path)
	return folder
}

// Rules implements [check.LateCheck].
func (Check) Rules(c *query.Ctx, path string) (rules []document.Identity, reachOthers bool) {
	if reachOthers = listedFiles.Get(c, query.Whole)[path]; !files.Matches(c, path, filterName) {
		return nil, reachOthers
	}
	for d := range document.Open(c, path).Documents(mentionsPolicy) {
		for _, item := range document.Items(d.Value) {
			if kind := schema.GVKOf(item.Value).GroupKind(); isPolicy(kind) && kind != configKind || kind == namespaceKind && restrictsPods(item.Value) {
				rules = append(rules, document.IdentityOf(item.Value))
			}
		}
	}
	return rules, reachOthers
}

// listedFiles has those of the listed policies, and of their templates and parameters.
var listedFiles = query.Define("admission.listedFiles", func(c *query.Ctx, _ query.All) map[string]bool {
	paths := map[string]bool{}
	for _, e := range slices.Concat(sets.Get(c, group{}).entries, found.Get(c, search{}).entries) {
		for _, part := range e.Parts {
			paths[part.File] = paths[part.File] || e.ID.Kind != namespaceKind || e.RestrictsPods
		}
	}
	return paths
})

// RunLate implements [check.LateCheck].
func (Check) RunLate(pass *check.LatePass) (result check.LateResult) {
	c, where := pass.Ctx, group{Folder: folderOf(pass.File)}
	if pass.File == "" {
		where = group{Group: render.SureGroup.Get(c, pass.Root)}
	}
	in := scopes.Get(c, where)
	if in.reach().isEmpty() {
		return result
	}
	var reviews []*review
	marks := document.DialectOf(c).Marks()
	for _, s := range pass.Subjects {
		view := registry.View(c, s.File)
		if kind, _ := view.Resolve(s.GVK); kind != nil && in.reach().has(kind.GroupKind(), kind.Plural, sureNamespace(marks, s.Namespace, kind.Namespaced)) {
			reviews = append(reviews, newReview(c, in, s, kind))
		}
		registry.Record(c, view.Reads())
	}
	c.Each(len(reviews), func(i int) { reviews[i].run(c) })
	links := linker{c, map[string]*document.File{}}
	for _, r := range reviews {
		r.report(links, &result)
	}
	return result
}
