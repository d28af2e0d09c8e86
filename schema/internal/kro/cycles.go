package kro

import (
	"slices"
	"strings"
)

// needs records which names depend on which, and never holds a cycle. kro's own
// graph spells a cycle differently from run to run.
type needs map[string][]string

// add records that from needs to. If that would close a cycle, it spells the cycle instead.
func (n needs) add(from, to string) (cycle string) {
	if slices.Contains(n[from], to) {
		return ""
	}
	if way := n.way(to, from, map[string]bool{}); way != nil {
		slices.Reverse(way)
		return from + " → " + strings.Join(way, " → ")
	}
	n[from] = append(n[from], to)
	return ""
}

// way returns the names from start to goal, last first.
func (n needs) way(start, goal string, seen map[string]bool) []string {
	if start == goal {
		return []string{goal}
	}
	seen[start] = true
	for _, next := range n[start] {
		if seen[next] {
			continue
		}
		if way := n.way(next, goal, seen); way != nil {
			return append(way, start)
		}
	}
	return nil
}
