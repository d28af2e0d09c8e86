package base

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// An arrival is an object that its file or build did not have at the base.
type arrival struct {
	ID
	unit target
}

// moves pairs the objects that have left their files or builds with those that have arrived, one with one.
type moves struct {
	departed, arrived objects
	from              map[arrival]*Object
}

func (m moves) stamp() uint64 { return query.Stamp(m.departed.stamp, m.arrived.stamp) }

// compare adds what one unit has lost and gained.
func (m *moves) compare(old, now objects) {
	for _, o := range old.order {
		if now.byID[o.id] == nil {
			m.departed.add(o.id, new(*o))
		}
	}
	for _, o := range now.order {
		if old.byID[o.id] == nil {
			m.arrived.add(o.id, new(*o))
		}
	}
}

// paired takes two for the same object if each is more like the other than any third is.
func (m moves) paired(root string) moves {
	m.from = map[arrival]*Object{}
	for id, arrivals := range m.arrived.byID {
		for _, o := range arrivals {
			if old := mostLike(root, o, m.departed.byID[id]); old != nil && mostLike(root, old, arrivals) == o {
				m.from[arrival{id, o.unit}] = old
			}
		}
	}
	return m
}

// mostLike prefers an equal object, and then a path with more names in common. It is nil for a tie.
func mostLike(root string, o *Object, others []*Object) (best *Object) {
	const equal = 1000
	most := -1
	for _, other := range others {
		likeness := sharedNames(o.unit.File, other.unit.File)
		if bytes.Equal(o.JSON, other.JSON) {
			likeness += equal
		}
		switch a, b := clusterOf(root, o.unit), clusterOf(root, other.unit); {
		case a != b && a != "" && b != "", likeness < most:
		case likeness > most:
			best, most = other, likeness
		default:
			best = nil
		}
	}
	return best
}

// clusterOf goes by the folder below "clusters" where the repository does not say.
func clusterOf(root string, unit target) string {
	if _, below, found := strings.Cut("/"+filepath.ToSlash(strings.TrimPrefix(filepath.Dir(unit.File), root)), "/clusters/"); found && unit.Cluster == "" {
		name, _, _ := strings.Cut(below, "/")
		return name
	}
	return unit.Cluster
}

// sharedNames counts the folders and the file name that two paths have in common, such as that of an environment.
func sharedNames(a, b string) (count int) {
	others := strings.Split(b, string(filepath.Separator))
	for name := range strings.SplitSeq(a, string(filepath.Separator)) {
		if slices.Contains(others, name) {
			count++
		}
	}
	return count
}

func differing(c *query.Ctx) []string {
	return slices.Concat(Changed.Get(c, query.Whole), added.Get(c, query.Whole))
}

// movesOfFiles gives those of objects as they are written.
var movesOfFiles = query.Define("base.movesOfFiles", func(c *query.Ctx, _ query.All) (m moves) {
	for _, path := range differing(c) {
		m.compare(writtenBefore.Get(c, path), written.Get(c, path))
	}
	return m.paired(files.Root(c))
}).Stamped(moves.stamp)

// A touched is what rests on the files that differ, in one revision.
type touched struct {
	Targets []target
	// Loose are those of the files that no build reads.
	Loose []string
}

func touchedIn(c *query.Ctx, paths []string) (all touched) {
	deployed, targets := render.Current(c), censuses.Get(c, query.Whole).targets
	for _, root := range deployed.Roots(c, paths) {
		all.Targets = append(all.Targets, targets[root])
	}
	all.Loose = slices.DeleteFunc(paths, func(path string) bool { return len(deployed.Roots(c, []string{path})) > 0 })
	return all
}

var touchedBefore = defineProbe("base.touchedBefore", func(c *query.Ctx, _ query.All) touched { return touchedIn(ask(c), differing(c)) }, query.StampOf)

// movesOfAll gives those of built objects, and of the files that no build reads.
var movesOfAll = query.Define("base.movesOfAll", func(c *query.Ctx, _ query.All) (m moves) {
	before, now, seen := touchedBefore.Get(c, query.Whole), touchedIn(c, differing(c)), map[target]bool{}
	for _, t := range slices.Concat(before.Targets, now.Targets) {
		if seen[t] {
			continue
		}
		old, made := builtBefore.Get(c, t), builds.Get(c, t)
		if seen[t] = true; made.partial { // what it lacks may not have left
			old.order = nil
		}
		m.compare(old.objects, made.objects)
	}
	for _, path := range differing(c) {
		var old, made objects
		if slices.Contains(before.Loose, path) {
			old = writtenBefore.Get(c, path)
		}
		if slices.Contains(now.Loose, path) {
			made = written.Get(c, path)
		}
		m.compare(old, made)
	}
	return m.paired(files.Root(c))
}).Stamped(moves.stamp)

// Namesakes returns the objects that are new in their files or builds, that have the first word of an old one's name, and that may go to its cluster.
func Namesakes(c *query.Ctx, old *Object) []*Object {
	cluster := clusterOf(files.Root(c), old.unit)
	word, _, _ := strings.Cut(old.id.Name, "-")
	quoted := []byte(`"` + word)
	arrived := slices.Concat(movesOfAll.Get(c, query.Whole).arrived.order, movesOfFiles.Get(c, query.Whole).arrived.order)
	return slices.DeleteFunc(arrived, func(o *Object) bool {
		return !bytes.Contains(o.JSON, quoted) || cluster != "" && !slices.Contains([]string{"", cluster}, clusterOf(files.Root(c), o.unit))
	})
}
