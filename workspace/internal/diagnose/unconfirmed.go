package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// unjudgedText gives the stamp of a file's text if no build got to judge the file, and else 0.
// With the stamp, a stale answer says nothing about a later text.
var unjudgedText = query.Define("diagnose.unjudgedText", func(c *query.Ctx, path string) uint64 {
	resolved := files.Stat.Get(c, path).Resolved
	for _, root := range render.Current(c).Roots(c, []string{path}) {
		if _, built := slices.BinarySearch(rootResults.Get(c, root).Built, resolved); built {
			return 0
		}
	}
	return files.Content.Get(c, path).Stamp()
})

// addUnconfirmed adds, as warnings, the faults that a resource left to a build which did not take place.
func (b *builds) addUnconfirmed(own *Report, unjudged func(path string) uint64) {
	if len(own.Deferred) == 0 {
		return
	}
	path := own.Path
	class := b.keyOf(b.c, path).class(b.c)
	if class.Role != classify.Base && class.Role != classify.Resource || unjudged(path) != files.Content.Get(b.c, path).Stamp() {
		return
	}
	noun := render.Named(b.c, class.Tool).Noun()
	article := "a"
	if strings.ContainsAny(noun[:1], "aeiou") {
		article = "an"
	}
	for _, f := range own.Deferred {
		f.Severity, f.Object = schema.Warning, noObject
		f.Message += fmt.Sprintf(" (unless %s %s mends it; none could be built)", article, noun)
		b.findings[path] = append(b.findings[path], f)
	}
}
