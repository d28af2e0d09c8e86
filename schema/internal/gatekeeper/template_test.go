package gatekeeper

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	templatesv1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/util"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
)

var (
	versionPath = schema.Path{"apiVersion"}
	limitPath   = openAPIPath.Child("properties", "limit")
)

const v1beta1 = "templates.gatekeeper.sh/v1beta1"

func TestTemplate(t *testing.T) {
	for name, c := range map[string]struct {
		changes []any
		want    []string
	}{
		"sound":          {},
		"name":           {[]any{namePath, "quotas"}, []string{`error metadata.name: lower case: "quota"`}},
		"no kind":        {[]any{namesPath, "{}"}, []string{"error names.kind: must name"}},
		"misspelt kind":  {[]any{namesPath, "{knid: Quota}"}, []string{"error names.knid: did you mean"}},
		"bad kind":       {[]any{namePath, "3d", kindPath, "3D"}, []string{"error names.kind: starts with a letter"}},
		"short name":     {[]any{namesPath.Child("shortNames"), "[q, Q]"}, []string{"error shortNames[1]: "}},
		"no targets":     {[]any{targetsPath, "[]"}, []string{"error spec.targets: exactly one"}},
		"targets as map": {[]any{targetsPath, "{}"}, []string{"error spec.targets: a list"}},
		"target":         {[]any{targetPath.Child("target"), "admission.k8s.gatekeeper.io"}, []string{"error target: did you mean"}},
		"star":           {[]any{targetPath.Child("operations"), `[CREATE, "*"]`}, []string{"error operations[1]: only one"}},
		"no code":        {[]any{targetPath.Child("rego"), "null"}, []string{"error rego: no policy"}},
		"untyped":        {[]any{limitPath, "{}"}, []string{"error properties.limit.type: "}},
		"untyped legacy": {[]any{limitPath, "{}", versionPath, v1beta1}, nil},
		"keyword type":   {[]any{limitPath, "{type: integer, required: true}"}, []string{"error limit.required: "}},
		"keyword":        {[]any{limitPath, "{type: integer, minimun: 1}"}, []string{"warning limit.minimun: minimum"}},
		"keyword's case": {[]any{limitPath, "{type: integer, Minimum: x}"}, []string{"warning limit.Minimum: minimum"}},
		"items list":     {[]any{limitPath, "{type: array, items: [{type: string}]}", versionPath, v1beta1}, []string{"error limit.items: not a list"}},
		"items word":     {[]any{limitPath, "{type: array, items: string}"}, []string{"error limit.items: {type: string}"}},
		"legacy word":    {[]any{limitPath, "{type: array, items: string}", legacyPath, "true"}, []string{"warning limit.items: {type: string}"}},
		"legacy union":   {[]any{limitPath, "{x-kubernetes-int-or-string: true}", legacyPath, "true"}, []string{"error fields: legacySchema: false"}},
		"all at once": {[]any{namePath, "x", limitPath, "{type: integer, default: a}", targetPath.Child("rego"), "package p"},
			[]string{"error metadata.name: ", "error limit.default: ", "error rego «package»: needs a rule"}},
	} {
		t.Run(name, func(t *testing.T) {
			object := template(t, c.changes...)
			expect(t, gatekeeper.Kinds(), object, c.want...)
			if schema.GVKOf(object).Version != "v1" || name == "no code" || name == "star" {
				return // CreateCRD does not validate these
			}
			refused := schema.HasErrors(kindOf(t, gatekeeper.Kinds(), object).Validate(object, nil))
			if err := createCRD(t, object); refused != (err != nil) {
				t.Errorf("refused = %v, but the webhook says %v", refused, err)
			}
		})
	}
}

// createCRD is the webhook's own check.
func createCRD(t *testing.T, object schema.Object) error {
	driver, err := regoDriver()
	if err != nil {
		t.Fatal(err)
	}
	webhook, err := client.NewClient(client.Targets(&target.K8sValidationTarget{}), client.Driver(driver), client.EnforcementPoints(util.WebhookEnforcementPoint))
	if err != nil {
		t.Fatal(err)
	}
	var typed templatesv1.ConstraintTemplate
	if err := decode(object, &typed); err != nil {
		return err
	}
	versionless, err := typed.ToVersionless()
	if err == nil {
		_, err = webhook.CreateCRD(t.Context(), versionless)
	}
	return err
}

func TestDerive(t *testing.T) {
	for name, c := range map[string]struct {
		template        schema.Object
		defines, broken bool
	}{
		"sound":         {template(t), true, false},
		"broken Rego":   {withCode(t, "rego: package"), true, true},
		"wrong name":    {template(t, namePath, "other"), true, true},
		"reserved name": {withCEL(t, "variables: [{name: params, expression: '1'}]"), true, true},
		"broken policy": {withCEL(t, "validations: [{expression: '1 +'}]"), true, false},
		"no kind":       {template(t, kindPath, "''"), false, true},
		"bad schema":    {template(t, limitPath, "integer"), false, true},
		"unserved":      {template(t, versionPath, "templates.gatekeeper.sh/v2"), false, true},
	} {
		definitions, err := gatekeeper.Derive(c.template, nil)
		if (len(definitions) == 1) != c.defines || (err != nil) != c.broken {
			t.Errorf("%s: %d definitions, error %v", name, len(definitions), err)
		}
	}
}

func TestOutlineAndOrigin(t *testing.T) {
	object := template(t)
	claim, kinds := gatekeeper.Outline(object).Claims[0], constraintKinds(t, object)
	for i, kind := range kinds {
		if kind.GVK != claim.WithVersion(claim.Versions[i]) || kind.Plural != claim.Plural {
			t.Errorf("claimed %v, derived %v", claim, kind.GVK)
		}
		if got := kind.Declaration(parametersPath.Child("limit")); !got.Equal(limitPath) {
			t.Errorf("limit is declared at %v", got)
		}
		if got := kind.Declaration(nil); !got.Equal(claim.Path) {
			t.Errorf("the kind is declared at %v", got)
		}
		if _, written := kind.Declaration(actionPath).Find(object); written {
			t.Error("the template seems to declare enforcementAction")
		}
	}
}

func TestTemplateFields(t *testing.T) {
	fields := kindOf(t, gatekeeper.Kinds(), template(t)).Fields()
	for _, at := range []schema.Path{kindPath, limitPath.Child("minimum"), targetPath.Child("code", 0, "source", "validations")} {
		if field := fields.At(at); field == nil || field.Description == "" {
			t.Errorf("%v is not described", at)
		}
	}
}

// Whatever is put wherever, nothing panics and every range is inside its string.
func TestMutatedExample(t *testing.T) {
	text, err := os.ReadFile("../../../examples/gatekeeper/template.yaml")
	if err != nil {
		t.Fatal(err)
	}
	example := parse(t, string(text))
	expect(t, gatekeeper.Kinds(), example)
	kind, random := kindOf(t, gatekeeper.Kinds(), example), rand.New(rand.NewPCG(1, 2))
	schema.Walk(example, func(at schema.Path, value any) {
		replacements := []any{nil, "", int64(1), []any{nil}, schema.Object{}}
		if code, _ := value.(string); len(code) > 100 {
			for range 40 {
				cut := random.IntN(len(code))
				replacements = append(replacements, code[:cut], code[:cut]+"é"+code[cut+1:])
			}
		}
		for _, replacement := range replacements {
			object := runtime.DeepCopyJSON(example)
			at.Set(object, replacement)
			gatekeeper.Outline(object)
			references(object, nil)
			if definitions, err := gatekeeper.Derive(object, nil); err == nil && len(definitions) == 0 {
				t.Errorf("%v = %v: no definition and no reason", at, replacement)
			}
			if slices.ContainsFunc(kind.Validate(object, nil), func(p schema.Problem) bool {
				return p.Within != nil && (p.Within.Start >= p.Within.End || p.Within.End > len(schema.Get[string](object, p.Path...)))
			}) {
				t.Errorf("%v = %q: a range is outside its string", at, replacement)
			}
		}
	})
}
