package schema

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"sync"
)

// A Registry is an immutable set of templates in a cluster.
type Registry struct {
	*Cluster
	// Stamp changes whenever any entry does.
	Stamp uint64

	entries []*Entry
	byKind  map[GroupKind][]*Entry
	// stamps has one hash for each kind's entries, and under the zero key one of all names.
	stamps   map[GroupKind]uint64
	listings func() []Listing
	// unfinished has the *Derivation of each *Entry that ran out of time or memory. Another registry tries again.
	unfinished sync.Map
}

// NewRegistry indexes entries, which must come in the same order on every run. It derives nothing.
func NewRegistry(cluster *Cluster, entries []*Entry) *Registry {
	r := &Registry{Cluster: cluster, entries: entries, byKind: map[GroupKind][]*Entry{}, stamps: map[GroupKind]uint64{}}
	for _, e := range entries {
		r.Stamp = mix(r.Stamp, e.Place, e.Stamp, e.Imported, e.Reach)
		for _, claim := range e.Claims {
			name := fold(claim.GroupKind)
			if !slices.Contains(r.byKind[name], e) {
				r.byKind[name] = append(r.byKind[name], e)
			}
			r.stamps[name] = mix(r.stamps[name], e.Place, e.Stamp, e.Imported, e.Reach)
			r.stamps[GroupKind{}] = mix(r.stamps[GroupKind{}], claim.GroupKind, claim.Plural, claim.Versions)
		}
	}
	r.listings = sync.OnceValue(r.list)
	return r
}

func fold(name GroupKind) GroupKind {
	return GroupKind{Group: name.Group, Kind: strings.ToLower(name.Kind)}
}

func mix(values ...any) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, values...) // a hash never fails to write
	return hash.Sum64()
}

// Entries returns every template.
func (r *Registry) Entries() []*Entry { return r.entries }

// Claim returns the entry's claim on a kind.
func (e *Entry) Claim(name GroupKind) (Claim, bool) {
	for _, claim := range e.Claims {
		if claim.GroupKind == name || e.Loose && fold(claim.GroupKind) == fold(name) {
			return claim, true
		}
	}
	return Claim{}, false
}

// candidates returns the entries that claim a kind, in tiers: those of one tier
// have an equal right to define it for a place, and a better one than the next.
func (r *Registry) candidates(name GroupKind, place string) [][]*Entry {
	claiming := slices.DeleteFunc(slices.Clone(r.byKind[fold(name)]), func(e *Entry) bool {
		_, claims := e.Claim(name)
		return !claims || !e.Reach.Has(place)
	})
	slices.SortStableFunc(claiming, func(a, b *Entry) int { return cmp.Compare(nearness(b, place), nearness(a, place)) })
	var tiers [][]*Entry
	for i, e := range claiming {
		if i == 0 || nearness(e, place) != nearness(claiming[i-1], place) {
			tiers = append(tiers, nil)
		}
		tiers[len(tiers)-1] = append(tiers[len(tiers)-1], e)
	}
	return tiers
}

// nearness ranks the same file first, then the same folder, then the deepest
// folder that both are below, then imported CRDs, then JSON Schemas.
func nearness(e *Entry, place string) int {
	const sameFile, sameFolder = 1 << 20, 1 << 19
	switch {
	case e.Loose:
		return -2
	case e.Imported:
		return -1
	case e.Place == place:
		return sameFile
	case path.Dir(e.Place) == path.Dir(place):
		return sameFolder
	}
	shared := 0
	for i := 0; i < len(place) && i < len(e.Place) && place[i] == e.Place[i]; i++ {
		if place[i] == '/' {
			shared++
		}
	}
	return shared
}

func (r *Registry) list() []Listing {
	var listings []Listing
	seen := map[GVK]bool{}
	add := func(l Listing) {
		if !seen[l.GVK] {
			seen[l.GVK] = true
			listings = append(listings, l)
		}
	}
	for _, e := range r.entries {
		for _, claim := range e.Claims {
			for _, version := range claim.Versions {
				add(Listing{GVK: claim.WithVersion(version), Plural: claim.Plural, System: e.System.Name(), Derived: true})
			}
		}
	}
	for _, system := range r.systems {
		for _, k := range system.Kinds() {
			add(Listing{GVK: k.GVK, Plural: k.Plural, ShortNames: k.ShortNames, System: system.Name(), Deprecated: k.Deprecated})
		}
	}
	return listings
}
