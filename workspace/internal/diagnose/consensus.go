package diagnose

import (
	"slices"
)

// A consensus is what holds only if all the builds of a file agree on it.
type consensus struct {
	// complete has the files of which all builds were asked.
	complete  map[string]bool
	effective map[uint64]bool
	dropped   map[droppedObject]bool
}

type droppedObject struct{ File, Kind, Name string }

func newConsensus(results []*rootResult, own []*Report) consensus {
	if len(results) == 0 {
		return consensus{}
	}
	all := consensus{map[string]bool{}, map[uint64]bool{}, map[droppedObject]bool{}}
	for _, report := range own {
		all.complete[report.Path] = true
	}
	builds, drops := map[string]int{}, map[droppedObject]int{}
	for _, result := range slices.DeleteFunc(slices.Clone(results), func(r *rootResult) bool { return r == nil }) {
		for _, entry := range result.Effective {
			all.effective[entry] = true
		}
		for _, path := range result.Built {
			builds[path]++
		}
		for _, o := range result.Dropped {
			drops[o]++
		}
	}
	for o, count := range drops {
		all.dropped[o] = count >= builds[o.File]
	}
	return all
}

// refutes reports whether a finding is about an entry without effect that has one, or may have, in another build.
func (all consensus) refutes(f builtFinding) bool {
	return f.Idle != 0 && (all.effective[f.Idle] || !all.complete[f.Path])
}
