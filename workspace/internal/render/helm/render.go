package helm

import (
	"cmp"
	"encoding/gob"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// timeLimit is far beyond the second that the largest charts take. Tests shorten it.
var timeLimit = 30 * time.Second

// A rendering is one run of a release.
type rendering struct {
	Release
	tree *tree
	// lacking has, by chart, the files that .Files should have and does not.
	lacking map[string][]string
	request engine.Request
	digest  uint64
	*result
	// layerValues are what each layer says by itself.
	layerValues func() []schema.Object
	secrets     func() *secret.Texts
	objects     []*render.Object
}

// A result is a reply, and what is worked out from one that is traced.
type result struct {
	engine.Reply
	// err is why there is no reply.
	err    error
	trace  func() gotemplate.Trace
	values func() schema.Object
}

type resultKey struct {
	Digest uint64
	Traced bool
}

var results = query.DefinePart[resultKey, *result]("helm.results")

// Render builds what a release would apply.
func (r Release) Render(c *query.Ctx) *render.Output {
	if err := chartutil.ValidateReleaseName(r.Name); r.Name != "" && err != nil && !unknown.HasPlaceholder(r.Name) && !r.Unfilled {
		r.faults = slices.Clip(r.faults)
		r.Fail(r.NameAt, schema.CodeInvalidValue, "Helm refuses %s as the name of a release; it takes up to 53 lower-case letters, digits, dots and dashes", schema.Quote(r.Name))
	}
	if r.faults != nil {
		return &render.Output{Faults: r.faults, Partial: true, Pins: r.pins}
	}
	return r.run(c).output(c)
}

func (r Release) run(c *query.Ctx) *rendering {
	run := &rendering{Release: r, tree: treeOf(c, r.Chart), lacking: map[string][]string{}}
	run.layerValues = sync.OnceValue(func() (all []schema.Object) {
		for _, l := range r.layers {
			all = append(all, l.value())
		}
		return all
	})
	run.secrets = sync.OnceValue(run.findSecrets)
	loaded, refusal := run.tree.read(c)
	if refusal != nil {
		run.result = &result{err: errors.New(refusal.Message)}
		return run
	}
	request := engine.Request{
		Chart: loaded, Name: cmp.Or(r.Name, inventedName), Namespace: cmp.Or(r.Namespace, inventedNamespace),
		KubeVersion:     cmp.Or(r.KubeVersion, clusterRelease.Get(c, query.Whole)+".0"),
		WithoutDefaults: r.WithoutDefaults, SkipsSchema: r.SkipsSchema, WithCRDs: r.WithCRDs,
	}
	for _, l := range r.layers {
		request.Values = append(request.Values, l.Values)
	}
	mentions := func(word string) bool {
		return mayMention(loaded, word) || slices.ContainsFunc(r.layers, func(l layer) bool { return strings.Contains(l.Text, word) })
	}
	if needsAll := mentions(".Files"); needsAll || r.WithCRDs {
		addExtras(c, loaded, !needsAll, run.lacking)
	}
	if mentions("APIVersions") { // else the rendering need not follow the registry
		request.APIVersions = slices.Concat(apiVersions.Get(c, query.Whole), r.APIVersions)
	}
	run.Open = r.Open || len(run.lacking) > 0 || run.tree.isIncomplete()
	request.Lenient = run.Open
	hash := xxhash.New()
	_ = gob.NewEncoder(hash).Encode(request) // it is plain data, without maps
	run.request, run.digest = request, hash.Sum64()
	run.result = run.resultOf(c, false)
	return run
}

// traced returns the result with its frames. They are large, and so are asked for only when there is something to place.
func (run *rendering) traced(c *query.Ctx) *result {
	if run.Traced {
		return run.result
	}
	return run.resultOf(c, true)
}

func (run *rendering) resultOf(c *query.Ctx, traced bool) *result {
	return results.Get(c, resultKey{run.digest, traced}, func(c *query.Ctx) *result {
		request, r := run.request, new(result)
		request.Traced = traced
		if r.Reply, r.err = engine.Job.Run(c.Context(), request, timeLimit); r.err != nil && !errors.Is(r.err, worker.ErrTooLarge) {
			c.Volatile() // a second try may be quicker
		}
		r.trace = sync.OnceValue(func() (trace gotemplate.Trace) {
			for _, source := range r.Sources {
				trace.Templates = append(trace.Templates, gotemplate.Scan(source.Text, gotemplate.Delims{}))
			}
			return trace
		})
		r.values = sync.OnceValue(func() (values schema.Object) {
			_ = kubejson.Unmarshal(r.Values, &values) // without a trace there are none
			return values
		})
		return r
	})
}

var clusterRelease = query.DefineProbe("helm.clusterRelease", func(c *query.Ctx, _ query.All) string { return given.Cluster.Get(c).Release }, query.StampOf)

// apiVersions gives what a cluster tells Helm that it serves: each GROUP/VERSION, alone and with each of its kinds.
var apiVersions = query.Define("helm.apiVersions", func(c *query.Ctx, _ query.All) (all []string) {
	for _, gvk := range registry.KindsBeforeRendering(c) {
		all = append(all, gvk.GroupVersion().String(), gvk.GroupVersion().String()+"/"+gvk.Kind)
	}
	slices.Sort(all)
	return slices.Compact(all)
}).Stamped(query.StampOf)
