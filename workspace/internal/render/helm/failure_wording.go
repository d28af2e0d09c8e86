package helm

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// reword says in the chart's terms what Go says of a failure. It reports whether that is a slip, which no other values mend.
func (run *rendering) reword(c *query.Ctx, f engine.Failure, fault *render.Fault) (isCertain bool) {
	frame := f.Running()[f.Depth]
	t, step := run.trace().Templates[frame.Source], frame.Last()
	if f.Undefined != "" {
		return run.suggestDefine(t, step, f.Undefined, fault)
	}
	if f.Deliberate || step.Action == len(t.Actions) {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(f.Expression, "."), ".")
	missesTop := func(read gotemplate.Read) bool {
		return read.Stuck == first || read.Lacks > 1 && (read.Path == nil || read.Lacks < len(read.Path) && read.Path[len(read.Path)-read.Lacks] == first)
	}
	if strings.HasPrefix(f.Expression, ".") && isTopName(first) && slices.ContainsFunc(step.Reads, missesTop) {
		return run.rewordWrongDot(f, first, fault)
	}
	for _, read := range step.Reads {
		switch holder := read.Path[:len(read.Path)-min(max(read.Lacks-1, 0), len(read.Path))]; {
		case len(holder) == 0 || !strings.HasSuffix(f.Expression, read.Path.Key()) && read.Stuck == "":
		case read.Stuck != "" && strings.Contains(f.Expression, "."+read.Stuck) && read.Path.HasPrefix("Values"):
			fault.Message = "." + holder.String() + " is no mapping, so Helm cannot read " + read.Stuck + " from it"
		case read.Lacks > 1:
			fault.Message = "." + holder.String() + " is not set, so Helm cannot read " + read.Path[:len(holder)+1].Key() + " from it"
			if slip, isSlip := slipOf(c, run.Chart, holder); isSlip {
				fault.Message, fault.Idle = fault.Message+"; did you mean "+schema.Quote(slip.Suggestion)+"?", run.stampOf(holder[1:])
				return true
			}
		}
	}
	return false
}

// rewordWrongDot is for a read of a built-in object from something else than the top. In a define the caller has passed that.
func (run *rendering) rewordWrongDot(f engine.Failure, object string, fault *render.Fault) (isCertain bool) {
	running := f.Running()
	for i, frame := range slices.Backward(running) {
		t := run.trace().Templates[frame.Source]
		for branch := t.Actions[frame.Last().Action].Parent; branch != gotemplate.None; branch = t.Actions[branch].Parent {
			keyword := t.Actions[branch].Keyword
			switch {
			case keyword != gotemplate.With && keyword != gotemplate.Range:
				continue
			case i == f.Depth:
				fault.Message, fault.Suggestion = "inside "+string(keyword)+", dot has no "+object+"; write $"+f.Expression, "$"+f.Expression
			default:
				fault.Entry, fault.At = fault.At, run.placeIn(run.result, frame.Source, t.Actions[frame.Last().Action].Range)
				fault.Message, fault.Entry.Note = "inside "+string(keyword)+", dot has no "+object+", which this template reads; pass $", "it is read here"
			}
			return true
		}
	}
	return false
}

// suggestDefine words the failure of an include, and narrows it to the name. A slip is no name from a missing dependency.
func (run *rendering) suggestDefine(t *gotemplate.Template, step *gotemplate.Step, undefined string, fault *render.Fault) (isSlip bool) {
	var defined []string
	for _, other := range run.trace().Templates {
		for _, action := range other.Actions {
			if action.Defines() {
				defined = append(defined, action.Name)
			}
		}
	}
	fault.Problem = schema.Errorf(schema.CodeBuildFailed, nil, "no template is named %s", schema.Quote(undefined)).Suggest(undefined, defined)
	isSlip = fault.Suggestion != "" && strings.HasPrefix(undefined, run.tree.Name+".")
	action := t.Actions[step.Action].Range
	if i := strings.Index(t.Slice(action), `"`+undefined+`"`); i >= 0 && fault.At.Span != nil {
		fault.At.Span.Start, fault.At.Span.End = action.Start+i+1, action.Start+i+1+len(undefined)
	} else {
		fault.Suggestion = ""
	}
	fault.Certain = false
	return isSlip
}

// blameValue moves a failure to the value that a release gave or took away, or to the text that tpl was given.
func (run *rendering) blameValue(c *query.Ctx, f engine.Failure, step *gotemplate.Step, fault *render.Fault) {
	reads := step.Reads
	if f.Deliberate {
		for _, condition := range run.trace().Conditions(f.Running()[f.Depth], step) {
			reads = slices.Concat(reads, condition.Reads)
		}
		fault.Message = "the chart refuses these values: " + run.causeOf(f)
	}
	var cause document.Place
	for _, read := range reads {
		if !read.Path.HasPrefix("Values", schema.Any) || cause.File != "" {
			continue
		}
		at := read.Path[1 : len(read.Path)-min(max(read.Lacks-1, 0), len(read.Path)-2)]
		schema.Walk(schema.Get[any](run.values(), at...), func(below schema.Path, value any) { // tpl may have got it through toYaml
			if text := textOf(value); f.Expression != "" && strings.Contains(text, "{{") && strings.Contains(text, f.Expression) {
				at = read.Path[1:].Child(below...)
			}
		})
		value, written := schema.Get[any](run.values(), at...), run.whereWritten(c, at)
		_, isMapping := value.(schema.Object)
		isCause := f.Deliberate || len(reads) == 1 || read.Stuck != "" || read.Lacks > 1
		switch {
		case strings.Contains(textOf(value), "{{"), written.isGiven && !isMapping && isCause:
			cause = written.Place
		case run.WithoutDefaults && read.Lacks > 0 && written.File != "":
			cause, fault.Message = run.At, "the values files replace the chart's own, and lack values that it needs; list its values.yaml first"
		}
	}
	if cause.File == "" && f.Deliberate && !run.Open {
		cause = run.At
	}
	if cause.File != "" {
		fault.At, fault.Entry, fault.Idle, fault.Suggestion = cause, fault.At, 0, ""
		fault.Entry.Note = "it fails here"
	}
}
