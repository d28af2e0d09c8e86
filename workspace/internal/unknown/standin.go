package unknown

import (
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/internal/standin"
	"github.com/crd-ls/crd-ls/schema"
)

// absent stands for a key that is left out, as it is when a variable is empty.
type absent struct{}

// standIn returns a value that fits f as well as it can. The same variable always gives the same one.
func (u unknown) standIn(f *schema.Field) any {
	switch {
	case f != nil && len(f.Enum) > 0 && f.Default == nil:
		return f.Enum[0]
	case !u.isWhole():
		return u.filledIn()
	}
	if value := standin.For(f, u.filledIn(), 1); value != nil {
		return value
	}
	return absent{} // the right type depends on something else, as that of a schema's default does
}

func (u unknown) filledIn() string {
	var b strings.Builder
	for i, literal := range u.literals() {
		b.WriteString(literal)
		if i < len(u.marks) {
			b.WriteString(u.token(i))
		}
	}
	return b.String()
}

// token stands for one placeholder. Digits fit the most: names, quantities, durations and versions.
func (u unknown) token(i int) string { return strconv.Itoa(int(10_000_000 + u.hash(i)%90_000_000)) }

// hash is the same for the same variable.
func (u unknown) hash(i int) uint32 {
	name, _, _ := strings.Cut(strings.Trim(u.text[u.marks[i][0]:u.marks[i][1]], "${}()<>~ "), ":=")
	return crc32.ChecksumIEEE([]byte(name)) + u.variant
}

// withStandIns returns a copy of an object in which each unknown value has its stand-in.
func withStandIns(object schema.Object, root *schema.Field, unknowns []unknown) schema.Object {
	var changes []change
	for _, u := range unknowns {
		if !u.onKey && !u.isProgram() {
			changes = append(changes, change{u.at, u.standIn(root.At(u.at))})
		}
	}
	if changes == nil {
		return object
	}
	return withAll(object, changes).(schema.Object)
}

// with returns root with another value at a path.
func with(root any, at schema.Path, value any) any { return withAll(root, []change{{at, value}}) }

// A change is another value for a path.
type change struct {
	at    schema.Path
	value any
}

// withAll returns root with some changes. It copies only the ways there, each once.
func withAll(root any, changes []change) any {
	below := map[any][]change{}
	for _, c := range changes {
		if len(c.at) == 0 {
			return c.value
		}
		below[c.at[0]] = append(below[c.at[0]], change{c.at[1:], c.value})
	}
	switch parent := root.(type) {
	case schema.Object:
		parent = maps.Clone(parent)
		for step, changes := range below {
			key, _ := step.(string)
			parent[key] = withAll(parent[key], changes)
			if _, gone := parent[key].(absent); gone {
				delete(parent, key)
			}
		}
		return parent
	case []any:
		parent = slices.Clone(parent)
		for step, changes := range below {
			if i, ok := step.(int); ok && i < len(parent) {
				if item := withAll(parent[i], changes); schema.TypeOf(item) != "null" {
					parent[i] = item
				}
			}
		}
		return parent
	}
	return root
}

// StandIns returns an object with stand-ins for its unknown values, and their places. That of an unknown key is its mapping.
func (m Marks) StandIns(kind *schema.Kind, object schema.Object) (_ schema.Object, places []schema.Path) {
	object = WithoutSOPS(object)
	unknowns := unknownsOf(object, m.dialectOf(kind))
	if len(unknowns) == 0 {
		return object, nil
	}
	for _, u := range unknowns {
		if u.onKey {
			places = append(places, u.at.Parent())
		} else {
			places = append(places, u.at)
		}
	}
	return withStandIns(object, kind.Fields(), unknowns), places
}
