package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

// backstop ends the wait for a build that the limits on sizes did not foresee.
const backstop = 2 * time.Minute

// A Result is all that the build of one overlay gave.
type Result struct {
	Objects []*Object
	Faults  []Fault
	// Built are the files of resources whose objects are among Objects, unless a patch deleted them.
	Built []string
	// Inputs are the paths that the result depends on, whether something is there or not.
	Inputs []string
}

// An Object came out of a build.
type Object struct {
	// JSON is the object, with sorted keys. If kustomize could not write it, Refusal says why.
	JSON    []byte
	Refusal *schema.Problem

	plan   *plan
	origin *origin
	node   *yaml.Node
}

// Build builds the kustomization in a file, or as much of it as is possible offline.
// A Component is only vetted. The result means nothing once ctx is done.
func (s *Session) Build(ctx context.Context, file string) *Result {
	p := s.plan(filepath.Dir(file))
	overlay := p.folders[0]
	result := &Result{Faults: p.faults}
	for _, f := range p.folders {
		result.Inputs = append(result.Inputs, f.inputs...)
	}
	if len(p.faults) > 0 || overlay.component || slices.ContainsFunc(p.folders, func(f *folder) bool { return f.file == "" }) {
		return result
	}
	notBuilt := func(at schema.Path, outcome, reason string) *Result {
		problem := schema.Errorf(schema.CodeNotBuilt, at, "%s: %s; the files are still checked one by one", outcome, reason)
		problem.Severity = schema.Info
		result.Faults = []Fault{{File: overlay.file, Problem: problem}}
		return result
	}
	if i := slices.IndexFunc(p.gaps, func(g gap) bool { return !g.adds }); i >= 0 {
		return notBuilt(p.gaps[i].at, "not built", p.gaps[i].reason)
	}
	ctx, cancel := context.WithTimeout(ctx, backstop)
	defer cancel()
	built, err := p.run(ctx, len(p.steps))
	switch {
	case ctx.Err() != nil:
		return notBuilt(nil, "not built", "it takes too long")
	case err != nil && len(p.gaps) > 0: // what was left out may be what it lacks
		return notBuilt(p.gaps[0].at, "not built", p.gaps[0].reason)
	case err != nil:
		result.Faults = []Fault{p.locate(ctx, causeOf(err))}
		return result
	}
	for _, st := range p.steps {
		if st.resources != "" {
			result.Built = append(result.Built, st.resources)
		}
	}
	for _, r := range built {
		result.Objects = append(result.Objects, p.object(r))
	}
	if len(p.gaps) > 0 {
		return notBuilt(p.gaps[0].at, "built only in part", p.gaps[0].reason)
	}
	return result
}

// run builds the overlay with its first count steps.
func (p *plan) run(ctx context.Context, count int) ([]*resource.Resource, error) {
	prepareGlobals()
	options := krusty.MakeDefaultOptions() // built-in plugins only, no Helm
	if !p.session.restricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	var built []*resource.Resource
	done := make(chan error, 1)
	go func() {
		var err error
		panicked := schema.Guard(func() {
			fs := p.fileSystem(count)
			fs.ctx = ctx
			output, failure := krusty.MakeKustomizer(options).Run(fs, p.folders[0].dir)
			if err = failure; err == nil {
				built = output.Resources()
			}
		})
		done <- errors.Join(err, panicked)
	}()
	select {
	case err := <-done:
		return built, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// locate finds the step that a failure comes from. Kustomize names none, so it is asked about fewer steps.
func (p *plan) locate(ctx context.Context, cause string) Fault {
	count := sort.Search(len(p.steps), func(count int) bool {
		_, err := p.run(ctx, count)
		return err != nil && causeOf(err) == cause
	})
	fault := Fault{File: p.folders[0].file, InOverlay: true}
	fault.Problem = schema.Errorf(schema.CodeBuildFailed, nil, "kustomize build fails: %s", cause)
	if count > 0 && ctx.Err() == nil {
		st := p.steps[count-1]
		fault.File, fault.Path = st.folder.file, st.at
		if _, named := (schema.Path{"path"}).Find(st.item); named {
			fault.Path = st.at.Child("path")
		}
	}
	return fault
}

var (
	// wayDown is what kustomize puts before a cause for each folder on the way to it.
	wayDown = regexp.MustCompile(`(?s)^.*(recursed (accumulation of|merging from)|make target for) path '[^']*': `)
	// asFolder is its second try, as a folder, at a file that failed.
	asFolder = regexp.MustCompile(`(?s)^.*accumulation err='(merging resources from '[^']*': )?(.*)': must build at directory.*`)
	// echo is the config of a plugin, which it repeats before the cause.
	echo = regexp.MustCompile("(?s)^trouble configuring builtin \\w+ with config: `.*`: ")
)

// causeOf returns the one line of an error of kustomize's that says what is wrong.
func causeOf(err error) string {
	text := err.Error()
	for {
		_, quoted, inComponent := strings.Cut(text, "accumulating components: accumulateDirectory: ")
		unquoted, err := strconv.Unquote(quoted)
		if !inComponent || err != nil {
			break
		}
		text = unquoted
	}
	text = asFolder.ReplaceAllString(wayDown.ReplaceAllString(text, ""), "$2")
	text = strings.Replace(echo.ReplaceAllString(text, ""), "unmarshal errors:\n  ", "", 1)
	text, _, _ = strings.Cut(text, "\n")
	return schema.Shorten(text, 240)
}

func (p *plan) object(r *resource.Resource) *Object {
	o := &Object{plan: p, node: r.YNode(), origin: p.origins[r.GetAnnotations()[originKey]]}
	_ = r.PipeE(yaml.ClearAnnotation(originKey)) // there is none to clear where this fails
	_ = yaml.ClearEmptyAnnotations(&r.RNode)
	var value schema.Object
	var err error
	panicked := schema.Guard(func() { err = o.node.Decode(&value) })
	if err = errors.Join(err, panicked); err == nil {
		o.JSON, err = json.Marshal(value)
	}
	if err == nil {
		return o
	}
	refusal := schema.Errorf(schema.CodeBuildFailed, nil, "kustomize cannot write this object: %s", causeOf(err))
	if at := refusedKey(o.node, nil); at != nil {
		refusal = schema.Errorf(schema.CodeBuildFailed, at, "kustomize takes only strings as keys; quote %s", at.Key()).AtKey()
		if errors.As(err, new(*yaml.TypeError)) {
			refusal = schema.Errorf(schema.CodeDuplicateKey, at, "duplicate key %s; kustomize refuses it", schema.Quote(at.Key())).AtKey()
		}
	}
	o.Refusal = &refusal
	return o
}
