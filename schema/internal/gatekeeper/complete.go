package gatekeeper

import (
	"reflect"
	"slices"
	"strconv"

	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/celoffer"
)

// complete offers what can stand at the cursor in a template's code.
func complete(template schema.Object, at schema.Path, offset int, kinds schema.Resolver) []schema.Offer {
	code := blocks(template)
	i := slices.IndexFunc(code, func(b block) bool { return b.at.Equal(at) })
	switch {
	case i < 0:
		return nil
	case code[i].engine == celEngine:
		return environmentAt(template, at, reviewedFields(template, kinds)).Complete(code[i].text, 0, offset)
	}
	return completeInput(template, code[i].text, offset, reviewedFields(template, kinds))
}

// An instanceFinder is a [schema.Resolver] that also has the workspace's objects.
type instanceFinder interface {
	Instances(schema.GroupKind) []schema.Object
}

// reviewedFields describes the objects of the kinds that a template's constraints match.
func reviewedFields(template schema.Object, kinds schema.Resolver) *schema.Field {
	const description = "The object under review."
	var matched []schema.Listing
	if finder, ok := kinds.(instanceFinder); ok {
		for _, constraint := range finder.Instances(constraintKind(template).GroupKind()) {
			for _, entry := range schema.Get[[]any](constraint, "spec", "match", "kinds") {
				groups, names := schema.Get[[]any](entry, "apiGroups"), schema.Get[[]any](entry, "kinds")
				matched = append(matched, slices.DeleteFunc(slices.Clone(kinds.Listings()), func(l schema.Listing) bool {
					return !slices.Contains(names, any(l.Kind)) || len(groups) > 0 && !slices.Contains(groups, any(l.Group)) && !slices.Contains(groups, any("*"))
				})...)
			}
		}
	}
	fields := celoffer.AnyOf(matched, kinds)
	if fields == nil {
		return celoffer.AnyObject(description)
	}
	fields = new(*fields)
	fields.Description, fields.Open = description, true // another constraint may match other kinds
	return fields
}

// environmentAt returns what both Gatekeeper's own engine and the generated policy
// give the expression at a path, which ends in a list, an index and a key.
func environmentAt(template schema.Object, at schema.Path, reviewed *schema.Field) *celoffer.Environment {
	item := at.Parent()
	list := item.Parent().Key()
	variables := schema.Get[[]any](template, item.Parent().Parent().Child("variables")...)
	if i, ok := item[len(item)-1].(int); ok && list == "variables" {
		variables = variables[:i]
	}
	parameters := parameterFields(template)
	constraint := celoffer.AnyObject("The constraint.")
	constraint.Properties["spec"] = shape.Object("", shape.Fields{"parameters": parameters})
	constraint.Properties["spec"].Open = true

	e := celoffer.Admission(reviewed)
	e.Variables[plugincel.ParamsVarName] = celoffer.Variable{Field: constraint, Hidden: list != "variables"}
	anyObject := *reviewed
	anyObject.Description = "The object under review; on deletion, the old one."
	e.Compose(shape.Fields{
		celschema.ParamsName: parameters,
		celschema.ObjectName: &anyObject,
	}, variables)
	composed := e.Variables[plugincel.VariableVarName]
	composed.Hidden = list == "matchCondition"
	e.Variables[plugincel.VariableVarName] = composed
	return e
}

// completeInput offers the fields below Rego's input.
func completeInput(template schema.Object, rego string, offset int, reviewed *schema.Field) []schema.Offer {
	typed, ok := fieldchain.Rego.SelectionAt(rego, offset, "input")
	if !ok {
		return nil
	}
	parent := shape.Object("", shape.Fields{"parameters": parameterFields(template), "review": reviewFields(reviewed)})
	for _, step := range typed.Steps[1:] {
		switch {
		case !step.Computed:
			parent = parent.Child(step.Text)
		case parent.Is("array"):
			parent = parent.Items
		case parent != nil:
			parent = parent.Values
		}
	}
	var offers []schema.Offer
	for _, name := range parent.Names() {
		field := parent.Properties[name]
		offer := schema.Offer{Text: name, Replaces: typed.Name, Detail: field.TypeName(), Free: parent.Open}
		if field != nil {
			offer.Doc = field.Description
		}
		if !(fieldchain.Token{Text: name}).IsName() {
			offer.Text, offer.Replaces.Start = "["+strconv.Quote(name)+"]", typed.Dot
		}
		offers = append(offers, offer)
	}
	return offers
}

func reviewFields(reviewed *schema.Field) *schema.Field {
	review := gotype.Describe(reflect.TypeFor[admissionv1.AdmissionRequest]())
	review.Description = "The admission request under review."
	for _, name := range []string{"object", "oldObject"} {
		object := *reviewed
		object.Description = review.Properties[name].Description
		review.Properties[name] = &object
	}
	namespace := gotype.Describe(reflect.TypeFor[corev1.Namespace]())
	namespace.Description = "The Namespace that the object is in, which Gatekeeper adds to the request."
	review.Properties["namespaceObject"] = namespace
	return review
}
