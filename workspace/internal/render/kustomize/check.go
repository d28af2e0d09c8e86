package kustomize

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/crd-ls/crd-ls/schema"
)

const group = "kustomize.config.k8s.io"

// isKustomization says so of the first document of a file with the right name.
// The name is not enough: Flux's objects are often saved as kustomization.yaml.
func isKustomization(value any) bool {
	written := schema.GVKOf(value).Group
	return written == "" || written == group
}

// checkKustomization returns kustomize's objections to a kustomization by itself, without a look at the files that it names.
func checkKustomization(value schema.Object) []schema.Problem {
	var k types.Kustomization
	text, err := json.Marshal(value)
	if err == nil {
		err = k.Unmarshal(text)
	}
	if err == nil {
		return checkDecoded(&k)
	}
	problems := slices.DeleteFunc(schema.CheckShape(fields(), value), func(p schema.Problem) bool {
		return p.Code == schema.CodeUnknownField && slices.ContainsFunc(fields().At(p.Path.Parent()).Names(), func(name string) bool {
			return strings.EqualFold(name, p.Path.Key()) // kustomize ignores the case of keys
		})
	})
	if len(problems) == 0 {
		return []schema.Problem{schema.Errorf(schema.CodeBuildFailed, nil, "%v", err)}
	}
	for i, p := range problems {
		if name := schema.Get[string](value, p.Path...); len(p.Path) == 2 && p.Path.HasPrefix("patches") && name != "" && !strings.Contains(name, "\n") {
			problems[i].Message, problems[i].Suggestion = "an entry of patches is a mapping; write `path: "+schema.Shorten(name, 80)+"`", ""
		}
	}
	return problems
}

func checkDecoded(k *types.Kustomization) []schema.Problem {
	k.FixKustomization()
	objections := k.EnforceFields()
	if len(objections) == 0 {
		return nil
	}
	problem := schema.Errorf(schema.CodeInvalidValue, schema.Path{"apiVersion"}, "%s", objections[0])
	switch k.Kind {
	case types.KustomizationKind:
		problem.Allowed = []any{types.KustomizationVersion}
	case types.ComponentKind:
		problem.Allowed = []any{types.ComponentVersion}
	default:
		problem.Path, problem.Allowed = schema.Path{"kind"}, fields().Child("kind").Enum
	}
	return []schema.Problem{problem}
}
