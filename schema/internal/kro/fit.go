package kro

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/google/cel-go/cel"
	krocel "github.com/kubernetes-sigs/kro/pkg/cel"
	"k8s.io/apiserver/pkg/cel/openapi"

	"github.com/crd-ls/crd-ls/schema"
)

// expectedType is the type that kro wants at a field of a resource.
func (c *checker) expectedType(r *resource, field schema.Path) *cel.Type {
	if r.external && field.HasPrefix(selectorPath...) {
		return selectorType(field[len(selectorPath):])
	}
	// kro compares objects by looking up the names of their types, so the name must be spelt as it does.
	s, name := r.openAPI, krocel.TypeNamePrefix+r.id
	for _, step := range field {
		if key, isKey := step.(string); isKey {
			s, name = c.fieldSchema(s, key), name+"."+key
		} else if s.Items != nil {
			s, name = s.Items.Schema, name+".@idx"
		} else {
			s = nil
		}
		if s == nil {
			return cel.DynType
		}
	}
	if declared, found := c.types.FindDeclType(name); found {
		return declared.CelType()
	}
	if declared := krocel.SchemaDeclTypeWithMetadata(&openapi.Schema{Schema: s}, false); declared != nil {
		return declared.MaybeAssignTypeName(name).CelType()
	}
	return cel.DynType
}

func selectorType(field schema.Path) *cel.Type {
	switch {
	case len(field) == 0:
		return cel.MapType(cel.StringType, cel.DynType)
	case field.Equal(schema.Path{"matchLabels"}):
		return cel.MapType(cel.StringType, cel.StringType)
	case field.Equal(schema.Path{"matchExpressions"}):
		return cel.ListType(cel.DynType)
	case field.HasPrefix("matchLabels") && !strings.Contains(field.Key(), "."):
		return cel.StringType
	}
	return cel.DynType
}

func (c *checker) fits(got, want *cel.Type) bool {
	if want.IsAssignableType(got) {
		return true
	}
	compatible, _ := krocel.AreTypesStructurallyCompatible(got, want, c.types)
	return compatible
}

// checkFit reports an expression whose type does not fit its field.
func (c *checker) checkFit(s celString, got, want *cel.Type) {
	if c.fits(got, want) {
		return
	}
	subject := schema.Subject(s.at)
	if detail := c.mismatchedField(got, want); detail != "" {
		c.report(s.fault(s.extent(), "this does not fit %s: %s", subject, detail))
		return
	}
	advice := ""
	if conversion := conversions[want.Kind()]; conversion != "" && conversions[got.Kind()] != "" {
		advice = "; wrap it in " + conversion + "()"
	}
	c.report(s.fault(s.extent(), "%s must be %s, but this is %s%s", subject, describeType(want), describeType(got), advice))
}

var conversions = map[cel.Kind]string{
	cel.StringKind: "string", cel.IntKind: "int", cel.DoubleKind: "double", cel.BoolKind: "bool",
	cel.BytesKind: "bytes", cel.TimestampKind: "timestamp", cel.DurationKind: "duration",
}

// mismatchedField names the first field that keeps two object types apart. kro's
// own message names any one of them.
func (c *checker) mismatchedField(got, want *cel.Type) string {
	if g, w := got.Parameters(), want.Parameters(); len(g) > 0 && got.Kind() == want.Kind() {
		return c.mismatchedField(g[len(g)-1], w[len(w)-1])
	}
	from, fromObject := c.types.FindDeclType(got.String())
	to, toObject := c.types.FindDeclType(want.String())
	if !fromObject || !toObject || !from.IsObject() || !to.IsObject() {
		return ""
	}
	for _, name := range schema.SortedKeys(from.Fields) {
		if to.Fields[name] == nil {
			return fmt.Sprintf("its field %q does not exist there", name)
		}
		if got, want := from.Fields[name].Type.CelType(), to.Fields[name].Type.CelType(); !c.fits(got, want) {
			if detail := c.mismatchedField(got, want); detail != "" {
				return detail
			}
			return fmt.Sprintf("its field %q is %s, not %s", name, describeType(got), describeType(want))
		}
	}
	return ""
}

var (
	objectTypeName = regexp.MustCompile(krocel.TypeNamePrefix + `[\w.@/-]*[\w]`)
	plainTypeNames = strings.NewReplacer("google.protobuf.Timestamp", "timestamp", "google.protobuf.Duration", "duration", "optional_type", "optional", "null_type", "null")
)

// plainTypes rids a text of kro's and protobuf's internal type names.
func plainTypes(text string) string {
	return plainTypeNames.Replace(objectTypeName.ReplaceAllString(text, "object"))
}

func describeType(t *cel.Type) string {
	switch name := plainTypes(t.String()); {
	case name == "dyn":
		return "of no declared type (dyn)"
	case name == "bytes" || name == "null":
		return name
	case strings.ContainsAny(name[:1], "aeio"):
		return "an " + name
	default:
		return "a " + name
	}
}
