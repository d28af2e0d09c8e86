package helm

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// printedBy returns what an action printed in the first rendering of its chart that reaches it.
func printedBy(c *query.Ctx, path string, action int) (values []guide.Value) {
	const mostRoots, mostValues = 8, 5
	roots := Renderer{}.Roots(c, []string{path})
	for _, root := range roots[:min(len(roots), mostRoots)] {
		run := releaseOf(c, root).run(c)
		if run.err != nil {
			continue
		}
		run.output(c) // for its secrets
		traced := run.traced(c)
		for _, o := range traced.Outputs {
			if o.Frame == nil {
				continue
			}
			o.Frame.Walk(func(f *gotemplate.Frame, s *gotemplate.Step) {
				if s.Action != action || pathOf(traced.Sources[f.Source]) != path || len(values) == mostValues {
					return
				}
				if value := run.shown(traced, traced.trace().Templates[f.Source], s, o, root.Name); !slices.Contains(values, value) {
					values = append(values, value)
				}
			})
		}
		if values != nil {
			return values
		}
	}
	if roots != nil {
		return []guide.Value{{Where: "Printed", Remark: "nothing, as no values here reach it"}}
	}
	return nil
}

// shown returns what a step printed, unless that may be a secret.
func (run *rendering) shown(traced *result, t *gotemplate.Template, s *gotemplate.Step, o engine.Output, chart string) guide.Value {
	const longest = 600
	value := guide.Value{Where: "Printed in chart " + chart}
	inSecret := secret.MayBeIn(o.Text) && !t.Landings().Of(s.Action).Path.HasPrefix("metadata")
	readsSecret := slices.ContainsFunc(s.AllReads(), func(read gotemplate.Read) bool { return !read.Empty && mayBeSecret.MatchString(read.Path.Key()) })
	switch {
	case inSecret || readsSecret || secret.MayBeIn(s.Printed):
		value.Remark = secret.Hidden
	case strings.TrimSpace(s.Printed) == "":
		value.Remark = "nothing"
	default:
		hidden := new(secret.Texts) // a mapping that is printed whole may hold a password
		for _, read := range s.AllReads() {
			whole := run.valueOf(traced, read)
			for _, at := range secretPaths(whole) {
				if text := schema.Get[string](whole, at...); text != "" {
					hidden.Add(text)
				}
			}
		}
		value.Text = schema.Shorten(run.secrets().Hide(hidden.Hide(strings.Trim(s.Printed, "\r\n"))), longest)
	}
	return value
}
