// Package engine runs Helm's own loader and template engine on files in memory.
//
// Invariants:
//   - The same request gives the same reply: there is no clock, no chance and no cluster.
//   - A template that fails costs only its own output, unless it never ends, has defines and does not parse, or is the 30th to fail.
package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
)

// Job renders a chart. Templates can exhaust the memory and the stack.
var Job = worker.Define("helm", run)

// A Request is one rendering.
type Request struct {
	Chart *Chart
	// Values are laid over the chart's own, the strongest last.
	Values                       []Values
	Name, Namespace, KubeVersion string
	APIVersions                  []string
	// WithoutDefaults leaves out the values.yaml of the chart itself.
	WithoutDefaults, SkipsSchema, WithCRDs bool
	// Lenient means that more values may come, so that required refuses nothing.
	Lenient bool
	// Traced asks for the frames. After a failure the reply has them anyway.
	Traced bool
}

// A Reply is what a rendering gave.
type Reply struct {
	// Refusal, if set, is why nothing was rendered.
	Refusal *Refusal
	Sources []Source
	// Outputs are in the order of their names. Silent are the sources that ran and printed nothing.
	Outputs  []Output
	Silent   []int
	Failures []Failure
	// Mismatches are what values.schema.json says, with paths in the values. Unchecked are the charts whose schemas cannot be used.
	Mismatches []Mismatch
	Unchecked  []Refusal
	// Values are all of them as JSON, if Traced.
	Values []byte
	Traced bool
}

// A Refusal is about the file or the chart at Path, or else about the values with an index.
type Refusal struct {
	Path    string
	Values  int
	Message string
	// Field is the key of Chart.yaml that is wrong, if that is known.
	Field string
}

// A Source is a template, or a file in crds.
type Source struct {
	// Chart is the folder or the archive that it is in, and Name its path from there.
	Chart, Name string
	InArchive   bool
	// Text is set if the reply is traced.
	Text string
}

// An Output is what a source printed.
type Output struct {
	Source int
	// Name has the aliases of the charts above.
	Name, Text string
	// Frame is nil if the reply is not traced, or the text is as it is written.
	Frame *gotemplate.Frame
	Doubts
}

// Doubts say why a cluster may give a template another course.
type Doubts struct {
	// Lacked means that a required value was empty, and LookedUp that it asked the cluster for an object.
	Lacked, LookedUp bool
}

// maxFailures is how many templates may fail before the rest is given up.
const maxFailures = 30

var silenceLog = sync.OnceFunc(func() { log.SetOutput(io.Discard) }) // Helm logs values

func run(request Request) Reply {
	silenceLog()
	var failures []Failure
	for {
		a := &attempt{Request: request, failures: failures}
		reply, err := a.render()
		if err != nil && !request.Traced {
			request.Traced = true
			continue
		}
		if err != nil {
			more, isFinal := a.explain(err)
			if failures = append(failures, more...); !isFinal && len(failures) < maxFailures {
				continue
			} else if !isFinal {
				failures = append(failures, Failure{Source: gotemplate.None, Cause: fmt.Sprintf("%d templates fail, so the others were given up", len(failures))})
			}
		}
		reply.Failures = failures
		return reply
	}
}

// An attempt is one run of the engine. Helm changes the chart and the values, so each loads them afresh.
type attempt struct {
	Request
	// failures are those of the attempts before.
	failures []Failure

	sources   []Source
	templates []*gotemplate.Template
	indexOf   map[*common.File]int
	// pathOf has the folder or the archive of each chart, by the first byte of its schema.
	pathOf   map[*byte]string
	recorder *gotemplate.Recorder
	state    runState
}

// render returns an error only if a template failed.
func (a *attempt) render() (reply Reply, err error) {
	a.indexOf, a.pathOf = map[*common.File]int{}, map[*byte]string{}
	top, values, refusal := a.prepare()
	if refusal != nil {
		return Reply{Refusal: refusal}, nil
	}
	reply = Reply{Sources: a.sources, Traced: a.Traced}
	merged := map[string]any(values["Values"].(common.Values)) // AsMap would copy an empty one, and the recorder goes by addresses
	if !a.SkipsSchema {
		a.checkSchemas(&reply, top, merged, nil)
	}
	if a.Traced {
		a.recorder.Know(schema.Path{"Values"}, merged)
		a.recorder.Know(schema.Path{"Release"}, values["Release"])
		reply.Values, _ = json.Marshal(merged) // they came from JSON
	}
	funcs := a.recorder.Funcs()
	maps.Copy(funcs, a.funcs())
	printed, err := helmengine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), top, values)
	if err == nil {
		a.collect(&reply, top, printed)
		slices.SortFunc(reply.Outputs, func(a, b Output) int { return strings.Compare(a.Name, b.Name) })
	}
	return reply, err
}

// prepare loads the chart with its templates rewritten, and works out what they get as dot.
func (a *attempt) prepare() (*chart.Chart, common.Values, *Refusal) {
	top, refusal := a.load(a.Chart)
	if refusal != nil {
		return nil, nil, refusal
	}
	a.recorder = gotemplate.NewRecorder(a.templates)
	a.rewrite(top)
	given, refusal := merge(a.Values)
	if refusal != nil {
		return nil, nil, refusal
	}
	if a.WithoutDefaults {
		top.Values = nil
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.APIVersions = a.APIVersions
	if version, err := common.ParseKubeVersion(a.KubeVersion); err == nil {
		capabilities.KubeVersion = *version
	}
	err := chartutil.ProcessDependencies(top, given)
	var values common.Values
	if err == nil {
		options := common.ReleaseOptions{Name: a.Name, Namespace: a.Namespace, Revision: 1, IsInstall: true}
		values, err = commonutil.ToRenderValuesWithSchemaValidation(top, given, options, capabilities, true)
	}
	if err != nil {
		return nil, nil, &Refusal{Path: a.Chart.Path, Message: "the values of a sub-chart must be a mapping"} // Helm's own words show the value
	}
	return top, values, nil
}

// rewrite adds the recorder's calls to the templates. One that has failed keeps its name and its defines, and is not run.
func (a *attempt) rewrite(c *chart.Chart) {
	for _, file := range c.Templates {
		source := a.indexOf[file]
		text := a.templates[source].Counted()
		if a.Traced {
			text = a.recorder.Rewrite(source)
		}
		file.Data = []byte(text)
		if i := slices.IndexFunc(a.failures, func(f Failure) bool { return f.Source == source }); i >= 0 {
			if a.failures[i].Syntax == nil {
				c.Templates = append(c.Templates, &common.File{Name: path.Join(path.Dir(file.Name), "_"+path.Base(file.Name)+".failed"), Data: file.Data})
			}
			file.Data = nil
		}
	}
	for _, child := range c.Dependencies() {
		a.rewrite(child)
	}
}

// collect adds the outputs of a chart and of those below it.
func (a *attempt) collect(reply *Reply, c *chart.Chart, printed map[string]string) {
	trace := gotemplate.Trace{Templates: a.templates}
	for _, file := range c.Templates {
		o := Output{Source: a.indexOf[file], Name: path.Join(c.ChartFullPath(), file.Name)}
		text, ran := printed[o.Name]
		switch o.Text = text; {
		case !ran || file.Data == nil || strings.HasSuffix(o.Name, "NOTES.txt"):
			continue
		case strings.TrimSpace(text) == "":
			reply.Silent = append(reply.Silent, o.Source)
			continue
		}
		// Aliases run a source several times.
		if i := slices.IndexFunc(a.recorder.Files, func(f *gotemplate.Frame) bool { return f.Source == o.Source && trace.Output(f) == text }); i >= 0 {
			o.Frame, o.Doubts = a.recorder.Files[i], a.state.doubts[i]
		}
		reply.Outputs = append(reply.Outputs, o)
	}
	for _, file := range c.Files {
		if source, isCRD := a.indexOf[file]; isCRD {
			reply.Outputs = append(reply.Outputs, Output{Source: source, Name: path.Join(c.ChartFullPath(), file.Name), Text: string(file.Data)})
		}
	}
	for _, child := range c.Dependencies() {
		a.collect(reply, child, printed)
	}
}
