package celoffer

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crd-ls/crd-ls/schema"
)

// CEL's names for types. One that OpenAPI lacks is in a field's Types under this
// name, and an optional has its value in Items.
const (
	unknown      = ""
	listType     = "list"
	mapType      = "map"
	optionalType = "optional_type"
)

var (
	// scalars has CEL's type for each of OpenAPI's.
	scalars = map[string]*cel.Type{"string": cel.StringType, "integer": cel.IntType, "number": cel.DoubleType, "boolean": cel.BoolType}
	// formats make a string another type.
	formats = map[string]*cel.Type{"byte": cel.BytesType, "duration": cel.DurationType, "date": cel.TimestampType, "date-time": cel.TimestampType}
)

func primitive(name string) *schema.Field { return &schema.Field{Types: []string{name}} }

func listOf(item *schema.Field) *schema.Field {
	return &schema.Field{Types: []string{"array"}, Items: item}
}

func mapOf(value *schema.Field) *schema.Field {
	if value == nil {
		value = &schema.Field{}
	}
	return &schema.Field{Types: []string{"object"}, Values: value}
}

// Optional describes a value that may be absent.
func Optional(value *schema.Field) *schema.Field {
	return &schema.Field{Types: []string{optionalType}, Items: value}
}

func unwrap(f *schema.Field) (value *schema.Field, optional bool) {
	if f.Is(optionalType) {
		return f.Items, true
	}
	return f, false
}

// selected returns a part of a value. A part of an optional is optional too.
func selected(value *schema.Field, optional bool, part func(*schema.Field) *schema.Field) *schema.Field {
	owner, wrapped := unwrap(value)
	if optional || wrapped {
		return Optional(part(owner))
	}
	return part(owner)
}

// element is what a list, a map or an optional holds.
func element(f *schema.Field) *schema.Field {
	switch {
	case f == nil:
		return nil
	case f.Items != nil:
		return f.Items
	}
	return f.Values
}

func (e *Environment) property(owner *schema.Field, written string) *schema.Field {
	if name, ok := apiservercel.Unescape(written); ok && e.Escape != nil {
		return owner.Child(name)
	}
	return owner.Child(written)
}

// typeName returns the name that CEL has for a field's type.
func (e *Environment) typeName(f *schema.Field) string {
	switch {
	case f == nil:
		return unknown
	case len(f.Types) == 0 && len(f.Properties) > 0:
		return "object"
	case len(f.Types) != 1, f.Is("object") && f.Open && len(f.Properties) == 0:
		return unknown
	case f.Is("array"):
		return listType
	case f.Values != nil:
		return mapType
	case f.Is("string") && formats[f.Format] != nil && e.Escape != nil:
		return formats[f.Format].TypeName()
	case scalars[f.Types[0]] != nil:
		return scalars[f.Types[0]].TypeName()
	}
	return f.Types[0]
}

// typeArguments are what the type parameters of an overload stand for.
type typeArguments map[string]*schema.Field

// fits reports whether a value may have a declared type, and notes its type arguments.
func (e *Environment) fits(f *schema.Field, declared *cel.Type, arguments typeArguments) bool {
	name, parameters := e.typeName(f), declared.Parameters()
	switch {
	case declared.Kind() == types.TypeParamKind:
		arguments[declared.TypeName()] = f
		return true
	case name == unknown, declared.Kind() == types.DynKind:
		return true
	case name != declared.TypeName():
		return false
	}
	return len(parameters) == 0 || e.fits(element(f), parameters[len(parameters)-1], arguments)
}

// describe returns the field for a CEL type.
func describe(t *cel.Type, arguments typeArguments) *schema.Field {
	var held *schema.Field
	if parameters := t.Parameters(); len(parameters) > 0 {
		held = describe(parameters[len(parameters)-1], arguments)
	}
	switch kind := t.Kind(); {
	case kind == types.TypeParamKind:
		return arguments[t.TypeName()]
	case kind == types.DynKind, kind == types.AnyKind:
		return nil
	case kind == types.ListKind:
		return listOf(held)
	case kind == types.MapKind:
		return mapOf(held)
	case t.TypeName() == optionalType:
		return Optional(held)
	}
	for name, scalar := range scalars {
		if scalar.IsExactType(t) {
			return primitive(name)
		}
	}
	return primitive(t.TypeName())
}

// describeDeclared returns the field for one of Kubernetes' declarations, in the words of a model if it has one.
func describeDeclared(t *apiservercel.DeclType, model *schema.Field) *schema.Field {
	f := &schema.Field{}
	switch {
	case t.IsList():
		f = listOf(describeDeclared(t.ElemType, element(model)))
	case t.IsMap():
		f = mapOf(describeDeclared(t.ElemType, element(model)))
	case t.IsObject():
		f = primitive("object")
		f.Properties = map[string]*schema.Field{}
		for name, declared := range t.Fields {
			f.Properties[name] = describeDeclared(declared.Type, model.Child(name))
		}
	default:
		if known := describe(t.CelType(), nil); known != nil {
			f = known
		}
	}
	if model != nil {
		f.Description = model.Description
	}
	return f
}

// Declared returns a variable as a CEL environment declares it.
func Declared(env *cel.Env, name string) Variable {
	var v Variable
	for _, declared := range env.Variables() { // the last declaration counts
		if declared.Name() != name {
			continue
		}
		v.Field = describe(declared.Type(), nil)
		if provider, ok := env.CELTypeProvider().(*apiservercel.DeclTypeProvider); ok {
			if t, found := provider.FindDeclType(declared.Type().TypeName()); found {
				v.Field = describeDeclared(t, nil)
			}
		}
	}
	return v
}
