package diagnose

import (
	"cmp"
	"maps"
	"slices"

	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// An Effect is what a rule, such as a policy, makes of the workspace's objects.
type Effect struct {
	// Location is where it says its kind.
	document.Location
	// Objects has the starts of all that it matches, by their outcomes.
	Objects map[check.Outcome][]document.Location
}

// An effectOn is the gravest outcome that a rule has for an object of a unit.
type effectOn struct {
	object  writtenObject
	line    int
	outcome check.Outcome
}

// A rule is an object in a file.
type rule struct {
	file string
	document.Identity
}

// effectsIn is not saved: only the editor asks, and it is large.
var effectsIn = query.Define("diagnose.effectsIn", func(c *query.Ctx, unit lateUnit) map[rule][]effectOn {
	run, effects := runLate(c, unit), map[rule][]effectOn{}
	for _, note := range run.Notes {
		on := effectOn{object: run.writtenAs(note.Subject), outcome: note.Outcome}
		if run.File != "" {
			d := run.readAt(on.object.Start)
			on.line = d.Range(d.Find(note.Subject.Written.Item.Child("kind")).Name().Span).Start.Line
		} else {
			on.object.File, on.line = startOfBuilt(c, unit.Root, on.object)
		}
		for _, part := range note.Parts {
			effects[rule{part.File, part.Object}] = append(effects[rule{part.File, part.Object}], on)
		}
	}
	return effects
})

func startOfBuilt(c *query.Ctx, root render.Root, o writtenObject) (path string, line int) {
	if files.StandingOf.Get(c, o.File) != files.Member {
		return root.File, 0
	}
	for _, written := range index.InFile.Get(c, o.File) {
		if written.Origin.Object == o.Identity {
			return o.File, written.Line
		}
	}
	return o.File, 0
}

// Effects returns those of the rules in a file. An object that many builds have counts once, with its gravest outcome.
func Effects(c *query.Ctx, path string) (effects []Effect) {
	var rules []document.Identity
	for _, one := range check.Installed.Get(c) {
		if late, isLate := one.(check.LateCheck); isLate && late.Picks(c) != nil {
			own, _ := late.Rules(c, path)
			rules = append(rules, own...)
		}
	}
	if class := classify.Of.Get(c, path); rules == nil || class.IsPatch() || class.Fixture || class.InChart || class.Early {
		return nil
	}
	members, _ := classify.Members(c, []string{files.Root(c)})
	d := Diagnoser{deployed: render.Current(c)}
	units := d.lateUnits(c, d.deployed.Roots(c, members), d.ownReports(c, members))
	all := make([]map[rule][]effectOn, len(units))
	c.Each(len(units), func(i int) { all[i] = effectsIn.Get(c, units[i]) })
	f := document.Open(c, path)
	for _, id := range rules {
		gravest := map[writtenObject]effectOn{}
		for _, ofUnit := range all {
			for _, on := range ofUnit[rule{path, id}] {
				on.outcome = max(on.outcome, gravest[on.object].outcome)
				gravest[on.object] = on
			}
		}
		if d, item, isFound := f.Find(id); isFound {
			effect := Effect{d.Location(d.Find(item.Path.Child("kind")).Name().Span), map[check.Outcome][]document.Location{}}
			for _, on := range slices.SortedFunc(maps.Values(gravest), byPlace) {
				effect.Objects[on.outcome] = append(effect.Objects[on.outcome], document.LineLocation(on.object.File, on.line))
			}
			effects = append(effects, effect)
		}
	}
	return effects
}

func byPlace(a, b effectOn) int {
	return cmp.Or(cmp.Compare(a.object.File, b.object.File), a.line-b.line)
}
