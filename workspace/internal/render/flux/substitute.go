package flux

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"github.com/fluxcd/pkg/envsubst"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// substituteJob runs in a worker, since each replacement inside another can multiply a text.
var substituteJob = worker.Define("flux.substitute", func(request substituteRequest) []substitution {
	done := make([]substitution, len(request.Objects))
	for i, object := range request.Objects {
		if len(object) > 0 {
			done[i] = request.Variables.substituteIn(object)
		}
	}
	return done
})

type substituteRequest struct {
	Variables variables
	// Objects are JSON, and empty if they have no dollar sign.
	Objects [][]byte
}

// A substitution is what becomes of one object. The zero value leaves it as it is.
type substitution struct {
	JSON []byte
	// HasUnknown means that some variables stay as placeholders.
	HasUnknown bool
	Refusal    *schema.Problem
	Warnings   []schema.Problem
}

func (vs variables) substitute(c *query.Ctx, objects []*render.Object) ([]substitution, error) {
	const timeLimit = 30 * time.Second
	request, isNeeded := substituteRequest{vs, make([][]byte, len(objects))}, false
	for i, o := range objects {
		if vs.Active && o.Refusal == nil && (bytes.Contains(o.JSON, []byte("${")) || bytes.Contains(o.JSON, []byte("$$"))) {
			request.Objects[i], isNeeded = o.JSON, true
		}
	}
	if !isNeeded {
		return make([]substitution, len(objects)), nil
	}
	done, err := substituteJob.Run(c.Context(), request, timeLimit)
	if err != nil {
		c.Volatile()
	}
	return done, err
}

const optOut = "kustomize.toolkit.fluxcd.io/substitute"

func (vs variables) substituteIn(object []byte) (done substitution) {
	var value any
	_ = kubejson.Unmarshal(object, &value) // a build has encoded it
	if schema.Get[string](value, "metadata", "labels", optOut) == "disabled" || schema.Get[string](value, "metadata", "annotations", optOut) == "disabled" {
		return done
	}
	var err error
	if done.JSON, done.HasUnknown, err = vs.fillIn(value); err != nil {
		return substitution{Refusal: new(vs.whyRefused(value))}
	}
	filled, isSecret := (&render.Object{JSON: done.JSON}).Value(), schema.GVKOf(value).Kind == "Secret"
	schema.Walk(value, func(at schema.Path, value any) {
		text, _ := value.(string)
		warned := map[string]bool{}
		if _, isText := schema.Get[any](filled, at...).(string); !isText && strings.HasPrefix(text, "${") {
			done.Warnings = append(done.Warnings, lostQuotes(at))
		}
		for _, e := range expressionsIn(text) {
			if _, isSet := vs.Values[e.name]; !isSet && !vs.Open && !e.hasDefault && !warned[e.name] {
				problem := schema.Warningf(schema.CodeUnresolvedReference, at, "no variable is named %s, so Flux leaves it empty, or fails in strict mode", schema.Quote(e.name))
				if closest := schema.Closest(e.name, schema.SortedKeys(vs.Values)); closest != "" {
					problem.Message += "; did you mean " + schema.Quote(closest) + "?"
				} else if isSecret { // the name may be a part of a password
					problem.Message = "Flux takes a part of this value for a variable that is not set, and leaves it empty; to keep the text, write $${"
				}
				done.Warnings, warned[e.name] = append(done.Warnings, problem.In(e.Start, e.End)), true
			}
		}
	})
	return done
}

// lostQuotes is a hint, which shows only with the cluster's own error.
func lostQuotes(at schema.Path) schema.Problem {
	hint := schema.Errorf(schema.CodeWrongType, at, "Flux drops the quotes around a variable, so for a string put them inside its value")
	hint.Severity = schema.Info
	return hint
}

// fillIn works on a value printed anew as YAML, as Flux does. So the author's quotes are gone.
func (vs variables) fillIn(value any) (filled []byte, hasUnknown bool, err error) {
	printed, err := yaml.Marshal(value)
	if err != nil {
		return nil, false, err
	}
	text := string(printed)
	if _, err := envsubst.Parse(text); err != nil {
		return nil, false, err
	}
	// No operator may work on an unknown value, so its whole expression is escaped.
	var escaped strings.Builder
	end := 0
	for _, e := range expressionsIn(text) {
		if vs.isUnknown(e.name) {
			escaped.WriteString(text[end:e.Start] + "$${" + e.name + "}")
			end, hasUnknown = e.End, true
		}
	}
	panicked := bug.Expect(func() {
		text, err = envsubst.Eval(escaped.String()+text[end:], func(name string) (string, bool) {
			if vs.isUnknown(name) {
				hasUnknown = true
				return "${" + name + "}", true
			}
			return vs.Values[name].Text, true
		})
	})
	if err := errors.Join(err, panicked); err != nil {
		return nil, false, err
	}
	filled, err = yaml.YAMLToJSON([]byte(text))
	return filled, hasUnknown, err
}

// whyRefused finds the string on which the substitution of an object fails.
func (vs variables) whyRefused(object any) schema.Problem {
	refusal, found := schema.Errorf(schema.CodeBuildFailed, nil, "Flux cannot fill in the variables of this object"), false
	schema.Walk(object, func(at schema.Path, value any) {
		text, _ := value.(string)
		expressions := expressionsIn(text)
		for _, e := range expressions {
			if _, err := envsubst.Parse(text[e.Start:e.End]); err != nil && !found {
				refusal, found = schema.Errorf(schema.CodeBuildFailed, at, "Flux cannot read this as a variable; to keep the text, write $${, or give the object the annotation %s: disabled", optOut).In(e.Start, e.End), true
			}
		}
		if expressions == nil || found {
			return
		}
		if _, _, err := vs.fillIn(schema.Object{"key": text}); err != nil {
			refusal, found = schema.Errorf(schema.CodeBuildFailed, at, "Flux puts the value into %s without quotes, and the object is then not valid YAML; put quotes inside the value", schema.Subject(at)), true
		}
	})
	return refusal
}
