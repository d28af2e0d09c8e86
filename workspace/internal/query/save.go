package query

import (
	"context"
	"errors"
)

// A savedTable goes to and from a list of sections, which has the tables in the order of their declarations.
type savedTable interface {
	// collect adds the answers that are worth saving, and what they read.
	collect(*saver)
	size() int
	// sections returns what is encoded.
	sections(*saver) []section
	newLoader() loader
}

// A loader makes a table's rows from its sections.
type loader struct {
	// sections are to be decoded into.
	sections []section
	rows     func() ([]source, error)
	// fill gives the rows their answers, once those of all tables are there.
	fill func(all [][]source) error
}

// A reference is a row of a saved table.
type reference struct{ table, row int }

type saver struct {
	revision *Revision
	// rows has, for each table, a savedCells or a slice of keys.
	rows []any
	// done has a negative row for what cannot be saved.
	done map[source]reference
}

type cellRow[K comparable] struct {
	Key   K
	Stamp uint64
	// Reads has three numbers for each read: table, row and stamp.
	Reads []uint64
}

var errOtherProgram = errors.New("the answers were saved by another program")

// Save encodes the answers of the [Query.Saved] queries that hold in r, with
// what they read. It returns nil if all of them were loaded. The store must be idle.
func (r *Revision) Save() ([]byte, error) {
	if !r.HasLearned() {
		return nil, nil
	}
	r.Sweep(context.Background())
	// An answer reads about three things that no other does. Growing the map to that would take a third of the time.
	sources := 0
	for _, t := range r.store.tables {
		sources += 4 * t.size()
	}
	s := &saver{revision: r, rows: make([]any, len(r.store.tables)), done: make(map[source]reference, sources)}
	for _, t := range r.store.tables {
		t.collect(s)
	}
	s.done = nil // it is as large as what is encoded next
	var sections []section
	for _, t := range r.store.tables {
		sections = append(sections, t.sections(s)...)
	}
	return join(sections)
}

// HasLearned reports whether [Revision.Save] has anything new to keep.
func (r *Revision) HasLearned() bool { return r.store.learned.Load() }

// Load adds what the same program has saved. Each answer is tested before use, like one from a moment ago.
func (r *Revision) Load(data []byte) error {
	var loaders []loader
	var sections []section
	for i, t := range r.store.tables {
		loaders = append(loaders, t.newLoader())
		sections = append(sections, loaders[i].sections...)
	}
	if err := split(data, sections); err != nil {
		return errors.Join(errOtherProgram, err)
	}
	all := make([][]source, len(loaders))
	if err := each(len(all), func(i int) (err error) { all[i], err = loaders[i].rows(); return err }); err != nil {
		return err
	}
	return each(len(all), func(i int) error { return loaders[i].fill(all) })
}

func (s *saver) add(from source) (reference, bool) {
	at, done := s.done[from]
	if !done {
		var ok bool
		if at, ok = from.save(s); !ok {
			at.row = -1
		}
		s.done[from] = at
	}
	return at, at.row >= 0
}

// savedCells are the rows of a query, and its values if those are saved.
type savedCells[K comparable, V any] struct {
	rows   list[cellRow[K]]
	values list[V]
}

func (saved *savedCells[K, V]) sections(q *Query[K, V]) []section {
	if q.saved {
		return []section{&saved.rows, &saved.values}
	}
	return []section{&saved.rows}
}

func rowsOf[R any](s *saver, table int) *R {
	if s.rows[table] == nil {
		s.rows[table] = new(R)
	}
	return s.rows[table].(*R)
}

func (n *cell[K, V]) save(s *saver) (at reference, ok bool) {
	e := n.known(s.revision)
	if e == nil || e.volatile {
		return at, false
	}
	reads := make([]uint64, 0, 3*len(e.reads))
	for _, r := range e.reads {
		if at, ok = s.add(r.source); !ok {
			return at, false
		}
		reads = append(reads, uint64(at.table), uint64(at.row), r.stamp)
	}
	saved := rowsOf[savedCells[K, V]](s, n.query.index)
	saved.rows = append(saved.rows, cellRow[K]{n.key, e.stamp, reads})
	if n.query.saved {
		saved.values = append(saved.values, e.value)
	}
	return reference{n.query.index, len(saved.rows) - 1}, true
}

func (t *cells[K, V]) size() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byKey)
}

func (t *cells[K, V]) collect(s *saver) {
	if t.query.saved {
		for _, n := range t.all() {
			s.add(n)
		}
	}
}

func (t *cells[K, V]) sections(s *saver) []section {
	return rowsOf[savedCells[K, V]](s, t.query.index).sections(t.query)
}

func (t *cells[K, V]) newLoader() loader {
	saved := new(savedCells[K, V])
	l := loader{sections: saved.sections(t.query)}
	l.rows = func() ([]source, error) {
		if t.query.saved && len(saved.values) != len(saved.rows) {
			return nil, errOtherProgram
		}
		sources := make([]source, len(saved.rows))
		for i, row := range saved.rows {
			sources[i] = t.get(row.Key)
		}
		return sources, nil
	}
	l.fill = func(all [][]source) (err error) {
		for i, from := range all[t.query.index] {
			e := &entry[V]{stamp: saved.rows[i].Stamp, hasValue: t.query.saved}
			if e.reads, err = decodeReads(saved.rows[i].Reads, all); err != nil {
				return err
			}
			if e.hasValue {
				e.value = saved.values[i]
			}
			from.(*cell[K, V]).entry.CompareAndSwap(nil, e)
		}
		return nil
	}
	return l
}

func decodeReads(numbers []uint64, all [][]source) ([]read, error) {
	reads := make([]read, len(numbers)/3)
	for i := range reads {
		table, row := numbers[3*i], numbers[3*i+1]
		if table >= uint64(len(all)) || row >= uint64(len(all[table])) {
			return nil, errOtherProgram
		}
		reads[i] = read{all[table][row], numbers[3*i+2]}
	}
	return reads, nil
}

func (p probed[K, V]) save(s *saver) (reference, bool) {
	keys := rowsOf[list[K]](s, p.probe.index)
	*keys = append(*keys, p.key)
	return reference{p.probe.index, len(*keys) - 1}, true
}

func (probes[K, V]) collect(*saver) {}
func (probes[K, V]) size() int      { return 0 }

func (t probes[K, V]) sections(s *saver) []section {
	return []section{rowsOf[list[K]](s, t.probe.index)}
}

func (t probes[K, V]) newLoader() loader {
	var keys list[K]
	rows := func() ([]source, error) {
		sources := make([]source, len(keys))
		for i, key := range keys {
			sources[i] = probed[K, V]{t.probe, key}
		}
		return sources, nil
	}
	return loader{[]section{&keys}, rows, func([][]source) error { return nil }}
}
