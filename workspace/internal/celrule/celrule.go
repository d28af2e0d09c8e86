// Package celrule follows the fields that the CEL rules of a schema name.
// Every system writes its rules as OpenAPI does, so they are handled here, once.
package celrule

import (
	"encoding/json"
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
)

var (
	selfChain = regexp.MustCompile(`(?:^|[^\w.])(?:self|oldSelf)((?:\.\??\w+|\[\w*\])*)`)
	chainStep = regexp.MustCompile(`\.\??(\w+)|\[\w*\]`)
	openChain = regexp.MustCompile(selfChain.String() + `\.\??(\w*)$`)
	wordAhead = regexp.MustCompile(`^\w*`)
)

// ruleOwner returns the path of the schema whose rule is the string at a path.
func ruleOwner(at schema.Path) (owner schema.Path, ok bool) {
	n := len(at)
	if n < 3 || at[n-3] != "x-kubernetes-validations" || at[n-1] != "rule" && at[n-1] != "messageExpression" {
		return nil, false
	}
	return at[: n-3 : n-3], true
}

// followChain calls visit for each field that a chain such as .a[0].b names,
// with the path of its schema, and returns the path of the last.
func followChain(owner schema.Path, chain string, visit func(declared schema.Path, name schema.Range)) schema.Path {
	for _, m := range chainStep.FindAllStringSubmatchIndex(chain, -1) {
		if m[2] < 0 {
			owner = owner.Child("items")
			continue
		}
		owner = owner.Child("properties", chain[m[2]:m[3]])
		visit(owner, schema.Range{Start: m[2], End: m[3]})
	}
	return owner
}

// Complete offers the fields after "self." in a CEL rule.
func Complete(document any, at schema.Path, offset int) []schema.Offer {
	owner, ok := ruleOwner(at)
	rule := schema.Get[string](document, at...)
	if !ok || offset > len(rule) {
		return nil
	}
	m := openChain.FindStringSubmatch(rule[:offset])
	if m == nil {
		return nil
	}
	holder := followChain(owner, m[1], func(schema.Path, schema.Range) {})
	replaces := schema.Range{Start: offset - len(m[2]), End: offset + len(wordAhead.FindString(rule[offset:]))}
	properties := schema.Get[schema.Object](document, holder.Child("properties")...)
	var offers []schema.Offer
	for _, name := range schema.SortedKeys(properties) {
		var declared apiextensionsv1.JSONSchemaProps
		encoded, _ := json.Marshal(properties[name]) // it came from JSON
		_ = json.Unmarshal(encoded, &declared)       // a half-typed schema still has a name
		field := schema.FieldOf(&declared)
		offers = append(offers, schema.Offer{Text: celEscapes.Replace(name), Replaces: replaces, Detail: field.TypeName(), Doc: field.Description})
	}
	return offers
}

var celEscapes = strings.NewReplacer("__", "__underscores__", ".", "__dot__", "-", "__dash__", "/", "__slash__")

// References returns the fields that the CEL rules of a document name through self.
func References(document any) []schema.Reference {
	var references []schema.Reference
	schema.Walk(document, func(at schema.Path, value any) {
		owner, ok := ruleOwner(at)
		rule, _ := value.(string)
		if !ok {
			return
		}
		for _, m := range selfChain.FindAllStringSubmatchIndex(rule, -1) {
			followChain(owner, rule[m[2]:m[3]], func(declared schema.Path, name schema.Range) {
				if _, exists := declared.Find(document); exists {
					references = append(references, schema.Reference{Path: at.Child(), Within: schema.Range{Start: m[2] + name.Start, End: m[2] + name.End}, Target: declared})
				}
			})
		}
	})
	return references
}
