package kustomize

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/crd-ls/crd-ls/schema"
)

// A nameIndex finds the objects that a text may name.
type nameIndex struct {
	ids map[string][]string
	// odd are the names that are no single word.
	odd                []string
	prefixes, suffixes []string
}

func isNoNameCharacter(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '.' && r != '_'
}

func (p *Plan) newNameIndex(origins map[string]*origin) *nameIndex {
	index := &nameIndex{ids: map[string][]string{}}
	for id, o := range origins {
		name := o.identity().Name
		if index.ids[name] == nil && strings.ContainsFunc(name, isNoNameCharacter) {
			index.odd = append(index.odd, name)
		}
		index.ids[name] = append(index.ids[name], id)
	}
	for _, f := range p.folders {
		if prefix := schema.Get[string](f.spec, "namePrefix"); prefix != "" {
			index.prefixes = append(index.prefixes, prefix)
		}
		if suffix := schema.Get[string](f.spec, "nameSuffix"); suffix != "" {
			index.suffixes = append(index.suffixes, suffix)
		}
	}
	return index
}

// addNamedIn takes each word for a name, with or without what the kustomizations add to names.
func (index *nameIndex) addNamedIn(taken map[string]bool, text []byte) {
	seen := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		for _, id := range index.ids[name] {
			taken[id] = true
		}
		for _, prefix := range index.prefixes {
			add(strings.TrimPrefix(name, prefix))
		}
		for _, suffix := range index.suffixes {
			add(strings.TrimSuffix(name, suffix))
		}
	}
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(string(text), `\n`, " "), isNoNameCharacter) {
		add(word)
	}
	for _, name := range index.odd {
		if bytes.Contains(text, []byte(name)) {
			add(name)
		}
	}
}
