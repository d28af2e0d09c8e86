package gotype

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crd-ls/crd-ls/schema"
)

type named struct {
	Name string `json:"name,omitempty"`
}

type tree struct {
	named
	Children []*tree            `json:"children"`
	Labels   map[string]named   `json:"labels"`
	Port     intstr.IntOrString `json:"port"`
	Data     []byte             `json:"data"`
	Extra    any                `json:"extra"`
	Skipped  bool               `json:"-"`
	Weight   float64
}

func TestDescribe(t *testing.T) {
	root := Describe(reflect.TypeFor[*tree]())
	var got []string
	for _, name := range root.Names() {
		got = append(got, name+" "+root.Child(name).TypeName())
	}
	const want = "Weight number, children []object, data string, extra any, labels map[string]object, name string, port integer or string"
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if root.At(schema.Path{"children", 0}) != root {
		t.Error("a type inside itself is not the same field")
	}
	if root.Child("name") == root.At(schema.Path{"labels", "a", "name"}) {
		t.Error("two places share a field")
	}
}

func TestWalk(t *testing.T) {
	type object = schema.Object
	var got []string
	Walker{
		Member: func(at schema.Path, owner reflect.Type) reflect.Type {
			member := Child(owner, at.Key())
			if member == nil {
				got = append(got, at.String()+" unknown")
			}
			return member
		},
		Leaf: func(at schema.Path, _ any, t reflect.Type) { got = append(got, at.String()+" "+t.Name()) },
	}.Walk(nil, object{
		"children": []any{nil, "text", object{"nmae": object{"name": "a"}}},
		"labels":   object{"a": object{"name": "b"}},
		"port":     object{"IntVal": int64(1)},
	}, reflect.TypeFor[tree]())
	want := []string{"children[1] tree", "children[2].nmae unknown", "labels.a.name string", "port IntOrString"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
