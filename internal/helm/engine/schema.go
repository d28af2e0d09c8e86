package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
)

// SchemaName is the file that a chart's values must match.
const SchemaName = "values.schema.json"

// A Mismatch is what the schema of the chart at a path says of a value.
type Mismatch struct {
	Chart   string
	Problem schema.Problem
	// Empty means that the value is absent or has no length, and Text is the value if it is a string.
	Empty bool
	Text  string
}

// offline is a loader of schemas that reaches nothing. As for Helm, a URN stands for any value.
type offline struct{}

func (offline) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		return true, nil
	}
	return nil, errors.ErrUnsupported
}

// CompileSchema reads a values.schema.json with the library that Helm uses, which itself gives no paths.
func CompileSchema(text []byte) (*jsonschema.Schema, error) {
	const url = "file:///" + SchemaName
	written, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(offline{})
	if err := compiler.AddResource(url, written); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

// SchemaJob checks values against a schema by itself. One whose alternatives multiply may never end.
var SchemaJob = worker.Define("values", checkValues)

// A SchemaRequest has a JSON Schema, and values as YAML.
type SchemaRequest struct{ Schema, Values string }

// A SchemaReply has the mismatches, or says why the schema cannot be used.
type SchemaReply struct {
	Mismatches []Mismatch
	Unusable   string
}

func checkValues(request SchemaRequest) (reply SchemaReply) {
	values, refusal := merge([]Values{{Text: request.Values}})
	compiled, err := CompileSchema([]byte(request.Schema))
	switch remote, isRemote := errors.AsType[*jsonschema.LoadURLError](err); {
	case refusal != nil:
		reply.Unusable = refusal.Message
	case isRemote:
		reply.Unusable = "the schema refers to " + shownURL(remote.URL)
	case err != nil:
		reply.Unusable = "that is no valid JSON Schema"
	default:
		reply.Mismatches = mismatches(compiled, values)
	}
	return reply
}

func shownURL(url string) string { return schema.Quote(pin.Pin{Source: url}.String()) }

func mismatches(compiled *jsonschema.Schema, values schema.Object) (all []Mismatch) {
	if failure, failed := errors.AsType[*jsonschema.ValidationError](compiled.Validate(values)); failed {
		for _, p := range problemsOf(failure, compiled, values) {
			value, _ := p.Path.Find(values)
			all = append(all, Mismatch{Problem: p, Empty: gotemplate.IsEmpty(value) && !p.OnKey, Text: schema.Get[string](value)})
		}
	}
	return all
}

// checkSchemas checks the values of a chart, which lie at a path, and those of the charts below it.
func (a *attempt) checkSchemas(reply *Reply, c *chart.Chart, values schema.Object, at schema.Path) {
	if len(c.Schema) > 0 {
		path := a.pathOf[&c.Schema[0]]
		compiled, err := CompileSchema(c.Schema)
		if remote, isRemote := errors.AsType[*jsonschema.LoadURLError](err); isRemote {
			reply.Unchecked = append(reply.Unchecked, Refusal{Path: path, Message: "it refers to " + shownURL(remote.URL)})
		} else if err != nil {
			reply.Refusal = &Refusal{Path: path + "/" + SchemaName, Message: "Helm cannot use this schema: " + strings.Join(strings.Fields(err.Error()), " ")}
		} else {
			for _, m := range mismatches(compiled, values) {
				m.Chart, m.Problem.Path = path, at.Child(m.Problem.Path...)
				reply.Mismatches = append(reply.Mismatches, m)
			}
		}
	}
	for _, child := range c.Dependencies() {
		a.checkSchemas(reply, child, schema.Get[schema.Object](values, child.Name()), at.Child(child.Name()))
	}
}

var english = message.NewPrinter(language.English)

// problemsOf returns the causes of a failure in a fixed order. No message shows a string of the values.
func problemsOf(failure *jsonschema.ValidationError, root *jsonschema.Schema, values schema.Object) (problems []schema.Problem) {
	var at schema.Path
	for _, step := range failure.InstanceLocation {
		if index, err := strconv.Atoi(step); err == nil && schema.Get[[]any](values, at...) != nil {
			at = append(at, index)
		} else {
			at = append(at, step)
		}
	}
	invalid := func(format string, args ...any) []schema.Problem {
		return []schema.Problem{schema.Errorf(schema.CodeInvalidValue, at, "%s "+format, append([]any{schema.Subject(at)}, args...)...)}
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Type:
		problem := schema.WrongType(at, nil, k.Want...)
		problem.Message = fmt.Sprintf("%s must be of type %s, not %s", schema.Subject(at), strings.Join(k.Want, " or "), schema.TypeOf(schema.Get[any](values, at...)))
		return []schema.Problem{problem}
	case *kind.Required:
		for _, key := range k.Missing {
			problems = append(problems, schema.MissingField(at.Child(key)))
		}
		return problems
	case *kind.AdditionalProperties:
		for _, key := range slices.Sorted(slices.Values(k.Properties)) {
			problem := schema.Errorf(schema.CodeUnknownField, at.Child(key), "unknown value %s", schema.Quote(key)).AtKey()
			problems = append(problems, problem.Suggest(key, FieldOf(root).At(at).Names()))
		}
		return problems
	case *kind.Enum:
		problems = invalid("%s", strings.TrimPrefix(k.LocalizedString(english), "value "))
		problems[0].Allowed = slices.DeleteFunc(slices.Clone(k.Want), func(value any) bool { _, isText := value.(string); return !isText })
		return problems
	case *kind.Pattern:
		return invalid("must match %s", schema.Quote(k.Want))
	case *kind.Format:
		return invalid("must have the format %s", k.Want)
	case *kind.AnyOf, *kind.OneOf:
		return invalid("must have exactly the form of one of the alternatives")
	}
	if len(failure.Causes) == 0 {
		return invalid("is refused: %s", failure.ErrorKind.LocalizedString(english))
	}
	for _, cause := range failure.Causes {
		problems = append(problems, problemsOf(cause, root, values)...)
	}
	slices.SortFunc(problems, func(a, b schema.Problem) int {
		return strings.Compare(a.Path.String()+a.Message, b.Path.String()+b.Message)
	})
	return problems
}
