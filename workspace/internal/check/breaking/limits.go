package breaking

import (
	"cmp"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
)

const refused = "; an instance that breaks that is refused when it is created or changed there"

// compareLimits notes each keyword that lets fewer values through.
func (c *comparison) compareLimits(n node, old, now *props) {
	if lost := lostValues(old.Enum, now.Enum); lost != nil {
		c.note(n, schema.Path{"enum"}, "no longer takes %s%s", schema.Quote(lost), refused)
	} else if old.Enum == nil && now.Enum != nil {
		c.note(n, schema.Path{"enum"}, "now takes only some values%s", refused)
	}
	for _, b := range []struct {
		keyword  string
		old, now *float64
	}{
		{"minimum", old.Minimum, now.Minimum}, {"maximum", old.Maximum, now.Maximum},
		{"minLength", number(old.MinLength), number(now.MinLength)}, {"maxLength", number(old.MaxLength), number(now.MaxLength)},
		{"minItems", number(old.MinItems), number(now.MinItems)}, {"maxItems", number(old.MaxItems), number(now.MaxItems)},
		{"minProperties", number(old.MinProperties), number(now.MinProperties)}, {"maxProperties", number(old.MaxProperties), number(now.MaxProperties)},
	} {
		switch isLower := b.keyword[:3] == "min"; {
		case b.now == nil, b.old == nil && *b.now == 0 && isLower && b.keyword != "minimum":
		case b.old == nil:
			c.note(n, schema.Path{b.keyword}, "now has a %s of %s%s", b.keyword, schema.Quote(*b.now), refused)
		case *b.now != *b.old && *b.now > *b.old == isLower:
			c.note(n, schema.Path{b.keyword}, "now has a %s of %s, not %s%s", b.keyword, schema.Quote(*b.now), schema.Quote(*b.old), refused)
		}
	}
	listType := func(s *props) string { return *cmp.Or(s.XListType, new("atomic")) }
	for _, k := range []struct {
		keyword, says string
		narrows       bool
	}{
		{"exclusiveMinimum", "no longer takes its minimum", now.ExclusiveMinimum && !old.ExclusiveMinimum && old.Minimum != nil && *old.Minimum == *cmp.Or(now.Minimum, old.Minimum)},
		{"exclusiveMaximum", "no longer takes its maximum", now.ExclusiveMaximum && !old.ExclusiveMaximum && old.Maximum != nil && *old.Maximum == *cmp.Or(now.Maximum, old.Maximum)},
		{"multipleOf", "has a new multipleOf", now.MultipleOf != nil && (old.MultipleOf == nil || math.Abs(math.Remainder(*old.MultipleOf, *now.MultipleOf)) > *now.MultipleOf*1e-9)},
		{"pattern", "has a new pattern", now.Pattern != "" && now.Pattern != old.Pattern},
		{"format", "has a new format", now.Type == "string" && now.Format != "" && now.Format != old.Format},
		{"format", "now takes only 32 bits", now.Format == "int32" && old.Format != "int32" && !fitsInt32(old)},
		{"additionalProperties", "now takes only values of one type", old.AdditionalProperties == nil && now.AdditionalProperties != nil && now.AdditionalProperties.Schema != nil && now.AdditionalProperties.Schema.Type != "" && (keepsUnknown(old) || len(old.Properties) > 0)},
		{"allOf", "has a new allOf", now.AllOf != nil && !reflect.DeepEqual(old.AllOf, now.AllOf)},
		{"anyOf", "has fewer alternatives in anyOf", !now.XIntOrString && now.AnyOf != nil && !keepsAlternatives(old.AnyOf, now.AnyOf)},
		{"oneOf", "has fewer alternatives in oneOf", now.OneOf != nil && !keepsAlternatives(old.OneOf, now.OneOf)},
		{"not", "has a new not", now.Not != nil && !reflect.DeepEqual(old.Not, now.Not)},
		{"x-kubernetes-list-map-keys", "tells its items apart by fewer keys", listType(now) == "map" && slices.ContainsFunc(old.XListMapKeys, func(key string) bool { return !slices.Contains(now.XListMapKeys, key) })},
		{"nullable", "no longer takes null", old.Nullable && !now.Nullable},
		{"x-kubernetes-list-type", "no longer takes repeated items", listType(old) == "atomic" && listType(now) != "atomic"},
	} {
		if k.narrows {
			c.note(n, schema.Path{k.keyword}, "%s%s", k.says, refused)
		}
	}
	for i, rule := range now.XValidations {
		isIt := func(r apiextensionsv1.ValidationRule) bool {
			return slices.Equal(strings.Fields(r.Rule), strings.Fields(rule.Rule))
		}
		if !slices.ContainsFunc(old.XValidations, isIt) {
			c.note(n, schema.Path{"x-kubernetes-validations", i, "rule"}, "has the new rule %s%s", schema.Quote(strings.Join(strings.Fields(rule.Rule), " ")), refused)
		}
	}
}

func keepsAlternatives(old, now []props) bool {
	return old != nil && !slices.ContainsFunc(old, func(was props) bool {
		return !slices.ContainsFunc(now, func(is props) bool { return reflect.DeepEqual(was, is) })
	})
}

func number(count *int64) *float64 {
	if count == nil {
		return nil
	}
	return new(float64(*count))
}

func lostValues(old, now []apiextensionsv1.JSON) (lost []json.RawMessage) {
	for _, value := range old {
		if now != nil && !slices.ContainsFunc(now, func(other apiextensionsv1.JSON) bool { return string(other.Raw) == string(value.Raw) }) {
			lost = append(lost, value.Raw)
		}
	}
	return lost
}

func fitsInt32(s *props) bool {
	return s.Minimum != nil && s.Maximum != nil && *s.Minimum >= math.MinInt32 && *s.Maximum <= math.MaxInt32
}
