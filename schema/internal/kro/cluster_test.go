package kro

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

var (
	kro  = New(schema.Options{}).(*system)
	crds = crd.New(schema.Options{})
)

// A cluster serves the built-in kinds, kro's, and those of the templates applied to it.
type cluster map[schema.GVK]*schema.Kind

func newCluster(t *testing.T) cluster {
	t.Helper()
	kubernetes, err := builtin.New(schema.Options{KubernetesVersion: "1.34"})
	if err != nil {
		t.Fatal(err)
	}
	c := cluster{}
	for _, s := range []schema.System{kubernetes, crds, kro} {
		for _, kind := range s.Kinds() {
			c[kind.GVK] = kind
		}
	}
	return c
}

func (c cluster) Resolve(gvk schema.GVK) (*schema.Kind, []schema.Problem) {
	if kind := c[gvk]; kind != nil {
		return kind, nil
	}
	return nil, []schema.Problem{schema.Errorf(schema.CodeUnknownKind, schema.Path{"kind"}, "unknown kind")}
}

func (cluster) Listings() []schema.Listing { return nil }

func (c cluster) apply(template schema.Object) ([]*schema.Definition, error) {
	owner := crds
	if schema.GVKOf(template).GroupKind() == templateKind {
		owner = kro
	}
	definitions, err := owner.Derive(template, c)
	for _, definition := range definitions {
		for _, kind := range definition.Kinds {
			c[kind.GVK] = kind
		}
	}
	return definitions, err
}

func decode(text string) (object schema.Object, err error) {
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(encoded, &object)
	return object, err
}

func parse(t *testing.T, text string) schema.Object {
	t.Helper()
	object, err := decode(text)
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// graphOf makes a graph of the kind App from more entries of its schema, and its resources, in flow style.
func graphOf(t *testing.T, entries, resources string) schema.Object {
	t.Helper()
	return parse(t, fmt.Sprintf(`{apiVersion: kro.run/v1alpha1, kind: ResourceGraphDefinition, metadata: {name: app},
		spec: {schema: {apiVersion: v1, kind: App, %s}, resources: [%s]}}`, entries, resources))
}

// spell gives a problem as "severity key «blamed text» message".
func spell(object schema.Object, p schema.Problem) string {
	blamed := ""
	if p.Within != nil {
		blamed = " «" + schema.Get[string](object, p.Path...)[p.Within.Start:p.Within.End] + "»"
	}
	return fmt.Sprintf("%s %s%s %s", p.Severity, schema.Subject(p.Path), blamed, p.Message)
}

// expectProblems checks that a graph's problems start with the wanted texts, in order.
func expectProblems(t *testing.T, c cluster, template schema.Object, want ...string) {
	t.Helper()
	var got []string
	for _, p := range schema.Distinct(kro.validate(template, c)) {
		got = append(got, spell(template, p))
	}
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = strings.HasPrefix(got[i], want[i])
	}
	if !ok {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
