package schema

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/internal/bug"
)

// A Cluster is the systems whose verdicts apply. It outlives registries.
type Cluster struct {
	// Release is the Kubernetes release that it behaves as: "1.34".
	Release string
	// Releases are those that settings can ask for, the newest first.
	Releases []string
	// Rehearse, if set, validates an object beside some templates in a process that can be killed.
	// Its error says why that did not get to the end.
	Rehearse func(ctx context.Context, object Object, templates []Object) error

	systems   []System
	templates map[GroupKind]System
	// own holds each system's kinds, read when a look-up first gets that far.
	own []func() map[GroupKind][]*Kind
}

// NewCluster joins systems. They are asked in order, so the API server comes first.
func NewCluster(release string, systems ...System) *Cluster {
	c := &Cluster{Release: release, systems: systems, templates: map[GroupKind]System{}}
	for _, system := range systems {
		for _, kind := range system.Templates() {
			c.templates[kind] = system
		}
		c.own = append(c.own, sync.OnceValue(func() map[GroupKind][]*Kind {
			byName := map[GroupKind][]*Kind{}
			for _, kind := range system.Kinds() {
				byName[kind.GroupKind()] = append(byName[kind.GroupKind()], kind)
			}
			return byName
		}))
	}
	return c
}

// Systems returns the cluster's systems, in order.
func (c *Cluster) Systems() []System { return slices.Clone(c.systems) }

// TemplateKinds returns the names of the kinds that define other kinds.
func (c *Cluster) TemplateKinds() []string {
	var names []string
	for kind := range c.templates {
		names = append(names, kind.Kind)
	}
	return names
}

// Owner returns the system that a kind of template belongs to, or nil.
func (c *Cluster) Owner(template GroupKind) System { return c.templates[template] }

// Held returns the manifests that an object holds, as far as they are written.
func (c *Cluster) Held(object Object) (all []Held) {
	for _, system := range c.systems {
		if holder, ok := system.(Holder); ok {
			all = append(all, holder.Held(object)...)
		}
	}
	return slices.DeleteFunc(all, func(held Held) bool { _, isWritten := held.Path.Find(object); return !isWritten })
}

// Outline returns the system that owns a template, and what it defines.
// The system is nil if the object is no template.
func (c *Cluster) Outline(object Object) (system System, outline Outline) {
	if system = c.Owner(GVKOf(object).GroupKind()); system != nil {
		// A template that breaks its system defines nothing; validating it reports that.
		bug.Shield(func() { outline = system.Outline(object) })
	}
	outline.Claims = slices.DeleteFunc(outline.Claims, func(c Claim) bool { return c.Kind == "" || c.Group == "" })
	return system, outline
}

// ownVersions returns every version of a kind that a system serves by itself.
func (c *Cluster) ownVersions(name GroupKind) (versions []*Kind, system System) {
	for i, kinds := range c.own {
		if versions := kinds()[name]; versions != nil {
			return versions, c.systems[i]
		}
	}
	return nil, nil
}

// Own returns a kind that the cluster has without any template, or nil.
func (c *Cluster) Own(gvk GVK) *Kind {
	versions, _ := c.ownVersions(gvk.GroupKind())
	if i := slices.IndexFunc(versions, func(k *Kind) bool { return k.GVK == gvk }); i >= 0 {
		return versions[i]
	}
	return nil
}

func (c *Cluster) refusal(gvk GVK) *Problem {
	for _, system := range c.systems {
		if authority, ok := system.(Authority); ok {
			if problem := authority.Refusal(gvk); problem != nil {
				return problem
			}
		}
	}
	return nil
}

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
