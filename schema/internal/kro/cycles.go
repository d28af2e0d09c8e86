package kro

import (
	"slices"
	"strings"
)

// dependencies records which names depend on which, and never holds a cycle. kro's own
// graph spells a cycle differently from run to run.
type dependencies map[string][]string

// add records that from needs to. If that would close a cycle, it spells the cycle instead.
func (d dependencies) add(from, to string) (cycle string) {
	if slices.Contains(d[from], to) {
		return ""
	}
	if path := d.pathBetween(to, from, map[string]bool{}); path != nil {
		slices.Reverse(path)
		return from + " → " + strings.Join(path, " → ")
	}
	d[from] = append(d[from], to)
	return ""
}

// pathBetween returns the names from start to goal, last first.
func (d dependencies) pathBetween(start, goal string, seen map[string]bool) []string {
	if start == goal {
		return []string{goal}
	}
	seen[start] = true
	for _, next := range d[start] {
		if seen[next] {
			continue
		}
		if path := d.pathBetween(next, goal, seen); path != nil {
			return append(path, start)
		}
	}
	return nil
}
