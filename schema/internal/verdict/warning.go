package verdict

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
)

// Warning places a server's warning by the path that it starts with. One that
// names no place in the object is shown on its kind.
func Warning(object schema.Object, text string) schema.Problem {
	lead, rest, _ := strings.Cut(text, " ")
	lead, labelled := strings.CutSuffix(lead, ":")
	at := Path(object, lead)
	if len(at.Existing(object)) == 0 || !labelled && len(at) == 1 {
		return schema.Warningf(schema.CodeServerWarning, schema.Path{"kind"}, "%s", Tidy(text))
	}
	if prefix, err := strconv.QuotedPrefix(rest); err == nil {
		value, _ := strconv.Unquote(prefix) // QuotedPrefix has checked it
		at = blamedEntries(object, at, field.Invalid(nil, value, ""))[0].path
	}
	if labelled {
		text = schema.Subject(at) + ": " + rest
	}
	return schema.Warningf(schema.CodeServerWarning, at, "%s", Tidy(text))
}
