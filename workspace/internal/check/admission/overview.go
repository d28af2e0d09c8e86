package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Overview implements [check.Overseer]. A gate that is open by mistake must not look like one that is passed.
func (Check) Overview(c *query.Ctx) check.Overview {
	if len(listedPaths.Get(c, query.Whole)) > 0 {
		return ofListed.Get(c, query.Whole)
	} else if slices.ContainsFunc(classify.Matching(c, filterName), func(path string) bool { return hasEnforcer.Get(c, path) }) {
		return check.Overview{Remark: "Policies have judged only their own cluster, build or folder; list them with --policies to enforce them everywhere."}
	}
	return check.Overview{}
}

// hasEnforcer says whether a file seems to have a constraint or a binding that is no test's.
var hasEnforcer = query.Define("admission.hasEnforcer", func(c *query.Ctx, path string) bool {
	content, _ := files.Text(c, path) // an unreadable file has nothing
	class := classify.Of.Get(c, path)
	return class.Standing == files.Member && !class.InChart && !classify.IsUnderTest(c, path) &&
		(strings.Contains(content, "apiVersion: "+constraintsGroup) || strings.Contains(content, "\nkind: ValidatingAdmissionPolicyBinding"))
}).Saved()

var ofListed = query.Define("admission.ofListed", func(c *query.Ctx, _ query.All) check.Overview {
	listed, links := found.Get(c, search{}), linker{c, map[string]*document.File{}}
	overview := check.Overview{Code: schema.CodeNotInForce}
	for _, e := range listed.faulty {
		warning := document.Related{Location: links.locate(e.Parts[0]), Message: "this is listed under policies, and is not in force: " + e.Fault}
		if !slices.Contains(overview.Warnings, warning) {
			overview.Warnings = append(overview.Warnings, warning)
		}
	}
	bound := map[string]bool{}
	for _, e := range listed.entries {
		if e.ID.Kind.Group == nativeGroup {
			bound[strings.TrimSuffix(e.ID.Kind.Kind, "Binding")+"/"+schema.Get[string](e.value(), "spec", "policyName")] = true
		}
	}
	inForce, unbound := map[identity]bool{}, []string(nil)
	for _, e := range listed.entries {
		switch kind := e.ID.Kind; {
		case kind == templateKind, kind == configKind, strings.HasSuffix(kind.Kind, "PolicyBinding"), kind == namespaceKind && !e.RestrictsPods:
		case kind.Group == nativeGroup && !bound[kind.Kind+"/"+e.ID.Name]:
			unbound = append(unbound, e.title())
		default:
			inForce[e.ID] = true
		}
	}
	if overview.Remark = fmt.Sprint("Listed policies in force: ", len(inForce)); unbound != nil {
		overview.Remark += "; without a listed binding: " + schema.Shorten(strings.Join(unbound, ", "), 300)
	}
	return overview
})
