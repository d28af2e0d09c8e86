package schema

import (
	"reflect"
)

// A Rival is a claim that cannot stand in one cluster with another.
type Rival struct {
	Entry *Entry
	Claim Claim
}

// Rivals returns the workspace's templates that take a claim's plural for
// another kind, or that derive another CRD for its kind. Equal copies are not rivals.
func (r *Registry) Rivals(e *Entry, claim Claim) []Rival {
	return r.RivalsAmong(e, claim, func(*Entry) bool { return true })
}

// RivalsAmong is [Registry.Rivals] among the templates that count. It derives no others, which is what takes time.
func (r *Registry) RivalsAmong(e *Entry, claim Claim, counts func(*Entry) bool) []Rival {
	var rivals []Rival
	add := func(others []*Entry, clashes func(other *Entry, theirs Claim) bool) {
		for _, other := range others {
			if e.Imported || other.Imported || other.Template == e.Template || !e.Reach.Has(other.Place) || !other.Reach.Has(e.Place) {
				continue
			}
			for _, theirs := range other.Claims {
				if theirs.Group == claim.Group && clashes(other, theirs) {
					rivals = append(rivals, Rival{other, theirs})
				}
			}
		}
	}
	add(r.byKind[fold(claim.GroupKind)], func(other *Entry, theirs Claim) bool {
		return theirs.Kind == claim.Kind && counts(other) && r.deriveDifferently(e, other, claim.GroupKind)
	})
	add(r.byPlural[GroupKind{Group: claim.Group, Kind: claim.Plural}], func(other *Entry, theirs Claim) bool {
		return theirs.Kind != claim.Kind && theirs.Plural == claim.Plural && claim.Plural != "" && counts(other)
	})
	return rivals
}

// deriveDifferently is false if either template is broken: that has its own finding.
func (r *Registry) deriveDifferently(a, b *Entry, name GroupKind) bool {
	ours, theirs := r.Derive(a).definition(name), r.Derive(b).definition(name)
	return ours != nil && theirs != nil && (a.System.Name() != b.System.Name() || !reflect.DeepEqual(ours.CRD.Spec, theirs.CRD.Spec))
}

func (d *Derivation) definition(name GroupKind) *Definition {
	for _, definition := range d.Definitions {
		if spec := &definition.CRD.Spec; d.Err == nil && spec.Group == name.Group && spec.Names.Kind == name.Kind {
			return definition
		}
	}
	return nil
}
