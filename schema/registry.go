package schema

import (
	"fmt"
	"hash/fnv"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A Registry is an immutable set of templates in a cluster.
type Registry struct {
	*Cluster
	// Stamp changes whenever any entry does.
	Stamp uint64

	entries []*Entry
	byKind  map[GroupKind][]*Entry
	// byFolder has no imported entry.
	byFolder map[kindInFolder][]*Entry
	byPlural map[GroupKind][]*Entry
	// stamps has one hash for each kind's entries, and under the zero key one of all names.
	stamps   map[GroupKind]uint64
	listings func() []Listing
	// lookalikes are those of the listings.
	lookalikes func() lookalikes
	// unfinished has the *Derivation of each *Entry that ran out of time or memory. Another registry tries again.
	unfinished sync.Map
}

type kindInFolder struct {
	kind   GroupKind
	folder string
}

// NewRegistry indexes entries, which must come in the same order on every run. It derives nothing.
func NewRegistry(cluster *Cluster, entries []*Entry) *Registry {
	r := &Registry{Cluster: cluster, entries: entries, byKind: map[GroupKind][]*Entry{}, stamps: map[GroupKind]uint64{}}
	r.byFolder, r.byPlural = map[kindInFolder][]*Entry{}, map[GroupKind][]*Entry{}
	for _, e := range entries {
		r.Stamp = mix(r.Stamp, e.Place, e.Stamp, e.Imported, e.Reach)
		for _, claim := range e.Claims {
			name := fold(claim.GroupKind)
			addOnce(r.byKind, name, e)
			addOnce(r.byPlural, GroupKind{Group: claim.Group, Kind: claim.Plural}, e)
			if !e.Loose && !e.Imported {
				addOnce(r.byFolder, kindInFolder{name, path.Dir(e.Place)}, e)
			}
			r.stamps[name] = mix(r.stamps[name], e.Place, e.Stamp, e.Imported, e.Reach)
			r.stamps[GroupKind{}] = mix(r.stamps[GroupKind{}], claim.GroupKind, claim.Plural, claim.Versions)
		}
	}
	r.listings = sync.OnceValue(r.list)
	r.lookalikes = sync.OnceValue(func() lookalikes { return lookalikesOf(r.listings()) })
	return r
}

// addOnce is for entries that come one after the other.
func addOnce[K comparable](index map[K][]*Entry, key K, e *Entry) {
	if known := index[key]; len(known) == 0 || known[len(known)-1] != e {
		index[key] = append(known, e)
	}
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

// candidates gives the entries that claim a kind, in tiers: those of one tier have an equal right
// to define it for a place, and a better one than the next.
func (r *Registry) candidates(name GroupKind, place string) iter.Seq[[]*Entry] {
	return func(yield func([]*Entry) bool) {
		claims := func(e *Entry) bool {
			_, found := e.Claim(name)
			return found && e.Reach.Has(place)
		}
		all := r.byKind[fold(name)]
		if len(all) <= 1 { // as for nearly every kind
			if slices.ContainsFunc(all, claims) {
				yield(all)
			}
			return
		}
		// Those in the place's folder are most often enough, which spares ranking all copies.
		beside := r.byFolder[kindInFolder{fold(name), path.Dir(place)}]
		for _, tier := range inTiers(beside, claims, place) {
			if !yield(tier) {
				return
			}
		}
		isBeside := sets.New(beside...)
		for _, tier := range inTiers(all, func(e *Entry) bool { return claims(e) && !isBeside.Has(e) }, place) {
			if !yield(tier) {
				return
			}
		}
	}
}

// inTiers groups the wanted entries by their nearness to a place, the nearest first.
func inTiers(entries []*Entry, wanted func(*Entry) bool, place string) (tiers [][]*Entry) {
	byNearness := map[int][]*Entry{}
	for _, e := range entries {
		if wanted(e) {
			rank := nearness(e, place)
			byNearness[rank] = append(byNearness[rank], e)
		}
	}
	for _, rank := range slices.Backward(slices.Sorted(maps.Keys(byNearness))) {
		tiers = append(tiers, byNearness[rank])
	}
	return tiers
}

// nearness ranks the same file first, then the deepest folder that both are below,
// then imported CRDs, then JSON Schemas.
func nearness(e *Entry, place string) int {
	const sameFile = 1 << 20
	switch {
	case e.Loose:
		return -2
	case e.Imported:
		return -1
	case e.Place == place:
		return sameFile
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
