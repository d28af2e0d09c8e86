package schema

import (
	"fmt"
	"slices"
	"strings"
)

// A Path leads from the root of an object to a value. Each step is a string
// (a key) or an int (a list index): Path{"spec", "ports", 0}.
type Path []any

// Child returns a new path with more steps.
func (p Path) Child(steps ...any) Path {
	return slices.Concat(p, Path(steps))
}

// Parent returns p without its last step. The root is its own parent.
func (p Path) Parent() Path {
	return slices.Clip(p[:max(len(p)-1, 0)])
}

// Key returns the last step if that is a key, else "".
func (p Path) Key() string {
	if len(p) == 0 {
		return ""
	}
	key, _ := p[len(p)-1].(string)
	return key
}

// Equal reports whether both paths have the same steps.
func (p Path) Equal(other Path) bool { return slices.Equal(p, other) }

// Any stands for every key or index in a pattern given to [Path.HasPrefix].
var Any any = anyStep{}

type anyStep struct{}

// HasPrefix reports whether p starts with the given steps, which may hold [Any].
func (p Path) HasPrefix(steps ...any) bool {
	return len(p) >= len(steps) && slices.EqualFunc(p[:len(steps)], steps, func(step, want any) bool {
		return want == Any || step == want
	})
}

// Find returns the value at p below root, and whether there is one.
func (p Path) Find(root any) (any, bool) {
	value, depth := p.descend(root)
	if depth < len(p) {
		return nil, false
	}
	return value, true
}

// Existing returns the longest prefix of p that root has.
func (p Path) Existing(root any) Path {
	_, depth := p.descend(root)
	return slices.Clip(p[:depth])
}

func (p Path) descend(value any) (deepest any, depth int) {
	for depth, step := range p {
		var child any
		found := false
		switch parent := value.(type) {
		case map[string]any:
			if key, ok := step.(string); ok {
				child, found = parent[key]
			}
		case []any:
			if i, ok := step.(int); ok && i >= 0 && i < len(parent) {
				child, found = parent[i], true
			}
		}
		if !found {
			return value, depth
		}
		value = child
	}
	return value, len(p)
}

// Set replaces the value at p, whose parent must exist. It changes root.
func (p Path) Set(root, value any) {
	if len(p) == 0 {
		return
	}
	parent, _ := p.Parent().Find(root)
	switch step := p[len(p)-1].(type) {
	case string:
		if mapping, ok := parent.(map[string]any); ok {
			mapping[step] = value
		}
	case int:
		if list, ok := parent.([]any); ok && step >= 0 && step < len(list) {
			list[step] = value
		}
	}
}

// String spells p as Kubernetes does: spec.ports[0].name, metadata.labels[a.b/c].
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		key, isKey := step.(string)
		switch {
		case !isKey || key == "" || strings.ContainsAny(key, ".[]"):
			fmt.Fprintf(&b, "[%v]", step)
		case i > 0:
			b.WriteString("." + key)
		default:
			b.WriteString(key)
		}
	}
	return b.String()
}
