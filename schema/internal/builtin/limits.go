package builtin

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

// groupsWithCEL are those whose kinds hold expressions that the server compiles.
var groupsWithCEL = []string{"admissionregistration.k8s.io", "resource.k8s.io"}

func holdsCEL(at schema.Path) bool { return strings.HasSuffix(strings.ToLower(at.Key()), "expression") }

// tooMuchCEL reports whether compiling an object's expressions would take too long.
func tooMuchCEL(gvk schema.GVK, object schema.Object) bool {
	if !slices.Contains(groupsWithCEL, gvk.Group) {
		return false
	}
	total := 0
	var variables []string
	schema.Walk(object, func(at schema.Path, value any) {
		text, isText := value.(string)
		switch {
		case !isText || !holdsCEL(at):
		case at.HasPrefix("spec", "variables"):
			variables = append(variables, text)
			total++
		default:
			total += cost.CEL(text)
		}
	})
	// A variable has the types of earlier ones to build on, so they cost as one expression does.
	return total+cost.CEL(strings.Join(variables, "\n,")) > cost.MaxCEL
}

// maxProblems bounds the work on one object, since each problem is compared with each other.
const maxProblems = 1000

func (v *validation) stoppedAtLimit() {
	v.incomplete = new(schema.Warningf(schema.CodeLimitExceeded, kindPath, "not fully checked: this object has more than %d problems, so it may have others that are not shown", maxProblems))
}
