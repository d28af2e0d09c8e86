package crd

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// A valueValidator checks the OpenAPI keywords of a schema.
type valueValidator struct {
	written *apiextensionsv1.JSONSchemaProps
	// root has parts that are [deferred].
	root *spec.Schema
	// withoutChoices lacks anyOf, oneOf and not. Upstream mixes the errors of a
	// failed alternative with the rest; validating with both tells them apart.
	withoutChoices func() (*spec.Schema, error)
}

func newValueValidator(written *apiextensionsv1.CustomResourceValidation, isStructural bool) (v *valueValidator, err error) {
	v = &valueValidator{written: new(apiextensionsv1.JSONSchemaProps)}
	if written != nil && written.OpenAPIV3Schema != nil {
		v.written = written.OpenAPIV3Schema
	}
	v.withoutChoices = sync.OnceValues(func() (*spec.Schema, error) {
		return toOpenAPI(v.written, func(s *spec.Schema) { s.AnyOf, s.OneOf, s.Not = nil, nil, nil })
	})
	if isStructural {
		v.root = convertTop(v.written)
	} else {
		v.root, err = v.whole()
	}
	return v, err
}

// whole converts the schema with nothing deferred.
func (v *valueValidator) whole() (*spec.Schema, error) {
	return toOpenAPI(v.written, func(*spec.Schema) {})
}

func (v *valueValidator) validate(object schema.Object) ([]schema.Problem, error) {
	all, err := validateOpenAPI(v.root, object)
	if !slices.ContainsFunc(all, isChoice) {
		return v.describeAll(object, all), err
	}
	root, err := v.withoutChoices()
	if err != nil {
		return nil, err
	}
	plain, err := validateOpenAPI(root, object)
	problems := v.describeAll(object, plain)
	return append(problems, v.failedChoices(object, all, problems)...), err
}

func (v *valueValidator) describeAll(object schema.Object, errs []error) []schema.Problem {
	var problems []schema.Problem
	for _, err := range errs {
		if failure := new(openapierrors.Validation); errors.As(err, &failure) {
			problems = append(problems, v.describe(object, failure))
		} else if match := outOfRange.FindStringSubmatch(err.Error()); match != nil {
			if emulates(numberFormatsSince) {
				problems = append(problems, invalid(object, verdict.Path(object, match[4]), rangeRequirement(match)))
			}
		} else if at, text := leadingPath(object, err); !isChoice(err) && !strings.Contains(text, allOfFailed) {
			problems = append(problems, invalid(object, at, text))
		}
	}
	return problems
}

// rangeRequirement words a match of outOfRange.
func rangeRequirement(match []string) string {
	what, typ := match[1], cmp.Or(match[3], match[2])
	if what != checkedValue {
		return "the schema's " + strings.ToLower(what) + " does not fit in " + typ + ", so no value passes"
	}
	return "must fit in " + typ
}

func (v *valueValidator) describe(object schema.Object, err *openapierrors.Validation) schema.Problem {
	at := verdict.Path(object, strings.TrimPrefix(err.Name, "."))
	value, _ := at.Find(object)
	switch err.Code() {
	case openapierrors.RequiredFailCode:
		return schema.MissingField(at)
	case openapierrors.EnumFailCode:
		return notInEnum(object, at, err.Values)
	case openapierrors.InvalidTypeCode:
		if nodes := schemasAt(v.root, at); len(nodes) > 0 && !(&schema.Field{Types: nodes[0].Type}).Fits(value) {
			return schema.WrongType(at, value, nodes[0].Type...)
		}
	case openapierrors.UnallowedPropertyCode:
		if key, ok := err.Value.(string); ok {
			return schema.UnknownField(nil, object, at.Child(key))
		}
	}
	return invalid(object, at, requirement(err.Error()))
}

func notInEnum(object schema.Object, at schema.Path, enum []any) schema.Problem {
	value, _ := at.Find(object)
	var texts, spelt []string
	for _, allowed := range enum {
		if text, ok := allowed.(string); ok {
			texts = append(texts, text)
		}
		spelt = append(spelt, schema.Quote(allowed))
	}
	if _, isText := value.(string); isText && len(texts) == len(enum) {
		return verdict.Problem(object, at, field.NotSupported(nil, value, texts))
	}
	problem := schema.Errorf(schema.CodeInvalidValue, at, "unsupported %s %s; use %s",
		schema.Subject(at), schema.Quote(value), schema.Shorten(verdict.Either(spelt), 200))
	problem.Allowed = enum
	return problem
}

// invalid says what is required of the value at a path.
func invalid(object schema.Object, at schema.Path, requirement string) schema.Problem {
	value, _ := at.Find(object)
	switch value.(type) {
	case map[string]any, []any:
		problem := schema.Errorf(schema.CodeInvalidValue, at, "%s %s", schema.Subject(at), requirement)
		problem.OnKey = at.Key() != ""
		return problem
	}
	return schema.Errorf(schema.CodeInvalidValue, at, "invalid %s %s: %s", schema.Subject(at), schema.Quote(value), requirement)
}

var (
	plainWords = strings.NewReplacer("greater than or equal to", "at least", "less than or equal to", "at most",
		"chars long", "characters long", " 1 items", " 1 item", " 1 properties", " 1 entry", "properties", "entries")
)

// requirement rewords kube-openapi's "PATH in body should …".
func requirement(message string) string {
	if _, rest, ok := strings.Cut(message, inBody); ok {
		message = rest
	}
	if pattern, ok := strings.CutPrefix(message, shouldMatch); ok {
		if strings.Contains(pattern, "[KMGTPE]i)|[numkMGTPE]") { // what controller-gen writes for a Quantity
			return "must be a quantity such as 500m or 2Gi"
		}
		return "must match " + schema.Shorten(pattern, 160)
	}
	if match := wantedType.FindStringSubmatch(message); match != nil {
		return "must be " + formatInWords(match[1])
	}
	return plainWords.Replace(strings.Replace(message, "should ", "must ", 1))
}

var formatExamples = map[string]string{
	"byte":      "base64",
	"cidr":      "a CIDR range such as 10.0.0.0/8",
	"date":      "a date such as 2025-03-01",
	"date-time": "a date and time such as 2025-03-01T10:00:00Z",
	"datetime":  "a date and time such as 2025-03-01T10:00:00Z",
	"duration":  "a duration such as 1h30m",
	"email":     "an email address",
	"ipv4":      "an IPv4 address",
	"ipv6":      "an IPv6 address",
	"uri":       "a URI with a scheme, or an absolute path",
}

func formatInWords(format string) string {
	if words, ok := formatExamples[format]; ok {
		return words
	}
	return "a valid " + format
}

// schemasAt returns the schemas that hold for the value at a path whichever
// alternatives are taken. The structural one comes first.
func schemasAt(root *spec.Schema, at schema.Path) []*spec.Schema {
	nodes := withAllOf(nil, root)
	for _, step := range at {
		var children []*spec.Schema
		for _, node := range nodes {
			children = withAllOf(children, childSchema(node, step))
		}
		nodes = children
	}
	return nodes
}

func withAllOf(nodes []*spec.Schema, s *spec.Schema) []*spec.Schema {
	if s == nil {
		return nodes
	}
	s = converted(s)
	nodes = append(nodes, s)
	for i := range s.AllOf {
		nodes = withAllOf(nodes, &s.AllOf[i])
	}
	return nodes
}

func childSchema(s *spec.Schema, step any) *spec.Schema {
	key, isKey := step.(string)
	if property, ok := s.Properties[key]; ok && isKey {
		return &property
	}
	switch {
	case isKey && s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	case !isKey && s.Items != nil:
		return s.Items.Schema
	}
	return nil
}
