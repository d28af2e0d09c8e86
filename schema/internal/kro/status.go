package kro

import (
	"slices"
	"sort"

	"github.com/google/cel-go/cel"
	krocel "github.com/kubernetes-sigs/kro/pkg/cel"
	"github.com/kubernetes-sigs/kro/pkg/cel/library"
	kroschema "github.com/kubernetes-sigs/kro/pkg/graph/schema"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
)

// statusHasList reports whether the status has a list of several items. If they
// differ in type, the builder picks one at random.
func (g *graph) statusHasList() bool {
	return slices.ContainsFunc(g.celStringsBelow(statusPath), func(s celString) bool {
		return s.role == inStatus && slices.Contains(s.at, any(1))
	})
}

// checkStatus checks the status, and infers as much of its schema as can be known.
func (c *checker) checkStatus() extv1.JSONSchemaProps {
	status := extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{}}
	fields := schema.Get[schema.Object](c.template, statusPath...)
	for _, name := range schema.SortedKeys(fields) {
		if at := statusPath.Child(name); name == string(inConditions) {
			c.checkStatusConditions(at, fields[name])
		} else if inferred := c.infer(at, fields[name]); inferred != nil {
			status.Properties[name] = *inferred
		}
	}
	return status
}

// infer returns the schema of a part of the status, or nil if it holds nothing.
func (c *checker) infer(at schema.Path, value any) *extv1.JSONSchemaProps {
	switch value := value.(type) {
	case schema.Object:
		properties := map[string]extv1.JSONSchemaProps{}
		for _, name := range schema.SortedKeys(value) {
			if inferred := c.infer(at.Child(name), value[name]); inferred != nil {
				properties[name] = *inferred
			}
		}
		if len(properties) == 0 {
			return nil
		}
		return &extv1.JSONSchemaProps{Type: "object", Properties: properties}
	case []any:
		var items *extv1.JSONSchemaProps
		for i, item := range value {
			items = merged(items, c.infer(at.Child(i), item))
		}
		if items == nil {
			return nil
		}
		return &extv1.JSONSchemaProps{Type: "array", Items: &extv1.JSONSchemaPropsOrArray{Schema: items}}
	}
	if typ := c.statusType(at); typ != nil {
		if holder, err := kroschema.GenerateSchemaFromCELTypes(map[string]*cel.Type{"value": typ}, c.types); err == nil {
			return new(holder.Properties["value"])
		}
	}
	return &extv1.JSONSchemaProps{Description: notInferred, XPreserveUnknownFields: new(true)}
}

// merged joins the schemas of two items of one list. Where they differ, the first wins.
func merged(first, second *extv1.JSONSchemaProps) *extv1.JSONSchemaProps {
	if first == nil {
		return second
	}
	if second != nil && first.Properties != nil {
		for name, property := range second.Properties {
			if earlier, found := first.Properties[name]; found {
				property = *merged(&earlier, &property)
			}
			first.Properties[name] = property
		}
	}
	return first
}

// statusType returns the type of one status field, or nil if it is not known.
func (c *checker) statusType(at schema.Path) *cel.Type {
	s, _ := c.celStringAt(at)
	if len(s.bodies) == 0 && s.nested == none {
		c.report(invalid(at, "status field %s needs a ${…} expression; kro infers its type from that", schema.Subject(at)))
		return nil
	}
	result := c.compile(s, c.env)
	if result.typ != nil && len(result.variables) == 0 {
		c.report(s.fault(s.extent(), "a status field must use a resource or schema"))
	}
	if result.unknown() {
		return nil
	}
	return result.typ
}

func (c *checker) checkStatusConditions(at schema.Path, value any) {
	entries, isList := value.([]any)
	if !isList {
		c.report(invalid(at, "status.conditions must be a list of ${runtime.newCondition(…)}; to copy a resource's conditions, give the field another name"))
		return
	}
	var valid []any
	for i, entry := range entries {
		s, ok := c.standaloneAt(at.Child(i))
		if !ok {
			continue
		}
		if reason := conditionsFault(entry); reason != "" {
			c.report(s.fault(s.extent(), "%s", reason))
			continue
		}
		result := c.compile(s, c.env)
		if result.typ == nil {
			continue
		}
		if !result.unknown() && !isCondition(result.typ) {
			c.report(s.fault(s.extent(), "a status condition must be runtime.newCondition(…) or a list of them, but this is %s", describeType(result.typ)))
		}
		valid = append(valid, entry)
	}
	if reason := conditionsFault(valid...); reason != "" {
		// Each is valid alone, so one repeats a type: the last of the shortest list that kro refuses.
		repeat := valid[sort.Search(len(valid), func(i int) bool { return conditionsFault(valid[:i+1]...) != "" })]
		for i, entry := range slices.Backward(entries) {
			if text, isText := entry.(string); isText && text == repeat {
				c.report(schema.Errorf(schema.CodeDuplicateValue, at.Child(i), "%s", reason))
				break
			}
		}
	}
}

func isCondition(t *cel.Type) bool {
	if item, err := krocel.ListElementType(t); err == nil {
		t = item
	}
	return library.IsConditionType(t) || t.IsExactType(cel.DynType)
}
