package crd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

const (
	// maxPatterns bounds the sum of [cost.Pattern] over a CRD.
	maxPatterns = 3_000_000
	// maxDefaultErrors bounds the errors in one default, which upstream compares each with each other.
	maxDefaultErrors = 1000
	// hugeExponent is the number of digits from which an exponent takes over a second to compute with.
	hugeExponent = 7
)

// A limitError says why upstream's code was not run.
type limitError string

func (e limitError) Error() string { return string(e) }

const errHugeExponent = limitError("a rule may compute with a quantity whose exponent has over six digits")

// skipped says what was left undone if the reason is a limit. Any other reason gives an info of the given code.
func skipped(what string, code schema.Code, reason error) schema.Problem {
	if !errors.As(reason, new(limitError)) {
		return notChecked(code, reason)
	}
	return schema.Warningf(schema.CodeLimitExceeded, schema.Path{"kind"}, "%s: %v", what, reason)
}

// A measurement is what schemas would cost upstream's code.
type measurement struct {
	cel, patterns int
	// quantities means that a rule parses quantities; exponent, that a rule or a default holds a huge one.
	quantities, exponent bool
	defaults             []measuredDefault
}

// A measuredDefault is a default that is a list, a mapping or a long string. Inner ones come first.
type measuredDefault struct {
	at     schema.Path
	schema *apiextensionsv1.JSONSchemaProps
	value  any
	size   int
}

// add measures the schema at a path, which lies inside so many schemas that have a default.
func (m *measurement) add(s *apiextensionsv1.JSONSchemaProps, at schema.Path, defaultsAround int) *defaultSizes {
	if s == nil {
		return nil
	}
	if s.Default != nil {
		defaultsAround++
	}
	m.patterns += cost.Pattern(s.Pattern)
	for _, rule := range s.XValidations {
		// To check a default, upstream compiles all the rules inside it again.
		m.addCEL(rule.Rule, 1+defaultsAround)
		m.addCEL(rule.MessageExpression, 1+defaultsAround)
	}
	for _, alternative := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
		m.add(&alternative, at, defaultsAround)
	}
	m.add(s.Not, at, defaultsAround)

	var sizes defaultSizes
	for _, name := range schema.SortedKeys(s.Properties) {
		property := s.Properties[name]
		if below := m.add(&property, append(at, "properties", name), defaultsAround); below != nil {
			if sizes.properties == nil {
				sizes.properties = map[string]*defaultSizes{}
			}
			sizes.properties[name] = below
		}
	}
	if s.Items != nil {
		sizes.items = m.add(s.Items.Schema, append(at, "items"), defaultsAround)
	}
	if s.AdditionalProperties != nil {
		sizes.values = m.add(s.AdditionalProperties.Schema, append(at, "additionalProperties"), defaultsAround)
	}
	var value any
	if s.Default != nil && json.Unmarshal(s.Default.Raw, &value) == nil && value != nil {
		sizes.own = sizeOf(value) + sizes.added(value)
		m.exponent = m.exponent || cost.HasExponent(value, hugeExponent)
		if typ := schema.TypeOf(value); typ == "array" || typ == "object" || len(s.Default.Raw) > shortString {
			m.defaults = append(m.defaults, measuredDefault{at.Child("default"), new(*s), value, sizes.own})
		}
	}
	if sizes.own == 0 && sizes.properties == nil && sizes.items == nil && sizes.values == nil {
		return nil
	}
	return new(sizes)
}

func (m *measurement) addCEL(expression string, times int) {
	if expression == "" {
		return
	}
	m.cel += times * cost.CEL(expression)
	if !strings.Contains(expression, "quantity") && !strings.Contains(expression, "isQuantity") {
		return
	}
	m.quantities = true
	for _, token := range fieldchain.CEL.Tokenize(expression) {
		literal, _ := token.Unquoted()
		m.exponent = m.exponent || cost.HasExponent(literal.Text, hugeExponent)
	}
}

// excess says why the schemas must not be compiled, or is "".
func (m *measurement) excess() limitError {
	switch {
	case m.cel > cost.MaxCEL:
		return limitError(cost.TooMuchCEL)
	case m.patterns > maxPatterns:
		return limitError(fmt.Sprintf("with their repetitions written out, its patterns have over %d characters", maxPatterns))
	case m.quantities && m.exponent:
		return errHugeExponent
	}
	return ""
}

// checkLimits returns a warning if a CRD is past a limit, and whether upstream can still validate it.
func checkLimits(crd *schema.CRD) (warnings []schema.Problem, canValidate bool) {
	warn := func(at schema.Path, format string, args ...any) []schema.Problem {
		return []schema.Problem{schema.Warningf(schema.CodeLimitExceeded, at, format, args...).AtKey()}
	}
	var m measurement
	for i, version := range crd.Spec.Versions {
		if lacksSchema(version) {
			continue
		}
		m.add(version.Schema.OpenAPIV3Schema, SchemaPath(i), 0)
		if excess := m.excess(); excess != "" {
			return warn(SchemaPath(i), "the CRD is not checked: %s", excess), false
		}
	}
	for _, d := range m.defaults {
		if d.tooFaulty() {
			return warn(d.at, "the CRD is not checked: this default breaks its schema in over %d places, or takes too long to check", maxDefaultErrors), false
		}
	}
	// Upstream validates a default as it is written, so only the objects are at risk.
	if i := slices.IndexFunc(m.defaults, func(d measuredDefault) bool { return d.size > maxDefaults }); i >= 0 {
		return warn(m.defaults[i].at, "with the defaults inside it, this default has over %d values; an object that gets it is not checked", maxDefaults), true
	}
	return nil, true
}

func (d measuredDefault) tooFaulty() bool {
	if _, isText := d.value.(string); !isText && sizeOf(d.value) == 1 {
		return false // the usual {} or []
	}
	root, err := toOpenAPI(d.schema, func(*spec.Schema) {})
	if err != nil {
		return false // upstream reports that
	}
	errs, err := validateOpenAPI(root, d.value)
	return len(errs) > maxDefaultErrors || errors.As(err, new(limitError))
}
