package crd

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

// Bounds on the validation of one object. Both grow with its values times its schema.
const (
	maxErrors       = 100_000
	maxAlternatives = 500_000
	// maxMatching bounds the sum of each string's length times the size of its pattern.
	maxMatching = 500_000_000
	// shortString is the length up to which that is not worth working out.
	shortString = 64
)

// toOpenAPI converts a schema as the server does, and lets change adjust each part of it.
func toOpenAPI(written *apiextensionsv1.JSONSchemaProps, change func(*spec.Schema)) (*spec.Schema, error) {
	internal, result := new(apiextensions.JSONSchemaProps), new(spec.Schema)
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written, internal, nil); err != nil {
		return nil, err
	}
	stripFormats := validation.StripUnsupportedFormatsPostProcessorForVersion(environment.DefaultCompatibilityVersion())
	err := validation.ConvertJSONSchemaPropsWithPostProcess(internal, result, func(s *spec.Schema) error {
		change(s)
		return stripFormats(s)
	})
	return result, err
}

// validateOpenAPI runs the validator that the server uses. Its own error says why it could not finish.
func validateOpenAPI(root *spec.Schema, value any) ([]error, error) {
	var run openAPIRun
	// kube-openapi panics on $ref, which a CRD can have until it is validated.
	if err := bug.Expect(func() { run.validator(root, nil, "", strfmt.Default).Validate(value) }); err != nil {
		return nil, err
	}
	if excess := run.excess(); excess != "" {
		return nil, excess
	}
	return run.errs, nil
}

// An openAPIRun takes the errors of each field and item as they are found. Left to
// itself, kube-openapi merges them into those of the parent, in quadratic time.
type openAPIRun struct {
	errs         []error
	alternatives int
	matching     int
}

func (r *openAPIRun) excess() limitError {
	switch {
	case len(r.errs) > maxErrors:
		return limitError(fmt.Sprintf("it breaks its schema in over %d places", maxErrors))
	case r.alternatives > maxAlternatives:
		return limitError(fmt.Sprintf("its values must be tried against over %d schemas in allOf, anyOf, oneOf and not", maxAlternatives))
	case r.matching > maxMatching:
		return "its strings are too long for patterns as large as its schema's"
	}
	return ""
}

func (r *openAPIRun) validator(s *spec.Schema, root any, path string, formats strfmt.Registry) validate.ValueValidator {
	if s = converted(s); r.excess() != "" {
		s = new(spec.Schema) // takes any value without looking inside
	}
	r.alternatives += countAlternatives(s)
	return &collector{r, s, root, path, formats}
}

func (r *openAPIRun) hook(options *validate.SchemaValidatorOptions) {
	options.NewValidatorForField = func(_ string, s *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return r.validator(s, root, path, formats)
	}
	options.NewValidatorForIndex = func(_ int, s *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return r.validator(s, root, path, formats)
	}
}

// A collector hands a validator's errors to its run.
type collector struct {
	run     *openAPIRun
	schema  *spec.Schema
	root    any
	path    string
	formats strfmt.Registry
}

func (c *collector) SetPath(path string)            { c.path = path }
func (c *collector) Applies(any, reflect.Kind) bool { return true }

// takesAsItIs reports whether a schema asks only for the type of a string or a boolean.
// Most values are such, and making upstream's validators for one costs more than the rest of its check.
func takesAsItIs(s *spec.Schema, value any) bool {
	typ := schema.TypeOf(value)
	asksMore := s.Format != "" || s.Pattern != "" || s.MinLength != nil || s.MaxLength != nil || s.Enum != nil || countAlternatives(s) > 0
	return (typ == "string" || typ == "boolean") && s.Type.Contains(typ) && !asksMore && s.Ref.String() == ""
}

// passesOn validates the members of a mapping of which the schema asks nothing else, and reports whether it was one.
func (c *collector) passesOn(value any) bool {
	s := c.schema
	object, isObject := value.(schema.Object)
	lacks := func(key string) bool { _, has := object[key]; return !has }
	if !isObject || !s.Type.Contains("object") || s.AdditionalProperties != nil || slices.ContainsFunc(s.Required, lacks) {
		return false
	}
	asksMore := s.Format != "" || s.MinProperties != nil || s.MaxProperties != nil || s.Enum != nil || len(s.PatternProperties)+len(s.Dependencies) > 0
	if asksMore || countAlternatives(s) > 0 || s.Ref.String() != "" {
		return false
	}
	for key, member := range object {
		if property, isDeclared := s.Properties[key]; isDeclared {
			path := key
			if c.path != "" {
				path = c.path + "." + key
			}
			c.run.validator(&property, c.root, path, c.formats).Validate(member)
		}
	}
	return true
}

func (c *collector) Validate(value any) *validate.Result {
	if takesAsItIs(c.schema, value) || c.passesOn(value) {
		return new(validate.Result)
	}
	if text, isText := value.(string); isText && len(text) > shortString {
		if c.run.matching += len(text) * patternSize(c.schema); c.run.matching > maxMatching {
			return new(validate.Result)
		}
	}
	result := validate.NewSchemaValidator(narrowed(c.schema, value), c.root, c.path, c.formats, c.run.hook).Validate(value)
	c.run.errs, result.Errors = append(c.run.errs, result.Errors...), nil
	return result
}

// narrowed leaves out the properties that a value lacks, if those are most: upstream copies the schema of each.
func narrowed(s *spec.Schema, value any) *spec.Schema {
	object, isObject := value.(schema.Object)
	if !isObject || len(s.Properties) <= 2*len(object)+1 {
		return s
	}
	fewer := *s
	fewer.Properties = make(map[string]spec.Schema, len(object))
	for key := range object {
		if property, isDeclared := s.Properties[key]; isDeclared {
			fewer.Properties[key] = property
		}
	}
	return &fewer
}

// patternSize is that of all the patterns that a schema has for one string.
func patternSize(s *spec.Schema) int {
	total := cost.Pattern(s.Pattern)
	for _, list := range [][]spec.Schema{s.AllOf, s.AnyOf, s.OneOf} {
		for i := range list {
			total += patternSize(&list[i])
		}
	}
	if s.Not != nil {
		total += patternSize(s.Not)
	}
	return total
}

func countAlternatives(s *spec.Schema) int {
	total := 0
	for _, list := range [][]spec.Schema{s.AllOf, s.AnyOf, s.OneOf} {
		for i := range list {
			total += 1 + countAlternatives(&list[i])
		}
	}
	if s.Not != nil {
		total += 1 + countAlternatives(s.Not)
	}
	return total
}
