package composition

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
)

const (
	metaGroup       = "meta.gotemplating.fn.crossplane.io"
	nameAnnotation  = "gotemplating.fn.crossplane.io/composition-resource-name"
	readyAnnotation = "gotemplating.fn.crossplane.io/ready"
)

// metaKinds are what a template prints for the function itself.
var metaKinds = []string{"ClaimConditions", "CompositeConnectionDetails", "Context", "ExtraResources"}

// manifestProblems checks the literal keys and values of what the template prints. Nothing is required, as actions may add it.
func (t *goTemplate) manifestProblems(composite schema.GVK, kinds schema.Resolver) (problems []schema.Problem) {
	for _, m := range t.manifests() {
		var found []schema.Problem
		switch gvk := schema.GVKOf(m.value); {
		case gvk.Group == metaGroup && gvk.Kind != "" && !slices.Contains(metaKinds, gvk.Kind):
			found = append(found, schema.Warningf(schema.CodeInvalidValue, schema.Path{"kind"}, "the function takes no %s", schema.Quote(gvk.Kind)).Suggest(gvk.Kind, metaKinds))
		case gvk.Group != metaGroup:
			found = slices.Concat(t.annotationProblems(m, composite), literalProblems(m, kinds))
		}
		for _, p := range found {
			if t.mayBeOfOtherKind(m, m.rangeOf(p).Start) {
				continue
			}
			p = t.at(m.rangeOf(p), p)
			if !slices.ContainsFunc(problems, func(q schema.Problem) bool { return *q.Within == *p.Within && q.Path.Equal(p.Path) }) {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// mayBeOfOtherKind reports whether one condition picks a manifest's kind, and another the text at an offset.
func (t *goTemplate) mayBeOfOtherKind(m manifest, offset int) bool {
	holds := func(branch schema.Range, at int) bool { return branch.Start <= at && at < branch.End }
	for _, root := range m.objects() {
		for _, key := range []string{"apiVersion", "kind"} {
			at, isLiteral := m.scalars[root.Child(key).String()]
			if isLiteral && !holds(t.BranchAt(at.Start), offset) && !holds(t.BranchAt(offset), at.Start) {
				return true
			}
		}
	}
	return false
}

func literalProblems(m manifest, kinds schema.Resolver) (problems []schema.Problem) {
	for _, root := range m.objects() {
		object := schema.Get[schema.Object](m.value, root...)
		kind, found := kindProblems(schema.GVKOf(object), kinds, func(_ string, p schema.Problem) schema.Problem { return p })
		if kind != nil {
			found = schema.CheckShape(kind.Fields(), object)
			// A built-in kind's other rules compare fields, and actions print some of those.
			found = append(found, slices.DeleteFunc(kind.Validate(schema.WithoutNulls(object).(schema.Object), kinds), func(p schema.Problem) bool {
				_, isLiteral := m.scalars[root.Child(p.Path...).String()]
				isBuiltInRule := p.Allowed == nil && (kind.Definition == nil || p.Path.HasPrefix("metadata"))
				return p.Code != schema.CodeInvalidValue || !isLiteral || isBuiltInRule
			})...)
		}
		problems = append(problems, schema.Below(root, found)...)
	}
	return problems
}

// annotationProblems reports a composed resource without a name, and a readiness that the function refuses.
func (t *goTemplate) annotationProblems(m manifest, composite schema.GVK) (problems []schema.Problem) {
	at, gvk := schema.Path{"metadata", "annotations"}, schema.GVKOf(m.value)
	annotations := schema.Get[schema.Object](m.value, at...)
	if ready := annotations[readyAnnotation]; ready != nil && !slices.Contains([]any{"True", "False", "Unspecified"}, ready) {
		problems = append(problems, schema.Warningf(schema.CodeInvalidValue, at.Child(readyAnnotation), `the function takes only "True", "False" and "Unspecified" here, in quotes`))
	}
	_, isNamed := annotations[nameAnnotation]
	if isNamed || gvk.Kind == "" || gvk.Version == "" || gvk.GroupKind() == composite.GroupKind() || t.mayPrintInto(m, at) {
		return problems
	}
	problem := schema.Warningf(schema.CodeMissingField, schema.Path{"kind"}, "the function refuses a resource without the annotation %s", nameAnnotation)
	if slip := schema.Closest(nameAnnotation, schema.SortedKeys(annotations)); slip != "" {
		problem.Path, problem.OnKey, problem.Suggestion = at.Child(slip), true, nameAnnotation
	}
	return append(problems, problem)
}

// mayPrintInto reports whether an action or another branch in a manifest may give entries to the mapping at a path.
func (t *goTemplate) mayPrintInto(m manifest, at schema.Path) bool {
	written := t.Slice(m.span)
	if strings.Contains(written, nameAnnotation+":") || t.DefineAt(m.scalars["kind"].Start) != gotemplate.None {
		return true
	}
	landings := t.Landings()
	for i, a := range t.Actions {
		if prints := t.Prints(i) || a.Keyword == gotemplate.Run; !prints || a.Start < m.span.Start || a.End > m.span.End {
			continue
		}
		value, landing := t.Pipeline(i).Value, landings.Of(i).Path
		switch isPlain := landings.IsAlone(i) && !a.TrimsLeft && !value.Calls("indent", "nindent"); {
		case !value.Calls("setResourceNameAnnotation"):
			if at.HasPrefix(landing...) {
				return true
			}
		case !isPlain, landing.Equal(at) && t.Column(a.Start) > t.Column(m.keys[at.String()].Start):
			return true
		}
	}
	return false
}
