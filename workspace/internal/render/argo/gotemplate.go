package argo

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

const strictOption = "missingkey=error"

type goRequest struct {
	Manifest schema.Object
	Values   []schema.Object
	// Known says of each of Values whether it has all parameters, and Strict that a missing one is an error.
	Known  []bool
	Strict bool
}

type goReply struct {
	Manifest schema.Object
	// Failure is about the string at FailedAt.
	Failure  string
	FailedAt []any
}

var goTemplates = query.DefinePart[uint64, []byte]("argo.goTemplates")

func (g generator) fillGoTemplate(manifest schema.Object, all []parameters) (filled []filling) {
	request := goRequest{Manifest: manifest, Strict: g.strict}
	for _, p := range all {
		request.Values, request.Known = append(request.Values, p.values), append(request.Known, !p.mayNotExist)
	}
	encoded, _ := json.Marshal(request) // it came from JSON
	var replies []goReply
	_ = kubejson.Unmarshal(goTemplates.Get(g.c, query.Stamp(string(encoded)), func(c *query.Ctx) []byte {
		const timeLimit = 10 * time.Second
		reply, err := goTemplateJob.Run(c.Context(), encoded, timeLimit)
		if err != nil {
			c.Volatile()
		}
		return reply
	}), &replies) // after an error there are none
	for _, reply := range replies {
		one := filling{Manifest: reply.Manifest}
		for i, step := range reply.FailedAt {
			if index, isIndex := step.(int64); isIndex {
				reply.FailedAt[i] = int(index)
			}
		}
		if reply.Failure != "" {
			one.Refusal = new(schema.Errorf(schema.CodeBuildFailed, reply.FailedAt, "Argo CD cannot fill in this template: %s", schema.Shorten(reply.Failure, 200)))
		}
		filled = append(filled, one)
	}
	return filled
}

var errNotRun = errors.New("this function is not run here")

// functions are those of Argo CD's templates. Sprig's unrepeatable ones, and Argo CD's own except normalize,
// parse but fail when called, so that their string stays a placeholder.
var functions = sync.OnceValue(func() template.FuncMap {
	all := template.FuncMap{}
	for _, name := range slices.AppendSeq([]string{"slugify", "toYaml", "fromYaml", "fromYamlArray"}, maps.Keys(sprig.TxtFuncMap())) {
		all[name] = func(...any) (string, error) { return "", errNotRun }
	}
	maps.Copy(all, sprig.HermeticTxtFuncMap())
	all["normalize"] = normalized
	for _, name := range []string{"env", "expandenv", "getHostByName"} { // Argo CD has none of these
		delete(all, name)
	}
	return all
})

// goTemplateJob runs in a worker, since a template can loop for ever.
var goTemplateJob = worker.Define("argo.goTemplate", func(encoded []byte) []byte {
	var request goRequest
	_ = json.Unmarshal(encoded, &request) // the caller has encoded it
	replies := make([]goReply, len(request.Values))
	for i, values := range request.Values {
		replies[i].Manifest = eachString(request.Manifest, func(at schema.Path, text string) string {
			// A generator's own values are left out if they are templates themselves.
			filled, err := execute(text, values, request.Known[i] && !strings.Contains(text, "values"), request.Strict)
			if err != nil {
				replies[i].Failure, replies[i].FailedAt = positionInTemplate.ReplaceAllString(err.Error(), ""), at.Child()
			}
			return filled
		})
	}
	encoded, _ = json.Marshal(replies) // it came from JSON
	return encoded
})

// execute returns a text as it is if it cannot be filled in, and an error only if Argo CD would surely have one.
func execute(text string, values schema.Object, allKnown, strict bool) (string, error) {
	t, err := template.New("").Funcs(functions()).Parse(text)
	if err != nil {
		return text, err
	}
	if strict || !allKnown {
		t.Option(strictOption)
	}
	var out bytes.Buffer
	switch err := t.Execute(&out, values); {
	case err == nil && !strings.Contains(out.String(), "<no value>"):
		return out.String(), nil
	case err != nil && allKnown && isMissingKey(err):
		return text, err
	}
	return text, nil
}
