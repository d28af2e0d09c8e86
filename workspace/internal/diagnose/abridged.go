package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// An abridgedKey is a CRD that builds pass on without its schemas, and how it is sent.
type abridgedKey struct {
	File   string
	Object document.Identity
	Mode   schema.Mode
}

// refusedWhole gives what applying the full CRD would refuse: its size client-side, a repeated CEL rule server-side. Only suspects are parsed.
var refusedWhole = query.Define("diagnose.refusedWhole", func(c *query.Ctx, key abridgedKey) []schema.Problem {
	// YAML takes more room than its JSON, but for escapes.
	const mayBeTooLarge = 128 << 10
	mayBeRefused := func(text string) bool {
		return strings.Contains(text, key.Object.Name) && (key.Mode == schema.ClientSide && len(text) > mayBeTooLarge || key.Mode == schema.ServerSide && repeatsRule(text))
	}
	for d := range document.Open(c, key.File).Documents(mayBeRefused) {
		if document.IdentityOf(d.Value) != key.Object {
			continue
		}
		j := newJudge(c, key.File, classify.Class{})
		j.mode = key.Mode
		v, _ := guarded(c, j, d.Text, func(j judge) verdict { return j.object(d.Value) }) // the file's own report tells of a failure
		return slices.DeleteFunc(v.problems, func(p schema.Problem) bool {
			return p.Code != schema.CodeTooLarge && (p.Code != schema.CodeDuplicateValue || !slices.Contains(p.Path, any("x-kubernetes-validations")))
		})
	}
	return nil
})

// repeatsRule reports whether a list of CEL rules may have one twice.
func repeatsRule(text string) bool {
	for list := range strings.SplitSeq(text, "x-kubernetes-validations:") {
		var rules []string
		for line := range strings.Lines(list) {
			if _, rule, isRule := strings.Cut(line, "rule:"); isRule {
				rule, _, _ = strings.Cut(strings.TrimSpace(rule), ",")
				if slices.Contains(rules, rule) {
					return true
				}
				rules = append(rules, rule)
			}
		}
	}
	return false
}

// faultsOfAbridged returns the faults in the schemas of CRDs that a build passes on without them.
func (s builtSender) faultsOfAbridged(c *query.Ctx, output *render.Output) (faults []render.Fault) {
	for _, o := range output.Objects {
		if mode := cmp.Or(s.Mode, o.Mode); o.Abridged && (mode == schema.ClientSide || mode == schema.ServerSide) {
			for _, p := range refusedWhole.Get(c, abridgedKey{o.Origin.File, o.Origin.Object, mode}) {
				at := o.Origin.Child(p.Path...)
				p.Path, p.Related = nil, nil
				faults = append(faults, render.Fault{Problem: p, At: at, InRoot: true})
			}
		}
	}
	return faults
}
