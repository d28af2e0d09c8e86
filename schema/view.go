package schema

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// A View is the registry as seen from one place. It records every look-up,
// misses too, and those records say which edits outdate its answers.
// It belongs to one goroutine.
type View struct {
	registry *Registry
	place    string
	reads    map[GroupKind]uint64
	// defining are the claims of the template at work, which nothing that it uses may lead back to.
	defining []Claim

	context   context.Context
	rehearsed map[GroupKind]error
}

// View returns a resolver for objects at a place.
func (r *Registry) View(place string) *View {
	return &View{registry: r, place: place, reads: map[GroupKind]uint64{}, context: context.Background()}
}

// Fork returns a view from the same place, for another goroutine.
func (v *View) Fork() *View {
	fork := v.registry.View(v.place)
	fork.context = v.context
	return fork
}

// Reads are the parts of a registry that an answer depends on.
type Reads struct {
	Place string
	Kinds []Read
}

// A Read is a look-up, and a stamp of what it found.
type Read struct {
	Name  GroupKind
	Stamp uint64
}

// Held is [Cluster.Held].
func (v *View) Held(object Object) []Held { return v.registry.Held(object) }

// Reads returns the look-ups so far.
func (v *View) Reads() Reads {
	reads := Reads{Place: v.place}
	for name, stamp := range v.reads {
		reads.Kinds = append(reads.Kinds, Read{name, stamp})
	}
	return reads
}

// Hold reports whether the same look-ups would find the same in r.
func (reads Reads) Hold(r *Registry) bool {
	return !slices.ContainsFunc(reads.Kinds, func(read Read) bool { return r.stamps[read.Name] != read.Stamp })
}

func (reads Reads) holdAt(r *Registry, place string) bool {
	return (len(reads.Kinds) == 0 || reads.Place == place) && reads.Hold(r)
}

// Include reports whether a kind was looked up.
func (reads Reads) Include(name GroupKind) bool {
	name = fold(name)
	return slices.ContainsFunc(reads.Kinds, func(read Read) bool { return read.Name == name })
}

func (v *View) read(name GroupKind) {
	name = fold(name)
	v.reads[name] = v.registry.stamps[name]
}

// Listings implements [Resolver].
func (v *View) Listings() []Listing {
	v.read(GroupKind{})
	return v.registry.listings()
}

// Resolve implements [Resolver]. An unknown kind is an info here: the settings
// that may make it graver are applied to findings.
func (v *View) Resolve(gvk GVK) (*Kind, []Problem) {
	found := v.Lookup(gvk)
	if len(found.Choices) == 0 {
		return nil, found.Problems
	}
	return found.Choices[0].Kind, nil
}

// A Choice is a kind and the template that gave it. Entry is nil for a system's own kind.
type Choice struct {
	*Kind
	Entry *Entry
}

// A Lookup is all that a registry knows of a kind.
type Lookup struct {
	// Choices has more than one element when copies that differ are equally near.
	Choices []Choice
	// Problems are on "apiVersion" or "kind".
	Problems []Problem
	// Culprit is the template that the problems are about, if there is one.
	Culprit *Entry
}

// Lookup finds the definition of a kind that applies at the view's place.
func (v *View) Lookup(gvk GVK) Lookup {
	name := gvk.GroupKind()
	versions, system := v.registry.ownVersions(name)
	var own Lookup
	if i := slices.IndexFunc(versions, func(k *Kind) bool { return k.GVK == gvk }); i >= 0 {
		own.Choices = []Choice{{Kind: versions[i]}}
		// A copy of a system's CRD in the workspace may be of another release
		// and then knows better, but it lacks the system's further checks.
		if _, builtIn := system.(Authority); builtIn || versions[i].Parts != nil || v.registry.templates[name] != nil {
			return own
		}
	}
	v.read(name)
	tiers := v.registry.candidates(name, v.place)
	derived := v.choose(gvk, tiers)
	switch {
	case len(derived.Choices) > 0:
		return derived
	case len(own.Choices) > 0:
		return own
	case derived.Culprit != nil:
		return derived
	}
	if refusal := v.registry.refusal(gvk); refusal != nil {
		return Lookup{Problems: []Problem{*refusal}}
	}
	return v.explainMiss(gvk, versions, slices.Concat(slices.Collect(tiers)...))
}

// choose takes the nearest tier that gives the kind. Broken copies are passed
// over, so that a stub never hides the real CRD.
func (v *View) choose(gvk GVK, tiers iter.Seq[[]*Entry]) Lookup {
	var broken Lookup
	for tier := range tiers {
		var sound Lookup
		for _, e := range tier {
			claim, _ := e.Claim(gvk.GroupKind())
			kind, err := v.kindFrom(e, claim.WithVersion(gvk.Version))
			switch {
			case err != nil && broken.Culprit == nil:
				broken = brokenTemplate(gvk, e, kind, err)
			case err == nil && kind != nil && !slices.ContainsFunc(sound.Choices, func(c Choice) bool { return c.Kind == kind }):
				sound.Choices = append(sound.Choices, Choice{kind, e})
			}
		}
		if len(sound.Choices) > 0 {
			return sound
		}
	}
	return broken
}

var errCycle = fmt.Errorf("it depends on the kind that this template defines")

func (v *View) kindFrom(e *Entry, gvk GVK) (*Kind, error) {
	if len(v.defining) > 0 && v.leadsBack(e, map[*Template]bool{}) {
		return nil, errCycle
	}
	derivation := v.registry.Derive(e)
	for _, read := range derivation.reads.Kinds {
		v.reads[read.Name] = read.Stamp
	}
	return derivation.Kind(gvk), derivation.Err
}

// leadsBack reports whether deriving e could come to look up a kind that is
// being defined. Deciding that from outlines makes the answer independent of
// which template of a cycle was asked first.
func (v *View) leadsBack(e *Entry, seen map[*Template]bool) bool {
	if seen[e.Template] {
		return false
	}
	seen[e.Template] = true
	for _, used := range e.Uses {
		v.read(used)
		if slices.ContainsFunc(v.defining, func(c Claim) bool { return fold(c.GroupKind) == fold(used) }) {
			return true
		}
		for _, next := range v.registry.byKind[fold(used)] {
			if v.leadsBack(next, seen) {
				return true
			}
		}
	}
	return false
}

func brokenTemplate(gvk GVK, e *Entry, kind *Kind, err error) Lookup {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	problem := Errorf(CodeBrokenTemplate, Path{"kind"}, "the template of %s is broken, so the cluster would not have this kind: %s", gvk.Kind, Shorten(cause, 160))
	problem.Severity = Info
	if err == errCycle { //nolint:errorlint // never wrapped
		problem.Code, problem.Message = CodeUnknownKind, fmt.Sprintf("the kind %s would never exist: %v", Quote(gvk.Kind), err)
	}
	found := Lookup{Problems: []Problem{problem}, Culprit: e}
	if kind != nil {
		found.Choices = []Choice{{kind, e}}
	}
	return found
}

// Validate returns the cluster's verdict on an object, and the definition that
// gave it. Among equally near copies, it accepts what any of them accepts.
func (v *View) Validate(object Object) (Lookup, []Problem) { return v.Apply(object, Request{}) }

// Apply is [View.Validate] for any request.
func (v *View) Apply(object Object, request Request) (Lookup, []Problem) {
	found := v.Lookup(GVKOf(object))
	_, outline := v.registry.Outline(object)
	if v.context.Err() != nil || len(found.Choices) == 0 {
		return found, slices.Clone(found.Problems)
	}
	size := bulkOf(object)
	if err := v.rehearse(object, size, outline, found.Choices); err != nil {
		return found, []Problem{Warningf(CodeLimitExceeded, Path{"kind"}, "not checked: %v", err)}
	}
	v.defining = outline.Claims
	defer func() { v.defining = nil }()
	var best []Problem
	choices := found.Choices
	for i, choice := range choices {
		var problems []Problem
		if err := Guard(func() { problems = v.verdict(choice, object, size, request) }); err != nil {
			problems = []Problem{Warningf(CodeInternalError, Path{"kind"}, "not checked: the code that validates %s failed (%s)", choice.Kind.Kind, Shorten(err.Error(), 200))}
		}
		if i == 0 || countErrors(problems) < countErrors(best) {
			best, found.Choices = problems, choices[i:i+1]
		}
		if !HasErrors(best) {
			break
		}
	}
	return found, slices.Concat(found.Problems, best)
}

func (v *View) verdict(choice Choice, object Object, size bulk, request Request) []Problem {
	if request.Mode == ServerSide && choice.Entry != nil && choice.Entry.Loose { // its nulls and lists may differ from the CRD's
		request.Mode = Create
	}
	problems := Distinct(choice.Validate(request.asSent(object), v))
	isCreate := request.Mode != ClientSide && request.Mode != ServerSide && request.Old == nil
	if choice.Apply == nil || isCreate && size.size < storedSize {
		return problems
	}
	return Distinct(choice.Apply(object, request, problems, v))
}

func countErrors(problems []Problem) (n int) {
	for _, p := range problems {
		if p.Severity == Error {
			n++
		}
	}
	return n
}

// explainMiss says why nothing serves a kind.
func (v *View) explainMiss(gvk GVK, own []*Kind, claiming []*Entry) Lookup {
	var found Lookup
	served, known := map[string]bool{}, len(own) > 0
	for _, kind := range own {
		served[kind.Version] = true
	}
	for _, e := range slices.Backward(claiming) {
		if claim, _ := e.Claim(gvk.GroupKind()); !e.Loose {
			found.Culprit, known = e, true
			for _, version := range claim.Versions {
				served[version] = true
			}
		}
	}
	if known {
		found.Problems = []Problem{unservedVersion(gvk, slices.Collect(maps.Keys(served)))}
	} else {
		v.read(GroupKind{})
		found.Problems = []Problem{unknownKind(gvk, v.registry.lookalikes())}
	}
	return found
}

// WithContext returns a view that shares v's look-ups. Once ctx ends, its verdicts stop early and mean nothing.
func (v *View) WithContext(ctx context.Context) *View {
	with := *v
	with.context = ctx
	return &with
}

// Context ends when nobody waits for the view's verdicts any more.
func (v *View) Context() context.Context { return v.context }
