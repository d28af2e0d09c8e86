package composition

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
)

// A goTemplate is the inline templates of a step of function-go-templating, joined as that does.
type goTemplate struct {
	*gotemplate.Template
	analysis *gotemplate.Analysis
	parts    []part
	delims   gotemplate.Delims
}

// A part is one string of the input, and its offset in the joined text.
type part struct {
	at    schema.Path
	start int
}

func newGoTemplate(input schema.Object, at schema.Path) program {
	t := &goTemplate{parts: []part{{at: at.Child("inline", "template")}}}
	texts := []string{schema.Get[string](input, "inline", "template")}
	if texts[0] == "" {
		const separator = "\n---\n"
		t.parts, texts = nil, nil
		start := 0
		for i, item := range schema.Get[[]any](input, "inline", "templates") {
			text, _ := item.(string)
			t.parts, texts, start = append(t.parts, part{at.Child("inline", "templates", i), start}), append(texts, text+separator), start+len(text+separator)
		}
	}
	if source := input["source"]; texts == nil || source != "Inline" && source != nil {
		return nil
	}
	if left, right := schema.Get[string](input, "delims", "left"), schema.Get[string](input, "delims", "right"); left != "" && right != "" {
		t.delims = gotemplate.Delims{Left: left, Right: right}
	}
	t.Template = gotemplate.Scan(strings.TrimSuffix(strings.Join(texts, ""), "\n---\n"), t.delims)
	t.analysis = gotemplate.Follow([]*gotemplate.Template{t.Template}, resultOf)
	return t
}

var (
	observedComposite = schema.Path{"observed", "composite", "resource"}
	desiredComposite  = schema.Path{"desired", "composite", "resource"}
)

// resultOf knows the function's own functions. Those that pick something else from the request read nothing of the composite resource.
func resultOf(call *gotemplate.Expr) gotemplate.Value {
	switch _, isOwn := ownFunctions[call.Text]; {
	case call.Text == "getCompositeResource":
		return gotemplate.Value{Path: observedComposite}
	case isOwn && strings.HasPrefix(call.Text, "get"):
		return gotemplate.Value{Path: schema.Path{call.Text}, Unsure: true} // a path that leads to nothing described
	}
	return gotemplate.Value{}
}

// place returns the string that a range of the joined text lies in, and the range there.
func (t *goTemplate) place(r schema.Range) (schema.Path, schema.Range) {
	p := t.parts[0]
	for _, later := range t.parts[1:] {
		if later.start <= r.Start {
			p = later
		}
	}
	return p.at, schema.Range{Start: r.Start - p.start, End: r.End - p.start}
}

// at puts a problem on a range of the joined text.
func (t *goTemplate) at(r schema.Range, p schema.Problem) schema.Problem {
	path, within := t.place(r)
	p.Path, p.OnKey, p.Homes, p.Related, p.Certain = path, false, nil, nil, false
	return p.In(within.Start, within.End)
}

// fluxVariable may be filled in before the function reads the template.
var fluxVariable = regexp.MustCompile(`\$\{[^{}]*\}`)

func (t *goTemplate) problems(composition schema.Object, kinds schema.Resolver) []schema.Problem {
	fault := t.CheckSyntax(templateFunctions())
	if fault != nil && gotemplate.Scan(fluxVariable.ReplaceAllString(t.Text, "true"), t.delims).CheckSyntax(templateFunctions()) != nil {
		fault.Code = schema.CodeInvalidExpression
		return []schema.Problem{t.at(*fault.Within, *fault)}
	}
	return slices.Concat(t.undefinedTemplates(), t.requestProblems(), t.yamlProblems(), t.manifestProblems(compositeGVK(composition), kinds))
}

func (t *goTemplate) undefinedTemplates() (problems []schema.Problem) {
	for _, call := range t.analysis.Calls {
		if _, isDefined := t.analysis.Defines[call.Text]; !isDefined {
			problem := schema.Warningf(schema.CodeUnresolvedReference, nil, "no template is named %s", schema.Quote(call.Text))
			problems = append(problems, t.at(call.Range, problem.Suggest(call.Text, schema.SortedKeys(t.analysis.Defines))))
		}
	}
	return problems
}
