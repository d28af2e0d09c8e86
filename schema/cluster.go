package schema

import (
	"context"
	"slices"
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
