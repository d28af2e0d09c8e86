package query

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
)

// A savedTable goes to and from a stream that has the tables in the order of their declarations.
type savedTable interface {
	// collect adds the answers that are worth saving, and what they read.
	collect(*saver)
	size() int
	encode(*gob.Encoder, *saver) error
	// decode returns the table's rows, and a function that fills them once all tables are there.
	decode(*gob.Decoder) (rows []source, fill func(all [][]source) error, err error)
}

// A reference is a row of a table in the stream.
type reference struct{ table, row int }

type saver struct {
	revision *Revision
	// rows has, for each table, a savedCells or a slice of keys.
	rows []any
	// done has a negative row for what cannot be saved.
	done map[source]reference
}

type cellRows[K comparable] struct {
	Name   string
	Keys   []K
	Stamps []uint64
	// Reads has three numbers for each read: table, row and stamp.
	Reads [][]uint64
}

var errOtherProgram = errors.New("the answers were saved by another program")

// Save encodes the answers of the [Query.Saved] queries that hold in r, with
// what they read. It returns nil if all of them were loaded. The store must be idle.
func (r *Revision) Save() ([]byte, error) {
	if !r.store.learned.Load() {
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
	var data bytes.Buffer
	encoder := gob.NewEncoder(&data)
	for _, t := range r.store.tables {
		if err := t.encode(encoder, s); err != nil {
			return nil, err
		}
	}
	return data.Bytes(), nil
}

// Load adds what the same program has saved. Each answer is tested before use, like one from a moment ago.
func (r *Revision) Load(data []byte) error {
	decoder := gob.NewDecoder(bytes.NewReader(data))
	all := make([][]source, len(r.store.tables))
	fills := make([]func([][]source) error, len(all))
	for i, t := range r.store.tables {
		var err error
		if all[i], fills[i], err = t.decode(decoder); err != nil {
			return err
		}
	}
	for _, fill := range fills {
		if err := fill(all); err != nil {
			return err
		}
	}
	return nil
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
	rows   cellRows[K]
	values []V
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
	rows := &saved.rows
	rows.Keys, rows.Stamps, rows.Reads = append(rows.Keys, n.key), append(rows.Stamps, e.stamp), append(rows.Reads, reads)
	if n.query.saved {
		saved.values = append(saved.values, e.value)
	}
	return reference{n.query.index, len(rows.Keys) - 1}, true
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

func (t *cells[K, V]) encode(encoder *gob.Encoder, s *saver) error {
	saved := rowsOf[savedCells[K, V]](s, t.query.index)
	saved.rows.Name = t.query.name
	if err := encoder.Encode(saved.rows); err != nil || !t.query.saved {
		return err
	}
	return encoder.Encode(saved.values)
}

func (t *cells[K, V]) decode(decoder *gob.Decoder) ([]source, func([][]source) error, error) {
	var rows cellRows[K]
	var values []V
	err := decoder.Decode(&rows)
	if err == nil && t.query.saved {
		err = decoder.Decode(&values)
	}
	count := len(rows.Keys)
	complete := len(rows.Stamps) == count && len(rows.Reads) == count && (!t.query.saved || len(values) == count)
	if err != nil || rows.Name != t.query.name || !complete {
		return nil, nil, errors.Join(errOtherProgram, err)
	}
	sources := make([]source, count)
	for i, key := range rows.Keys {
		sources[i] = t.get(key)
	}
	return sources, func(all [][]source) error {
		for i, from := range sources {
			e := &entry[V]{stamp: rows.Stamps[i], hasValue: t.query.saved}
			if e.reads, err = decodeReads(rows.Reads[i], all); err != nil {
				return err
			}
			if e.hasValue {
				e.value = values[i]
			}
			from.(*cell[K, V]).entry.CompareAndSwap(nil, e)
		}
		return nil
	}, nil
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
	keys := rowsOf[[]K](s, p.probe.index)
	*keys = append(*keys, p.key)
	return reference{p.probe.index, len(*keys) - 1}, true
}

func (probes[K, V]) collect(*saver) {}
func (probes[K, V]) size() int      { return 0 }

func (t probes[K, V]) encode(encoder *gob.Encoder, s *saver) error {
	return encoder.Encode(rowsOf[[]K](s, t.probe.index))
}

func (t probes[K, V]) decode(decoder *gob.Decoder) ([]source, func([][]source) error, error) {
	var keys []K
	err := decoder.Decode(&keys)
	sources := make([]source, len(keys))
	for i, key := range keys {
		sources[i] = probed[K, V]{t.probe, key}
	}
	return sources, func([][]source) error { return nil }, err
}
