package kro

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubernetes-sigs/kro/pkg/simpleschema"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
)

const (
	// maxFields bounds a SimpleSchema with its custom types written out. Thirty
	// types that each hold the next one twice would otherwise fill any memory.
	maxFields = 50_000
	// maxTypes bounds the search for cycles, which is quadratic.
	maxTypes = 1000
)

// unknownType takes the place of a type that has a fault.
var unknownType = fmt.Sprintf("object | description=%q", notInferred)

var basicTypes = []string{"string", "integer", "float", "boolean", "object"}

// otherNames are what other languages call the basic types.
var otherNames = map[string]string{
	"int": "integer", "int32": "integer", "int64": "integer", "number": "float", "double": "float", "float64": "float",
	"bool": "boolean", "str": "string", "any": "object", "array": "[]string", "list": "[]string", "map": "map[string]string",
}

// A simpleSchema is the spec and the custom types of a graph.
type simpleSchema struct {
	template schema.Object
	// spec and types are copies, with the faulty parts replaced.
	spec, types schema.Object
	// openAPI is the schema of spec.
	openAPI *extv1.JSONSchemaProps
	faults  []schema.Problem
}

// A leaf is a field or a custom type that is written as "type | markers".
type leaf struct {
	at    schema.Path
	value any
}

func readSimpleSchema(template schema.Object) *simpleSchema {
	copyOf := func(at schema.Path) schema.Object {
		return runtime.DeepCopyJSON(schema.Get[schema.Object](template, at...))
	}
	s := &simpleSchema{
		template: template, spec: copyOf(specPath), types: copyOf(typesPath),
		openAPI: &extv1.JSONSchemaProps{Type: "object", Description: notInferred, XPreserveUnknownFields: new(true)},
	}
	if len(s.types) > maxTypes {
		return s.giveUp("it has over %d custom types", maxTypes)
	}
	s.repairTypes()
	if sizes := map[string]int{}; s.size(s.spec, sizes)+s.size(s.types, sizes) > maxFields {
		return s.giveUp("with its types written out it has over %d fields", maxFields)
	}
	openAPI, err := convert(s.spec, s.types)
	if err != nil {
		s.repairMarkers()
		openAPI, err = convert(s.spec, s.types)
	}
	if err == nil {
		s.openAPI = openAPI
	} else if len(s.faults) == 0 {
		s.faults = append(s.faults, schema.Errorf(schema.CodeInvalidSchema, specPath, "%s", oneLine(err.Error())).AtKey())
	}
	return s
}

func (s *simpleSchema) giveUp(reason string, limit int) *simpleSchema {
	p := schema.Errorf(schema.CodeLimitExceeded, schemaPath, "the schema is not checked: "+reason, limit).AtKey()
	p.Severity = schema.Info
	s.spec, s.types, s.faults = nil, nil, append(s.faults, p)
	return s
}

var (
	errNotJSON = errors.New("a marker's value is not valid JSON")
	// A lone quote is the one known way to make kro's marker parser panic.
	errLoneQuote = errors.New("unclosed quote")
)

// convert runs kro's conversion, and the encoding that sending the CRD needs.
func convert(spec, types schema.Object) (openAPI *extv1.JSONSchemaProps, err error) {
	if bug.Expect(func() { openAPI, err = simpleschema.ToOpenAPISpec(spec, types) }) != nil {
		return nil, errLoneQuote
	}
	if err != nil {
		return nil, err
	}
	if _, err := json.Marshal(openAPI); err != nil {
		return nil, errNotJSON
	}
	return openAPI, nil
}

// leaves returns the leaves of the custom types, then those of the spec.
func (s *simpleSchema) leaves() []leaf {
	return slices.Concat(leavesOf(s.types, typesPath), leavesOf(s.spec, specPath))
}

func leavesOf(value any, at schema.Path) []leaf {
	fields, isMapping := value.(schema.Object)
	if !isMapping {
		return []leaf{{at, value}}
	}
	var leaves []leaf
	for _, name := range schema.SortedKeys(fields) {
		leaves = append(leaves, leavesOf(fields[name], at.Child(name))...)
	}
	return leaves
}

// owner returns the custom type that a leaf is part of, or "".
func (l leaf) owner() string {
	if !l.at.HasPrefix(typesPath...) {
		return ""
	}
	return l.at[:len(typesPath)+1].Key()
}

func (s *simpleSchema) replace(l leaf, text string) {
	l.at[len(schemaPath):].Set(schema.Object{"spec": s.spec, "types": s.types}, text)
}

// customType returns the custom type that a leaf's value names, as in []T or map[string]T, or "".
func customType(value any) string {
	text, _ := value.(string)
	if parsed, err := simpleschema.ParseTypeString(text); err == nil && len(parsed.Deps()) > 0 {
		return parsed.Deps()[0]
	}
	return ""
}

// typeRange returns where a leaf's text names a custom type.
func typeRange(text, name string) schema.Range {
	typeText, _, _ := strings.Cut(text, "|")
	start := strings.LastIndex(typeText, name)
	return schema.Range{Start: start, End: start + len(name)}
}

// repairTypes reports and replaces the types that are malformed, unknown or endless.
func (s *simpleSchema) repairTypes() {
	contains := dependencies{}
	for _, l := range s.leaves() {
		if fault := s.typeFault(l, contains); fault != nil {
			s.faults = append(s.faults, *fault)
			s.replace(l, unknownType)
		}
	}
}

func (s *simpleSchema) typeFault(l leaf, contains dependencies) *schema.Problem {
	fault := func(format string, args ...any) schema.Problem {
		return schema.Errorf(schema.CodeInvalidSchema, l.at, format, args...)
	}
	text, isText := l.value.(string)
	if !isText {
		example := "string | default=x"
		if schema.TypeOf(l.value) == "array" {
			example = "[]string"
		}
		return new(fault("%s must be a type such as %q, or a mapping of fields; %s is neither", schema.Subject(l.at), example, schema.Quote(l.value)))
	}
	if _, err := simpleschema.ParseTypeString(text); err != nil {
		typeText, _, _ := strings.Cut(text, "|")
		return new(fault("invalid type: %s", oneLine(err.Error())).In(0, len(strings.TrimRight(typeText, " "))))
	}
	name := customType(text)
	if name == "" {
		return nil
	}
	within := typeRange(text, name)
	if _, declared := s.types[name]; !declared {
		return new(s.withTypeAdvice(fault("unknown type %s", schema.Quote(name)), name).In(within.Start, within.End))
	}
	if owner := l.owner(); owner != "" {
		if cycle := contains.add(owner, name); cycle != "" {
			return new(fault("a type cannot contain itself: %s", cycle).In(within.Start, within.End))
		}
	}
	return nil
}

func (s *simpleSchema) withTypeAdvice(p schema.Problem, name string) schema.Problem {
	meant := otherNames[name]
	if item, isList := strings.CutSuffix(name, "[]"); isList {
		meant = "[]" + item
	}
	switch {
	case meant != "":
		p.Message += fmt.Sprintf("; did you mean %q?", meant)
		if !strings.HasPrefix(meant, "[") { // that one needs quotes too
			p.Suggestion = meant
		}
	case strings.Contains(name, "="):
		p.Message += `; put "|" between the type and its markers`
	default:
		if p = p.Suggest(name, slices.Concat(basicTypes, schema.SortedKeys(s.types))); p.Suggestion == "" {
			p.Message += "; use " + strings.Join(basicTypes, ", ") + ", []T, map[string]T or a name from types"
		}
	}
	return p
}

// size counts the fields of a value with its custom types written out, up to just over maxFields.
func (s *simpleSchema) size(value any, ofType map[string]int) int {
	const bytesPerField = 256 // each use of a type copies its markers
	total := 1 + len(schema.Get[string](value))/bytesPerField
	if name := customType(value); name != "" {
		if ofType[name] == 0 {
			ofType[name] = s.size(s.types[name], ofType)
		}
		total += ofType[name]
	}
	for _, field := range schema.Get[schema.Object](value) {
		total += s.size(field, ofType)
	}
	return min(total, maxFields+1)
}
