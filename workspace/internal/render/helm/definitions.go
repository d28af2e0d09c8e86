package helm

import (
	"regexp"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// specOrNext matches the start of a spec, and the next top key or document, after a line break.
var specOrNext = regexp.MustCompile(`\n(?:[A-Za-z]+:|---)`)

// Printed implements [registry.Printer]. A template with no action in what it defines is read as well without a rendering.
func (r Renderer) Printed(c *query.Ctx, path string) (objects [][]byte) {
	t := scans.Get(c, path)
	inSpec := actionsInSpec(t)
	if len(inSpec) == 0 {
		return nil
	}
	roots := r.Roots(c, []string{path})
	// Finding the releases takes builds, so only a definition that values may change waits for that.
	if slices.ContainsFunc(inSpec, func(i int) bool { return readsValues(t, i) }) {
		for _, d := range render.Current(c).Of(path) {
			roots = append(roots, d.Root)
		}
	}
	for _, root := range roots {
		if isOfTests := root.Renderer == name && isForCI(root); isOfTests && objects != nil {
			continue
		}
		for _, o := range render.Build.Get(c, root).Objects {
			if o.Origin.File == path {
				objects = append(objects, o.JSON)
			}
		}
	}
	return objects
}

// actionsInSpec returns the actions that may change the spec of an object, or what it is.
func actionsInSpec(t *gotemplate.Template) (found []int) {
	keys, landings := specOrNext.FindAllStringIndex("\n"+t.Text, -1), sync.OnceValue(t.Landings)
	for i, a := range t.Actions {
		above, _ := slices.BinarySearchFunc(keys, a.Start, func(key []int, offset int) int { return key[0] - offset })
		if above == 0 || a.Keyword == gotemplate.End || a.Keyword == gotemplate.Comment {
			continue
		}
		key := t.Text[keys[above-1][0] : keys[above-1][1]-1]
		isInName := key == "metadata:" && t.Prints(i) && landings().Of(i).Path.String() == "metadata.name"
		if isInName || key != "metadata:" && key != "---" && key != "status:" {
			found = append(found, i)
		}
	}
	return found
}

// readsValues reports whether an action may read a value, itself or through a define or a variable.
func readsValues(t *gotemplate.Template, action int) (reads bool) {
	t.Pipeline(action).Value.Walk(func(e *gotemplate.Expr) bool {
		reads = reads || e.Sort == gotemplate.Dot || e.Sort == gotemplate.Variable
		return !reads
	})
	return reads
}
