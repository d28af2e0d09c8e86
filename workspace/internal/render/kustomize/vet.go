package kustomize

import (
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// follow vets one reference of a step. A step that cannot be taken offline loses its item.
func follow(c *query.Ctx, st *step, r reference) {
	f := st.folder
	switch {
	case r.use == asInlinePatch:
		st.addPatch(document.Place{File: f.file, Path: r.Path, Inner: schema.Path{}}, []byte(r.Target))
		return
	case r.use == asInlinePlugin:
		followPlugins(c, st, r, f.file, []byte(r.Target))
		return
	case isRemote(r.Target):
		followRemote(c, st, r)
		return
	}
	named := r.in(f.dir)
	info := files.Stat.Get(c, named)
	if f.links[named] = info; info.Exists() {
		st.named = append(st.named, namedPath{r, info.Resolved, info.IsDir})
	}
	switch {
	case !info.Exists() && (strings.Contains(r.Target, "${") || strings.Contains(r.Target, "{{")):
		st.leaveOut(r.Path, false, "%s is not filled in yet", schema.Quote(r.Target))
	case !info.Exists() && r.mayBeLiteral(st.item):
		c.Volatile() // which keeps the path out of the cache
		f.fail(schema.CodeMissingFile, r.Path, "the file that is named here does not exist; a KEY=VALUE belongs under literals")
	case !info.Exists():
		f.fail(schema.CodeMissingFile, r.Path, "%s does not exist", schema.Quote(r.Target))
	case info.IsDir:
		followFolder(c, st, r, info.Resolved)
	case r.use == asComponent:
		f.fail(schema.CodeMissingFile, r.Path, "%s is a file; a component is named by its folder", schema.Quote(r.Target))
	case !files.Within(f.dir, info.Resolved) && f.restricted:
		f.fail(schema.CodeOutsideRoot, r.Path, "kustomize refuses a file outside this kustomization's folder; move it here, "+
			"list a folder with a kustomization that holds it, or, if you build with the load restrictor off, set kustomizeLoadRestrictor: none")
	default:
		followFile(c, st, r, info.Resolved)
	}
}

func followFolder(c *query.Ctx, st *step, r reference, dir string) {
	f := st.folder
	switch {
	case r.use == asPatch || r.use == asData:
		f.fail(schema.CodeMissingFile, r.Path, "%s is a folder, but a file is needed here", schema.Quote(r.Target))
	case len(kustomizationsIn(c, dir)) == 0:
		f.fail(schema.CodeMissingFile, r.Path, "the folder %s has no kustomization.yaml; add one, or list its files", schema.Quote(r.Target))
	case r.use == asPlugin:
		// Its build could put together any address, after the last chance to vet it.
		st.leaveOut(r.Path, st.at[0] != "transformers", "its plugin configs come from another build")
	default:
		st.child = dir
	}
}

func followFile(c *query.Ctx, st *step, r reference, path string) {
	f := st.folder
	if r.use == asResource {
		st.resources, st.source = path, sources.Get(c, sourceKey{Path: path})
		st.origins = st.source.origins
		if st.source.err != nil {
			f.failToRead(r.Path, path, st.source.text, st.source.err)
		}
		return
	}
	read := readYAML
	if st.origins != nil { // a generator takes bytes
		read = files.Bytes
	}
	text, err := read(c, path)
	switch {
	case err != nil:
		f.failToRead(r.Path, path, nil, err)
	case r.use == asPlugin:
		followPlugins(c, st, r, path, text)
	case r.use == asPatch:
		f.texts[path] = text
		st.addPatch(document.Place{File: path}, text)
	default:
		f.texts[path], st.data = text, append(st.data, text)
		if st.origins == nil { // no generator's input
			st.noteSchemas(text)
		}
		if st.at[0] == "replacements" {
			f.texts[path] = st.markEndlessIn(text)
		}
	}
}

func (st *step) addPatch(place document.Place, text []byte) {
	if err := vetAliases(text); err != nil {
		st.folder.failToRead(st.at, place.File, nil, err)
		return
	}
	st.noteSchemas(text)
	st.patches = append(st.patches, patchText{place, text})
}

// followPlugins vets plugin configs, and gives them to kustomize inline, as they were vetted.
func followPlugins(c *query.Ctx, st *step, r reference, file string, text []byte) {
	configs, err := readResources(text)
	if err != nil {
		st.folder.failToRead(r.Path, file, text, err)
		return
	}
	st.noteSchemas(text)
	documents := make([]string, len(configs))
	var inner []reference
	for i, config := range configs {
		if config.GetApiVersion() != konfig.BuiltinPluginApiVersion || strings.HasPrefix(config.GetKind(), "Helm") {
			st.leaveOut(r.Path, st.at[0] != "transformers" && len(configs) == 1, "it runs the plugin %s", config.GetKind())
			return
		}
		var value any
		encoded, err := config.MarshalJSON()
		if err == nil {
			err = json.Unmarshal(encoded, &value)
		}
		if err != nil {
			st.folder.failToRead(r.Path, file, text, err)
			return
		}
		if st.markEndless(value) {
			encoded, _ = json.Marshal(value) // it came from JSON
		}
		documents[i], inner = string(encoded), append(inner, referencesIn(value, pluginSites)...)
		st.plugins = append(st.plugins, value)
	}
	st.item = strings.Join(documents, "\n---\n")
	for _, named := range inner {
		named.Path = r.Path
		follow(c, st, named)
	}
}

func (st *step) leaveOut(at schema.Path, adds bool, format string, args ...any) {
	st.item = nil
	st.folder.gaps = append(st.folder.gaps, gap{at: at, reason: fmt.Sprintf(format, args...), adds: adds})
}

// vet turns the lists of a kustomization into steps that name only local files that exist.
func vet(c *query.Ctx, f *folder) {
	references := referencesIn(f.spec, kustomizationSites)
	steps := map[string]*step{}
	for _, field := range stepFields {
		for i, item := range schema.Get[[]any](f.spec, field) {
			st := &step{folder: f, at: schema.Path{field, i}, item: item}
			f.steps, steps[st.at.String()] = append(f.steps, st), st
			if strings.HasSuffix(field, "Generator") {
				st.markGenerated()
			}
			if field == chartsField {
				followChart(c, st)
			} else {
				st.markEndless(item)
			}
		}
		delete(f.spec, field)
	}
	for _, r := range references {
		st := steps[r.Path[:2].String()]
		if st == nil { // a field that kustomize is not given
			st = &step{folder: f, at: r.Path[:2]}
		}
		follow(c, st, r)
	}
	if field := "helmChartInflationGenerator"; f.spec[field] != nil {
		f.gaps = append(f.gaps, gap{at: schema.Path{field}, reason: "it renders a Helm chart in a way that kustomize has replaced by helmCharts", adds: true})
		delete(f.spec, field)
	}
	if at := (schema.Path{"openapi", "path"}); schema.Get[string](f.spec, at...) != "" {
		f.gaps = append(f.gaps, gap{at: at, reason: "it merges patches by an OpenAPI schema of its own"})
	}
	// Kustomize keeps the schema in a global, follows the references in crds with no end, and is slow to
	// write build metadata. None of the last two decides whether an object is valid.
	for _, field := range []string{"openapi", "crds", "buildMetadata"} {
		delete(f.spec, field)
	}
}

// markGenerated makes a generator's entry the origin of its object.
func (st *step) markGenerated() {
	generator, _ := st.item.(schema.Object)
	id := st.folder.file + "#" + st.at.String()
	for _, key := range []string{"options", "annotations"} {
		if generator[key] == nil {
			generator[key] = schema.Object{}
		}
		generator = generator[key].(schema.Object)
	}
	generator[originKey] = id
	st.origins = map[string]*origin{id: {Place: document.Place{File: st.folder.file, Path: st.at}, generator: st}}
}
