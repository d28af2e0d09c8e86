package schema

import (
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
)

// FieldOf describes the values that a CRD's schema allows.
func FieldOf(s *apiextensionsv1.JSONSchemaProps) *Field {
	if s == nil {
		return nil
	}
	f := &Field{
		Format:      s.Format,
		Description: s.Description,
		Deprecated:  SaysDeprecated(s.Description),
		Required:    s.Required,
		Open:        s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields,
		Embedded:    s.XEmbeddedResource,
		ListKeys:    s.XListMapKeys,
		Bounds: Bounds{
			Minimum: s.Minimum, Maximum: s.Maximum, MultipleOf: s.MultipleOf,
			ExclusiveMinimum: s.ExclusiveMinimum, ExclusiveMaximum: s.ExclusiveMaximum,
			MinLength: s.MinLength, MaxLength: s.MaxLength,
			MinItems: s.MinItems, MaxItems: s.MaxItems,
			MinProperties: s.MinProperties, MaxProperties: s.MaxProperties,
			Pattern: s.Pattern,
		},
	}
	if s.XIntOrString {
		f.Types = []string{"integer", "string"}
	} else if s.Type != "" {
		f.Types = []string{s.Type}
	}
	if len(s.Properties) > 0 {
		f.Properties = make(map[string]*Field, len(s.Properties))
		for name, property := range s.Properties {
			f.Properties[name] = FieldOf(&property)
		}
	}
	if s.Items != nil {
		f.Items = FieldOf(s.Items.Schema)
	}
	if more := s.AdditionalProperties; more != nil {
		f.Values = FieldOf(more.Schema)
		f.Open = f.Open || more.Schema == nil && more.Allows
	}
	if s.Default != nil {
		f.Default = decodeJSON(s.Default.Raw)
	}
	for _, value := range s.Enum {
		f.Enum = append(f.Enum, decodeJSON(value.Raw))
	}
	for _, rule := range s.XValidations {
		f.Rules = append(f.Rules, Rule{rule.Rule, rule.Message})
	}
	return f
}

func decodeJSON(raw []byte) any {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return nil
	}
	return value
}

var deprecation = regexp.MustCompile(`(?m)^\s*(Deprecated|DEPRECATED)\b|\b(Deprecated|DEPRECATED):|\b[Tt]his field is deprecated\b`)

// SaysDeprecated reports whether a description marks its field as deprecated,
// which OpenAPI as Kubernetes uses it has no keyword for.
func SaysDeprecated(description string) bool {
	// The pattern alone would take most of the time of describing a large CRD.
	return (strings.Contains(description, "eprecated") || strings.Contains(description, "DEPRECATED")) && deprecation.MatchString(description)
}
