package kro

import (
	"strings"
	"testing"

	"github.com/google/cel-go/cel"

	"github.com/crd-ls/crd-ls/schema"
)

func TestUpstreamText(t *testing.T) {
	condition := "${runtime.newCondition({type: 'A', status: 'True', reason: 'B', message: ''})}"
	messages := []string{
		probeBuilder(nil, schema.Object{"id": "schema"}),
		probeBuilder(schema.Object{"conditions": []any{condition, condition}}),
		probeBuilder(schema.Object{"conditions": []any{strings.Replace(condition, "True", "Maybe", 1)}}),
	}
	for _, field := range []string{"string | required=a", "string | minLength=a", "float | minimum=a", "[]string | listMapKey=a"} {
		if _, err := convert(schema.Object{"probe": field}, nil); err != nil {
			messages = append(messages, err.Error())
		}
	}
	env, err := cel.NewEnv()
	if err != nil {
		t.Fatal(err)
	}
	for _, expression := range []string{"1 +", "#", "(1 2)", "google.protobuf.Empty{a: 1}", "a", "1 + ''", "[1].a"} {
		_, issues := env.Compile(expression)
		for _, e := range issues.Errors() {
			messages = append(messages, e.Message)
		}
	}
	for _, pattern := range upstreamText.Unmatched(messages) {
		t.Errorf("upstream no longer says %q", pattern)
	}
}
