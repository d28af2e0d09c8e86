package kro

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/crd-ls/crd-ls/schema"
)

// A marker is one name=value after a type's "|".
type marker struct {
	schema.Range
	name string
	// value is inside the quotes, if there are any. It is nil if there is no "=".
	value *schema.Range
}

// markersOf splits a leaf's text at the spaces outside quotes and brackets, as kro does.
func markersOf(text string) []marker {
	bar := strings.IndexByte(text, '|')
	if bar < 0 {
		return nil
	}
	var markers []marker
	start, depth, quoted := bar+1, 0, false
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case depth <= 0 && c <= unicode.MaxASCII && unicode.IsSpace(rune(c)):
			markers = appendMarker(markers, text, start, i)
			start = i + 1
		}
	}
	return appendMarker(markers, text, start, len(text))
}

func appendMarker(markers []marker, text string, start, end int) []marker {
	if start == end {
		return markers
	}
	name, value, hasValue := strings.Cut(text[start:end], "=")
	m := marker{Range: schema.Range{Start: start, End: end}, name: name}
	if hasValue {
		m.value = &schema.Range{Start: end - len(value), End: end}
		if rest, quoted := strings.CutPrefix(value, `"`); quoted {
			m.value.Start++
			m.value.End = m.value.Start + len(strings.TrimSuffix(rest, `"`))
		}
	}
	return append(markers, m)
}

// repairMarkers reports the markers that kro refuses, and leaves their fields a bare type.
func (s *simpleSchema) repairMarkers() {
	used := map[string]bool{"": true}
	s.markUsed(s.spec, used)
	for _, l := range s.leaves() {
		text, _ := l.value.(string)
		typeText, _, marked := strings.Cut(text, "|")
		if !marked {
			continue
		}
		types, known := s.outlineOf(customType(text))
		try := func(text string) error {
			_, err := convert(schema.Object{"probe": text}, types)
			if errors.Is(err, errNotJSON) && !used[l.owner()] {
				return nil // it never gets into the CRD
			}
			return err
		}
		if err := try(text); err != nil || !known {
			s.replace(l, typeText)
			if known {
				s.faults = append(s.faults, markerFault(l.at, text, err, try))
			}
		}
	}
}

// markUsed marks the custom types that a value needs.
func (s *simpleSchema) markUsed(value any, used map[string]bool) {
	for _, l := range leavesOf(value, nil) {
		if name := customType(l.value); !used[name] {
			used[name] = true
			s.markUsed(s.types[name], used)
		}
	}
}

// outlineOf returns as much of a custom type as its users' markers depend on,
// and whether that is free of faults.
func (s *simpleSchema) outlineOf(name string) (types schema.Object, known bool) {
	types = schema.Object{}
	for ; name != ""; name = customType(s.types[name]) {
		text, isAlias := s.types[name].(string)
		if text == unknownType {
			return nil, false
		}
		if types[name] = (schema.Object{}); isAlias {
			types[name], _, _ = strings.Cut(text, "|")
		}
	}
	return types, true
}

// markerFault blames the first marker at which the text stops being acceptable.
func markerFault(at schema.Path, text string, whole error, try func(string) error) schema.Problem {
	fault := func(r schema.Range, format string, args ...any) schema.Problem {
		return schema.Errorf(schema.CodeInvalidSchema, at, format, args...).In(r.Start, r.End)
	}
	for _, m := range markersOf(text) {
		name := schema.Range{Start: m.Start, End: m.Start + len(m.name)}
		known := slices.Contains(markerNames(), m.name)
		err := try(text[:m.End])
		switch {
		case err == nil:
		case strings.HasPrefix(m.name, "|"):
			return fault(name, `only the first marker follows a "|"; separate the others with spaces`)
		case m.value == nil && known:
			return fault(name, "marker %s needs a value, with no space around the \"=\"", schema.Quote(m.name))
		case m.value == nil:
			return fault(name, "%s is no marker; write name=value, and put a value with spaces in double quotes", schema.Quote(m.name))
		case !known:
			return withMarkerAdvice(fault(m.Range, "unknown marker %s", schema.Quote(m.name)), name, m.name)
		case errors.Is(err, errNotJSON):
			return fault(m.Range, "%s is not valid JSON, so kro cannot create the CRD", schema.Shorten(text[m.Start:m.End], 60))
		case markerReason(err) == markerReason(whole) || !strings.HasPrefix(markerReason(err), keyWithoutListType): // listType may follow
			return fault(m.Range, "invalid %s marker: %s", m.name, strings.Replace(markerReason(err), m.name+" marker ", "it ", 1))
		}
	}
	return fault(schema.Range{Start: strings.IndexByte(text, '|'), End: len(text)}, `a marker must follow the "|", and nothing may follow the last marker`)
}

func withMarkerAdvice(p schema.Problem, within schema.Range, name string) schema.Problem {
	p = p.In(within.Start, within.End)
	if name == "min" || name == "max" {
		p.Suggestion = name + "imum"
		p.Message += fmt.Sprintf("; did you mean %q?", p.Suggestion)
	} else if p = p.Suggest(name, markerNames()); p.Suggestion == "" {
		p.Message += "; kro's markers include required, default, description, enum, pattern and validation"
	}
	return p
}

// markerReason is kro's message without the probe's name and Go's own words.
func markerReason(err error) string {
	reason := strings.TrimPrefix(err.Error(), aboutProbe)
	switch {
	case strings.Contains(reason, notBoolean):
		return "the value must be true or false"
	case strings.Contains(reason, notInteger):
		return "the value must be an integer"
	case strings.Contains(reason, notNumber):
		return "the value must be a number"
	}
	return oneLine(reason)
}
