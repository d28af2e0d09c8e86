package verdict

import (
	"testing"

	"github.com/google/cel-go/cel"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

// A condition is an expression that must give a boolean.
type condition string

func (c condition) GetExpression() string  { return string(c) }
func (condition) ReturnTypes() []*cel.Type { return []*cel.Type{cel.BoolType} }

func TestUpstreamText(t *testing.T) {
	var messages []string
	for _, err := range append(metavalidation.ValidateLabelName("a b", nil), field.NotSupported(nil, "a", []string{"b"})) {
		messages = append(messages, err.Detail)
	}
	compiler := admissioncel.NewCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	for _, expression := range []condition{"1", "1 +", "nothing"} {
		detail := compiler.CompileCELExpression(expression, admissioncel.OptionalVariableDeclarations{}, environment.NewExpressions).Error.Detail
		messages = append(messages, detail)
		if match := compileError.FindStringSubmatch(detail); match != nil {
			messages = append(messages, match[3])
		}
	}
	for _, pattern := range upstreamText.Unmatched(messages) {
		t.Errorf("upstream no longer says %q", pattern)
	}
}
