package verdict

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
)

var object = schema.Object{
	"kind": "Pod",
	"metadata": schema.Object{
		"name":       "Web",
		"labels":     schema.Object{"a.b/c": "x y", "a": schema.Object{}, "bad key": "ok", "0": "zero"},
		"finalizers": []any{"a/b", "plain"},
	},
	"spec": schema.Object{"policy": "Alwys", "image": "", "ports": []any{schema.Object{"name": "http"}}},
}

func TestPath(t *testing.T) {
	for text, want := range map[string]schema.Path{
		"":                         nil,
		"<nil>":                    nil,
		".spec.ports[0].name":      {"spec", "ports", 0, "name"},
		"spec.ports.[0].name":      {"spec", "ports", 0, "name"},
		"metadata.labels[a.b/c]":   {"metadata", "labels", "a.b/c"},
		"metadata.labels.a.b/c":    {"metadata", "labels", "a.b/c"},
		"metadata.labels[0]":       {"metadata", "labels", "0"},
		"spec.absent[2].more[x.y]": {"spec", "absent", 2, "more", "x.y"},
		"spec[unclosed":            {"spec", "unclosed"},
	} {
		if got := Path(object, text); !got.Equal(want) {
			t.Errorf("Path(%q) = %#v, want %#v", text, got, want)
		}
	}
}

func TestProblems(t *testing.T) {
	spec, labels := field.NewPath("spec"), field.NewPath("metadata", "labels")
	for _, c := range []struct {
		err           *field.Error
		path, message string
		onKey         bool
	}{
		{field.Required(spec.Child("size"), ""), "spec.size", `missing required field "size"`, false},
		{field.Required(spec.Child("image"), ""), "spec.image", "image must not be empty", false},
		{field.NotSupported(spec.Child("policy"), "Alwys", []string{"Always", "Never"}), "spec.policy", `did you mean "Always"?`, false},
		{field.NotSupported(spec.Child("policy"), "Alwys", []string{"A", "B", "C"}), "spec.policy", `use "A", "B" or "C"`, false},
		{field.Forbidden(spec.Child("ports"), "no"), "spec.ports", "ports is not allowed: no", true},
		{field.Invalid(spec, struct{ Dump int }{}, "bad"), "spec", "invalid spec: bad", false},
		{metavalidation.ValidateLabels(map[string]string{"a.b/c": "x y"}, labels)[0], "metadata.labels[a.b/c]", "alphanumeric character", false},
		{metavalidation.ValidateLabels(map[string]string{"bad key": "ok"}, labels)[0], "metadata.labels.bad key", "alphanumeric character", true},
		{field.Invalid(field.NewPath("metadata", "name"), "Web", validation.NameIsDNSSubdomain("Web", false)[0]), "metadata.name", "alphanumeric character", false},
	} {
		got := Problems(object, field.ErrorList{c.err})
		if len(got) != 1 || got[0].Path.String() != c.path || !strings.HasSuffix(got[0].Message, c.message) || got[0].OnKey != c.onKey {
			t.Errorf("%v gives %+v, want %q on %s", c.err, got, c.message, c.path)
		}
	}
}

func TestWarning(t *testing.T) {
	for text, want := range map[string]string{
		"spec.ports[0].name: is odd":                    "spec.ports[0].name",
		`metadata.finalizers: "plain": prefer a domain`: "metadata.finalizers[1]",
		"spec.policy is deprecated":                     "spec.policy",
		"v1 Endpoints is deprecated":                    "kind",
	} {
		if got := Warning(object, text); got.Path.String() != want || got.Severity != schema.Warning {
			t.Errorf("Warning(%q) = %+v, want it on %s", text, got, want)
		}
	}
}
