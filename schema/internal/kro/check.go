package kro

import (
	"slices"

	"github.com/google/cel-go/cel"
	krocel "github.com/kubernetes-sigs/kro/pkg/cel"
	kroast "github.com/kubernetes-sigs/kro/pkg/cel/ast"
	"github.com/kubernetes-sigs/kro/pkg/cel/conversion"
	kroschema "github.com/kubernetes-sigs/kro/pkg/graph/schema"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
)

// A checker goes through a graph part by part, and goes on after a fault.
type checker struct {
	*graph
	problems []schema.Problem

	env          *cel.Env
	types        *krocel.DeclTypeProvider
	inspector    *kroast.Inspector
	lookup       *kroschema.Cache
	dependencies dependencies

	// approximate has the variables whose dyn may stand for a type that kro would accept.
	approximate map[string]bool
	// misnamed has the names that are declared, but wrongly. Their uses are not validated.
	misnamed []string
	// namesUncertain means that a declaration has a fault, so an unknown name may be the one meant there.
	namesUncertain bool
}

// check returns the schema of the status, and the faults of the resources and
// the status. serverErrors are those that the API server has already found.
func (g *graph) check(serverErrors []schema.Problem) (extv1.JSONSchemaProps, []schema.Problem) {
	c := &checker{graph: g, lookup: kroschema.NewCache(), dependencies: dependencies{}, approximate: map[string]bool{}}
	c.namesUncertain = slices.ContainsFunc(serverErrors, func(p schema.Problem) bool {
		entry := resourcesPath.Child(schema.Any)
		return p.Path.HasPrefix(entry.Child("id")...) || p.Path.HasPrefix(entry.Child("forEach")...) ||
			p.Suggestion == "forEach" || p.Suggestion == "resources"
	})
	c.checkNames()
	if err := c.declare(); err != nil {
		c.report(invalid(resourcesPath, "kro cannot declare these resources in CEL: %s", oneLine(err.Error())).AtKey())
		return extv1.JSONSchemaProps{Type: "object"}, c.problems
	}
	status := c.checkStatus()
	for _, r := range g.resources {
		c.checkResource(r)
	}
	return status, c.problems
}

func (c *checker) report(problems ...schema.Problem) { c.problems = append(c.problems, problems...) }

// declare makes the CEL environment that kro would.
func (c *checker) declare() (err error) {
	variables := map[string]*spec.Schema{}
	for id, r := range c.byID {
		if slices.Contains(c.misnamed, id) {
			continue
		}
		variables[id], c.approximate[id] = r.openAPI, r.approximate
		if r.collection {
			variables[id] = c.lookup.WrapAsList(r.openAPI)
		}
	}
	variables[schemaVariable], c.approximate[schemaVariable] = c.instanceSchema()
	if c.env, c.types, err = krocel.TypedEnvironmentWithProvider(variables); err == nil {
		c.inspector = kroast.NewInspectorWithEnv(c.env, nil)
	}
	return err
}

func (c *checker) checkResource(r *resource) {
	env := c.checkForEach(r)
	if r.manifest != nil {
		c.checkMetadata(r)
		c.checkLiterals(r)
		c.checkTemplateExpressions(r, env)
	}
	c.checkConditions(r.at.Child("includeWhen"), c.env)
	env = c.env
	if len(r.iterators) > 0 && schema.Get[any](c.template, r.at.Child("readyWhen")...) != nil {
		if each, err := krocel.TypedEnvironment(map[string]*spec.Schema{eachVariable: r.openAPI}); err == nil {
			env, c.approximate[eachVariable] = each, r.approximate
		}
	}
	c.checkConditions(r.at.Child("readyWhen"), env)
}

// checkForEach returns the environment of the resource's template.
func (c *checker) checkForEach(r *resource) *cel.Env {
	var variables []cel.EnvOption
	for _, it := range r.iterators {
		item, approximate := cel.DynType, true
		if s, ok := c.standaloneAt(it.at); ok {
			if result := c.compile(s, c.env); result.typ != nil {
				if element, err := krocel.ListElementType(result.typ); err == nil {
					item, approximate = element, result.approximate
				} else if !result.unknown() {
					c.report(s.fault(s.extent(), "forEach needs a list, but this is %s", describeType(result.typ)))
				}
			}
		}
		if !slices.Contains(c.misnamed, it.name) {
			c.approximate[it.name] = approximate
			variables = append(variables, cel.Variable(it.name, item))
		}
	}
	if len(variables) > 0 {
		if env, err := c.env.Extend(variables...); err == nil {
			return env
		}
	}
	return c.env
}

// checkConditions checks an includeWhen or a readyWhen.
func (c *checker) checkConditions(list schema.Path, env *cel.Env) {
	for i := range schema.Get[[]any](c.template, list...) {
		s, ok := c.standaloneAt(list.Child(i))
		if !ok {
			continue
		}
		if result := c.compile(s, env); !result.unknown() && !conversion.IsBoolOrOptionalBool(result.typ) {
			c.report(s.fault(s.extent(), "%s needs a boolean, but this is %s", s.role, describeType(result.typ)))
		}
	}
}

// standaloneAt returns the string at a path, or reports that it is not one whole expression.
func (c *checker) standaloneAt(at schema.Path) (celString, bool) {
	s, _ := c.celStringAt(at)
	if s.nested == none && !s.standalone() {
		c.report(schema.Errorf(schema.CodeInvalidExpression, at, "each entry of %s must be one ${…} expression, with no text around it", s.role))
		return s, false
	}
	return s, true
}

func (c *checker) checkTemplateExpressions(r *resource, env *cel.Env) {
	var identifying []string
	identityKnown := schema.Get[schema.Object](r.manifest, "metadata") != nil
	for _, s := range c.celStringsBelow(r.body) {
		field := s.at[len(r.body):]
		if len(s.bodies) == 0 && s.nested == none {
			continue
		}
		if r.definesCRD() && !field.HasPrefix("metadata") && s.nested == none {
			c.report(s.fault(s.extent(), "in a CustomResourceDefinition, kro allows expressions only under metadata"))
			continue
		}
		if slices.ContainsFunc(c.problems, func(p schema.Problem) bool { return p.Code == schema.CodeWrongType && p.Path.Equal(s.at) }) {
			continue // text in a field that takes none
		}
		result := c.compile(s, env)
		if result.typ != nil {
			c.checkFit(s, result.typ, c.expectedType(r, field))
		}
		namespaced := r.kind == nil || r.kind.Namespaced
		if field.Equal(namePath) || namespaced && field.Equal(namespacePath) {
			identifying = append(identifying, result.variables...)
			identityKnown = identityKnown && result.typ != nil
		}
	}
	for _, it := range r.iterators {
		if identityKnown && !r.external && !slices.Contains(identifying, it.name) && !slices.Contains(c.misnamed, it.name) {
			c.report(invalid(it.at, "%q must be used in the name or namespace, or the objects would overwrite each other", it.name).AtKey())
		}
	}
}
