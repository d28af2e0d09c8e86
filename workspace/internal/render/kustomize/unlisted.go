package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
)

// Unlisted is the [check.GroupCheck] for whole manifests that the kustomization of their folder has forgotten.
type Unlisted struct{ check.OnlyGroups }

// setAside matches the names of files that are not meant to be listed, such as kubebuilder's spare roles and the inputs of crossplane render.
var setAside = regexp.MustCompile(`(?i)example|sample|templ|tmpl|(\b|_)(test|demo|debug|manual|optional|unused|disabled|old\b|bak\b)|^[_.]|_(editor|viewer|admin)_role\.|^(functions|observed|extra-resources)\b`)

// RunGroup implements [check.GroupCheck]. A folder in which more is left out than listed is a store of parts.
func (Unlisted) RunGroup(g *check.Group) (problems []check.MemberProblem) {
	if !g.Loose || len(g.Members) == 0 {
		return nil
	}
	c, folder := g.Ctx, g.Members[0].Folder()
	found := kustomizationsIn(c, folder)
	if len(found) != 1 {
		return nil
	}
	file := found[0]
	written, _ := files.Text(c, file) // an unreadable one lists nothing
	words := strings.FieldsFunc(written, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`/=#,[]"'`, r) })
	var listed []string
	k := listings.Get(c, file)
	if k == nil { // it only has the name of a kustomization
		return nil
	}
	for _, t := range k.targets {
		if t.use == asResource && filepath.Dir(t.named) == folder && t.exists {
			listed = append(listed, t.named)
		}
	}
	for i, m := range g.Members {
		if isFirst := i == 0 || g.Members[i-1].File != m.File; !isFirst {
			continue
		}
		name := filepath.Base(m.File)
		isWhole := !slices.ContainsFunc(g.Members, func(other check.Member) bool { return other.File == m.File && (other.Faulty || other.MayRepeat) })
		if !isWhole || slices.Contains(words, name) || setAside.MatchString(name) || classify.Of.Get(c, m.File).Role != classify.Beside || hasVariant(g, m, listed) {
			continue
		}
		problem := schema.Warningf(schema.CodeUnlistedFile, schema.Path{"kind"}, "nothing applies this file: the %s beside it does not list it", filepath.Base(file))
		problems = append(problems, check.MemberProblem{Problem: problem, Member: i})
	}
	if len(problems) > len(listed) {
		return nil
	}
	return problems
}

// hasVariant reports whether a file that is listed defines the same object, so that the other is an alternative or a patch.
func hasVariant(g *check.Group, m check.Member, listed []string) bool {
	return slices.ContainsFunc(listed, func(path string) bool {
		return slices.ContainsFunc(index.InFile.Get(g.Ctx, path), func(o index.Object) bool { return o.GroupKind() == m.GroupKind && o.Name == m.Name })
	})
}
