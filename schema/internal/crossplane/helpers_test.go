package crossplane

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/mrd"
)

// A cluster has Crossplane and the example's XRD and MRD installed.
type cluster struct {
	schema.System
	kinds []*schema.Kind
}

func newCluster(t *testing.T, release int) *cluster {
	t.Helper()
	options := schema.Options{CrossplaneVersion: release}
	c := &cluster{System: New(options)}
	c.kinds = c.Kinds()
	if release == 1 {
		return c
	}
	managed := mrd.New(options)
	c.kinds = append(c.kinds, managed.Kinds()...)
	c.install(t, c, example(t, "xrd"))
	c.install(t, managed, example(t, "mrd"))
	return c
}

func (c *cluster) install(t *testing.T, system schema.System, template schema.Object) {
	t.Helper()
	definitions, err := system.Derive(template, c)
	if err != nil {
		t.Fatal(err)
	}
	for _, definition := range definitions {
		c.kinds = append(c.kinds, definition.Kinds...)
	}
}

func (c *cluster) Resolve(gvk schema.GVK) (*schema.Kind, []schema.Problem) {
	return find(c.kinds, gvk), nil
}

func (c *cluster) Listings() (listings []schema.Listing) {
	for _, kind := range c.kinds {
		listings = append(listings, schema.Listing{GVK: kind.GVK, System: c.Name(), Derived: kind.Definition != nil})
	}
	return listings
}

func (c *cluster) kindOf(object schema.Object) *schema.Kind {
	return find(c.kinds, schema.GVKOf(object))
}

// expect compares an object's problems with lines of the form "SEVERITY PATH".
func (c *cluster) expect(t *testing.T, object schema.Object, want ...string) {
	t.Helper()
	problems := schema.Distinct(c.kindOf(object).Validate(object, c))
	var got []string
	for _, p := range problems {
		got = append(got, fmt.Sprint(p.Severity, " ", p.Path))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q\n%+v", got, want, problems)
	}
}

// example returns a file of the example, with pairs of old and new text replaced.
func example(t *testing.T, name string, edits ...string) schema.Object {
	t.Helper()
	content, err := os.ReadFile("../../../examples/crossplane/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	text := string(content)
	for edit := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, edit[0]) {
			t.Fatalf("%s has no %q", name, edit[0])
		}
		text = strings.Replace(text, edit[0], edit[1], 1)
	}
	return parse(t, text)
}

func parse(t *testing.T, text string) (object schema.Object) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(encoded, &object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return object
}
