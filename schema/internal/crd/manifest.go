package crd

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
)

// A manifest is a v1 CRD as somebody wrote it.
type manifest struct {
	object  schema.Object
	encoded []byte
}

func newManifest(object schema.Object) (*manifest, error) {
	encoded, err := json.Marshal(object)
	return &manifest{object, encoded}, err
}

// ManifestFields describes a CRD.
var ManifestFields = sync.OnceValue(func() *schema.Field {
	root := upstream.Field(schema.CRD{}.OpenAPIModelName())
	return Graft(root, SchemaPath(0), Keywords())
})

func (m *manifest) decode() (*schema.CRD, error) {
	crd := new(schema.CRD)
	if err := utiljson.Unmarshal(m.encoded, crd); err != nil {
		return nil, err
	}
	applyDefaults(crd)
	return crd, nil
}

// problems returns all that the server would say. A caller that has decoded
// the manifest passes the result, to save doing so again.
func (m *manifest) problems(decoded *schema.CRD) []schema.Problem {
	return verdictOf(keyOf(m.encoded), func() []schema.Problem {
		found := inspect(m.object, reflect.TypeFor[schema.CRD](), nil, strict)
		problems := withKeywordHints(found.illTyped)
		if decoded == nil {
			var err error
			if decoded, err = m.decodeWithout(found.illTyped); err != nil {
				return append(problems, notChecked(schema.CodeInternalError, err))
			}
		}
		for _, at := range found.unknown {
			problems = append(problems, m.unknownField(at))
		}
		problems = append(problems, cascade.DropUndecoded(faults(decoded), problems)...)
		if slices.ContainsFunc(problems, hidesStorage) {
			problems = slices.DeleteFunc(problems, on(versionsPath))
		}
		for _, at := range found.dropped {
			problems = append(problems, droppedKeyword(ManifestFields(), m.object, at))
		}
		return problems
	})
}

var versionsPath = schema.Path{"spec", "versions"}

// decodeWithout leaves ill-typed values out, so that they hide no other fault.
func (m *manifest) decodeWithout(illTyped []schema.Problem) (*schema.CRD, error) {
	if len(illTyped) == 0 {
		return m.decode()
	}
	decodable := copyOf(m.object)
	removeAll(decodable, illTyped)
	rest, err := newManifest(decodable)
	if err != nil {
		return nil, err
	}
	return rest.decode()
}

// movedInV1 says where the fields of a v1beta1 spec went.
var movedInV1 = map[string]string{
	"version":                  "versions[].name",
	"validation":               "versions[].schema",
	"subresources":             "versions[].subresources",
	"additionalPrinterColumns": "versions[].additionalPrinterColumns",
}

func (m *manifest) unknownField(at schema.Path) schema.Problem {
	if home, ok := movedInV1[at.Key()]; ok && at.Parent().Equal(schema.Path{"spec"}) {
		return schema.Errorf(schema.CodeUnknownField, at, "unknown field %q; in apiextensions.k8s.io/v1 it is spec.%s", at.Key(), home).AtKey()
	}
	if inSchema(at.Parent()) {
		// Every schema has every keyword, so a hint about indentation would mislead.
		return suggestKeyword(schema.Errorf(schema.CodeUnknownField, at, "unknown schema keyword %s", schema.Quote(at.Key())), ManifestFields(), m.object)
	}
	return schema.UnknownField(ManifestFields(), m.object, at)
}

// ValidateManifest returns what the API server says of a CRD.
func ValidateManifest(object schema.Object, _ schema.Resolver) []schema.Problem {
	m, err := newManifest(object)
	if err != nil {
		return []schema.Problem{notChecked(schema.CodeInternalError, err)}
	}
	return append(slices.Clip(m.problems(nil)), ColumnWarnings(object)...)
}

func deriveManifest(object schema.Object) (*schema.Definition, error) {
	m, err := newManifest(object)
	if err != nil {
		return nil, err
	}
	crd, err := m.decode()
	if err != nil {
		return nil, whyUnreadable(object, reflect.TypeFor[schema.CRD](), err)
	}
	return define(crd, slices.Clone[schema.Path], func() []schema.Problem {
		if crd.Spec.PreserveUnknownFields {
			return nil // only a cluster that got it as v1beta1 has it, and that serves it as it is
		}
		return m.problems(crd)
	}), nil
}
