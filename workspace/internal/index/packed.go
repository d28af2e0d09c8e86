package index

import (
	"encoding/binary"
)

// Packed is [Links] without their paths, as one string. Every judged object keeps its links,
// which this makes a third the size, and quick to load. It is never empty.
type Packed string

// Pack returns the links in the form in which they are kept.
func (l *Links) Pack() Packed {
	w := packer(make([]byte, 0, 512))
	w.text(l.Namespace)
	w.texts(l.Makes)
	w.number(len(l.Uses))
	for _, use := range l.Uses {
		w.text(use.Kind, use.Namespace, use.Name, use.Part)
		w.texts(use.Labels)
		w.number(int(use.Sort))
		w.flag(use.Optional, use.Quiet)
	}
	w.number(len(l.Targets))
	for _, t := range l.Targets {
		w.text(t.Kind, t.Name)
		w.texts(t.Keys, t.Ports, t.Labels)
		w.flag(t.Open)
	}
	return Packed(w)
}

// Namespace is that of the links.
func (p Packed) Namespace() string { return new(unpacker(p)).text() }

// Unpack undoes [Links.Pack].
func (p Packed) Unpack() *Links {
	r := unpacker(p)
	return &Links{
		Namespace: r.text(), Makes: r.texts(),
		Uses: unpackList(&r, func() Use {
			return Use{Kind: r.text(), Namespace: r.text(), Name: r.text(), Part: r.text(), Labels: r.texts(), Sort: Sort(r.number()), Optional: r.flag(), Quiet: r.flag()}
		}),
		Targets: unpackList(&r, func() Target {
			return Target{Kind: r.text(), Name: r.text(), Keys: r.texts(), Ports: r.texts(), Labels: r.texts(), Open: r.flag()}
		}),
	}
}

type packer []byte

func (w *packer) number(n int) { *w = binary.AppendUvarint(*w, uint64(n)) }

func (w *packer) flag(flags ...bool) {
	for _, isSet := range flags {
		if *w = append(*w, 0); isSet {
			(*w)[len(*w)-1] = 1
		}
	}
}

func (w *packer) text(texts ...string) {
	for _, text := range texts {
		w.number(len(text))
		*w = append(*w, text...)
	}
}

func (w *packer) texts(lists ...[]string) {
	for _, list := range lists {
		w.number(len(list))
		w.text(list...)
	}
}

type unpacker string

func (r *unpacker) number() int {
	n, width := binary.Uvarint([]byte((*r)[:min(len(*r), binary.MaxVarintLen64)]))
	*r = (*r)[width:]
	return int(n)
}

func (r *unpacker) flag() bool { return r.number() == 1 }

func (r *unpacker) text() string {
	length := r.number()
	text := (*r)[:length]
	*r = (*r)[length:]
	return string(text)
}

func (r *unpacker) texts() []string { return unpackList(r, r.text) }

func unpackList[T any](r *unpacker, item func() T) (list []T) {
	if length := r.number(); length > 0 {
		list = make([]T, length)
	}
	for i := range list {
		list[i] = item()
	}
	return list
}
