package syntax

import (
	"math/rand/v2"
	"strings"
)

// samples are files in every style. They seed the fuzzers and the property tests.
var samples = []string{
	"apiVersion: v1\nkind: Pod\nmetadata:\n  name: a # why\n  labels: {a.b/c: 'it''s', d: \"\\u00e9\\n\"}\nspec:\n  containers:\n  - name: é😀\n    args: [a, 1, {b: c}]\n  -\n    name: b\n",
	"a: |\n  one\n   two\n\nb: >-\n  three\n  four\nc: five\n  six\nd: \"seven\\\n  eight\"\ne: |+\n  kept\n",
	"base: &b\n  x: 1\n  z: [&s s, *s]\nuse: *b\nmerged:\n  <<: *b\n  x: 2\nboth: {x: 3, <<: [{x: 4}, *b]}\n",
	"---\na: yes\n--- # second\non: 0644\n...\nignored: 1\n---\r\nb:\r\n- 1e3\r\n- ~\r\n",
	"{\"a\": [1, 2.50, null], \"b\\/\": {\"c\": \"\\ud83d\\ude00\"}}\n{\"d\": true}\n",
	"{\"a\": 1}\n---\n{b: !!str 2, ? c : ! 3, d: !!binary aGk=}\n",
	"\uFEFF? a\n: - - b\n    - c: 'd\n\n        e'\nf:\n",
}

var scalars = strings.Fields(`a name x.y/z é😀 y N yes Off true ~ null 0 -0 +1 0644 0o644 089 0x1F 0b11 1_000 1.0 1.5 .5 1e3 1234e56
	9223372036854775808 1e400 .inf 12:30:45 2001-12-14 = 'a''b' "\t\x41\u00e9" "1" '' !!str !!int !custom`)

// fragments are what people, and slips of the hand, put into YAML.
var fragments = append(strings.Split(`: |- |#| #|"|'|[|]|{|}|,|&b |*b|<<: |>|? |!|\|---|...|%`, "|"), "|", " ", "  ", "\t", "\n", "\r\n", "\n---\n", "\u00a0")

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// randomFile returns a sample or a made-up document, most often with a few slips.
func randomFile(r *rand.Rand) string {
	file := pick(r, samples)
	if r.IntN(2) == 0 {
		file = strings.TrimPrefix(randomBlock(r, "", 3), "\n")
	}
	for range r.IntN(3) {
		at := r.IntN(len(file) + 1)
		file = file[:at] + pick(r, fragments) + file[min(at+r.IntN(3), len(file)):]
	}
	return strings.ToValidUTF8(file, "")
}

func randomBlock(r *rand.Rand, indent string, depth int) string {
	var b strings.Builder
	isList := r.IntN(3) == 0
	for range 1 + r.IntN(3) {
		opener := "-"
		if !isList {
			opener = pick(r, scalars) + ":"
		}
		b.WriteString("\n" + indent + opener + " ")
		switch r.IntN(3 + depth) {
		case 0:
			b.WriteString(pick(r, scalars))
		case 1:
			b.WriteString("[" + pick(r, scalars) + " , {k: " + pick(r, scalars) + " }]")
		case 2:
			b.WriteString(pick(r, []string{"|", ">", "|-", ">+"}) + "\n" + indent + "  " + pick(r, scalars))
		default:
			b.WriteString(randomBlock(r, indent+"  ", depth-1))
		}
	}
	return b.String()
}
