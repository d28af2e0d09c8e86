package kustomize

import (
	"maps"
	"slices"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// A part is some members of a tree, with the visits on the way to them and all that those need.
type part struct {
	top     *visit
	members map[*member]bool
	visits  map[*visit]bool
}

func (t *visitTree) newPart() *part {
	return &part{t.visits[0], map[*member]bool{}, map[*visit]bool{}}
}

// indispensable returns the part with the kustomizations that affect all objects, and those that no object leads to.
func (t *visitTree) indispensable() *part {
	p := t.newPart()
	for _, v := range t.visits {
		isGlobal := slices.ContainsFunc(v.entries, func(e entry) bool { return e.at[0] == "vars" || e.at[0] == "configurations" })
		if isGlobal || len(v.members) == 0 && !v.folder.component {
			p.enter(v)
		}
	}
	return p
}

func (p *part) size() int { return len(p.members) + len(p.visits) }

func (p *part) take(members ...*member) {
	for _, m := range members {
		p.members[m] = true
		p.enter(m.visit)
	}
}

func (p *part) enter(v *visit) {
	if v == nil || p.visits[v] {
		return
	}
	p.visits[v] = true
	p.enter(v.parent)
	p.take(v.needs...)
	for _, e := range v.entries {
		if e.below != nil && e.below.folder.component {
			p.enter(e.below)
		}
	}
}

func (p *part) add(other *part) {
	maps.Copy(p.members, other.members)
	maps.Copy(p.visits, other.visits)
}

// filesAt returns all that kustomize may see of the part, as far as a stage has it.
func (p *part) filesAt(s stage) vettedFiles {
	fs, isTaken := newVettedFiles(p.top.folder), map[*step]bool{}
	for _, st := range s.taken {
		isTaken[st] = true
	}
	var add func(v *visit)
	add = func(v *visit) {
		var steps []*step
		for _, e := range v.entries {
			members := slices.DeleteFunc(slices.Clone(e.members), func(m *member) bool { return !p.members[m] })
			switch {
			case !isTaken[e.step], e.below != nil && !p.visits[e.below], len(e.members) > 0 && len(members) == 0:
				continue
			case e.below != nil:
				add(e.below)
			case e.resources != "":
				var text []byte
				for _, m := range members {
					text = append(text, m.text...)
				}
				fs.TextsByRead[e.resources] = append(fs.TextsByRead[e.resources], text)
			case len(members) > 0:
				e.step = members[0].generator
			}
			steps = append(steps, e.step)
		}
		f := v.folder
		fs.addNamedBy(f)
		fs.Links[f.file], fs.TextsByRead[f.file] = files.Info{Resolved: f.file}, append(fs.TextsByRead[f.file], s.kustomization(f, steps))
	}
	add(p.top)
	return fs
}
