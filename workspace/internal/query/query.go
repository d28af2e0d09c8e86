// Package query is the engine's one memo. It records what each answer read,
// misses too, and that record alone says when the answer is stale, in this
// process or, through [Revision.Save], in a later one.
//
// A [Probe] is a cheap look at the world, such as at one file. A [Query] is an
// answer that is worked out from probes and other queries, and kept.
//
// Invariants:
//   - Queries and probes are declared in package variables, and depend only on
//     their key, on what they read through their [Ctx], and on a constant [Given].
//   - An answer is shared between goroutines and never changed.
//   - Get always returns a value. After cancellation it may be incomplete, and
//     then neither it nor anything made from it is kept.
package query

import "reflect"

// A Query computes a value for each key, and keeps it until something that it read changes.
type Query[K comparable, V any] struct {
	declaration
	compute func(*Ctx, K) V
	stamp   func(V) uint64
	saved   bool
	isPart  bool
}

// Define declares a query.
func Define[K comparable, V any](name string, compute func(*Ctx, K) V) *Query[K, V] {
	q := &Query[K, V]{compute: compute}
	q.declaration = declare(name, q)
	return q
}

// Stamped lets the answers that read q stand when it is computed again with an
// equal stamp. The stamp must cover all of the value, and be the same in every process.
func (q *Query[K, V]) Stamped(stamp func(V) uint64) *Query[K, V] {
	q.stamp = stamp
	return q
}

// Saved makes [Revision.Save] keep q's values, which encoding/gob must be able
// to encode. Of other queries it keeps only what they read.
func (q *Query[K, V]) Saved() *Query[K, V] {
	q.saved = true
	return q
}

// Get returns the answer for a key.
func (q *Query[K, V]) Get(c *Ctx, key K) V {
	return q.cell(c, key).get(c, func(c *Ctx) V { return q.compute(c, key) })
}

// Latest returns the last answer for a key, which may be stale. It computes nothing and counts as no read.
func (q *Query[K, V]) Latest(c *Ctx, key K) (value V, ok bool) {
	if e := q.cell(c, key).entry.Load(); e != nil && e.hasValue {
		return e.value, true
	}
	return value, false
}

// Holds reports whether there is an answer for a key that is not stale. It computes nothing and counts as no read.
func (q *Query[K, V]) Holds(c *Ctx, key K) bool {
	n := q.cell(c, key)
	return n.known(c.revision) != nil || n.entry.Load() != nil && n.refresh(c, nil, false) != nil
}

func (q *Query[K, V]) cell(c *Ctx, key K) *cell[K, V] {
	return c.revision.store.tables[q.index].(*cells[K, V]).get(key)
}

func (q *Query[K, V]) savedTypes() []reflect.Type {
	if q.saved {
		return []reflect.Type{reflect.TypeFor[K](), reflect.TypeFor[V]()}
	}
	return []reflect.Type{reflect.TypeFor[K]()}
}

// A Part is a query whose key is the digest of something that only its caller
// has, such as one document of a file. It is kept while any answer reads it.
type Part[K comparable, V any] struct{ query *Query[K, V] }

// DefinePart declares a part.
func DefinePart[K comparable, V any](name string) Part[K, V] {
	q := Define[K, V](name, nil)
	q.isPart = true
	return Part[K, V]{q}
}

// Get returns the answer for a key. Whoever passes the same key must pass an equivalent compute.
func (p Part[K, V]) Get(c *Ctx, key K, compute func(*Ctx) V) V {
	return p.query.cell(c, key).get(c, compute)
}

// A declaration is the name of a query or probe, and the index of its table in every store.
type declaration struct {
	name  string
	index int
}

// A declared query or probe.
type declared interface {
	newTable() table
	savedTypes() []reflect.Type
}

// declarations is only written while packages are initialised.
var declarations []declared

func declare(name string, d declared) declaration {
	declarations = append(declarations, d)
	return declaration{name, len(declarations) - 1}
}

// SavedTypes returns the types that [Revision.Save] encodes, for a test that encoding/gob loses nothing of them.
func SavedTypes() (types []reflect.Type) {
	for _, d := range declarations {
		types = append(types, d.savedTypes()...)
	}
	return types
}

// All is the key of a query or probe that has only one answer.
type All bool

// Whole is that key's value.
const Whole All = true
