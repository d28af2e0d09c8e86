package kro

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// keywordMarkers are the markers that write each schema keyword, where the names differ.
var keywordMarkers = map[string][]string{
	"x-kubernetes-validations":   {"validation", "immutable"},
	"x-kubernetes-list-type":     {"listType", "uniqueItems"},
	"x-kubernetes-map-type":      {"listType", "uniqueItems"},
	"x-kubernetes-list-map-keys": {"listMapKey", "listType"},
}

// origin translates a path in the derived CRD. The path of a keyword that a
// marker wrote goes on, below the field's string, with the marker's index.
func (s *simpleSchema) origin(inCRD schema.Path) schema.Path {
	version := schema.Path{"spec", "versions", schema.Any}
	root := version.Child("schema", "openAPIV3Schema")
	switch {
	case inCRD.HasPrefix(root.Child("properties", "spec")...):
		return s.specOrigin(inCRD[len(root)+2:])
	case inCRD.HasPrefix(root.Child("properties", "status")...):
		return s.statusOrigin(inCRD[len(root)+2:])
	case inCRD.HasPrefix(root.Child("properties", schema.Any)...):
		return schemaPath.Child("kind")
	case inCRD.HasPrefix(root...):
		return specPath
	case inCRD.HasPrefix(version.Child("additionalPrinterColumns")...):
		return schemaPath.Child(inCRD[len(version):]...)
	case inCRD.HasPrefix(version...):
		return schemaPath.Child("apiVersion")
	case inCRD.HasPrefix("spec", "names", "shortNames"), inCRD.HasPrefix("spec", "names", "categories"):
		return schemaPath.Child(inCRD[2:]...)
	case inCRD.HasPrefix("spec", "names"):
		return schemaPath.Child("kind")
	case inCRD.HasPrefix("spec", "scope"):
		return schemaPath.Child("scope")
	case inCRD.HasPrefix("metadata"):
		if _, written := schemaPath.Child(inCRD...).Find(s.template); written {
			return schemaPath.Child(inCRD...)
		}
		return schemaPath.Child("group") // the name and the approval annotation follow from it
	case inCRD.HasPrefix("spec", "group"):
		return schemaPath.Child("group")
	}
	return schemaPath
}

func (s *simpleSchema) specOrigin(steps schema.Path) schema.Path {
	at, parent := specPath, specPath
	for len(steps) > 0 {
		switch keyword := steps[:1].Key(); {
		case keyword == "properties" && len(steps) > 1:
			at, parent, steps = s.member(at, steps[:2].Key()), at, steps[2:]
		case keyword == "items" || keyword == "additionalProperties":
			steps = steps[1:]
		default:
			marker := s.markerOrigin(at, keyword)
			if marker == nil && keyword == "default" { // only a list's key is faulted for having none
				marker = s.markerOrigin(parent, "listMapKey")
			}
			if marker == nil {
				return at
			}
			return marker
		}
	}
	return at
}

// aliases returns the declaration at a path, then those of the custom types that it stands for.
func (s *simpleSchema) aliases(at schema.Path) []schema.Path {
	chain := []schema.Path{at}
	for range s.types { // as written, they may form a cycle
		name := customType(schema.Get[any](s.template, at...))
		if name == "" {
			break
		}
		at = typesPath.Child(name)
		chain = append(chain, at)
	}
	return chain
}

// member returns where a field of the object that is declared at a path is declared.
func (s *simpleSchema) member(at schema.Path, name string) schema.Path {
	chain := s.aliases(at)
	return chain[len(chain)-1].Child(name)
}

// markerOrigin returns the marker that wrote a keyword of a field, or nil.
func (s *simpleSchema) markerOrigin(field schema.Path, keyword string) schema.Path {
	for _, at := range s.aliases(field) {
		markers := markersOf(schema.Get[string](s.template, at...))
		for _, name := range append([]string{keyword}, keywordMarkers[keyword]...) {
			if i := slices.IndexFunc(markers, func(m marker) bool { return m.name == name }); i >= 0 {
				return at.Child(i)
			}
		}
	}
	return nil
}

func (s *simpleSchema) statusOrigin(steps schema.Path) schema.Path {
	at := statusPath
	for len(steps) > 0 {
		if _, isExpression := schema.Get[any](s.template, at...).(string); isExpression {
			break
		}
		switch {
		case steps[0] == "properties" && len(steps) > 1:
			at, steps = at.Child(steps[1]), steps[2:]
		case steps[0] == "items":
			at, steps = at.Child(0), steps[1:]
		default:
			return at
		}
	}
	return at
}
