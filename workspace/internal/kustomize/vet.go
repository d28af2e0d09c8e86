package kustomize

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/crd-ls/crd-ls/schema"
)

// follow vets one reference of a step. A step that cannot be taken offline loses its item.
func (s *Session) follow(st *step, r Reference) {
	f := st.folder
	switch {
	case r.use == asInlinePatch:
		st.addPatch(Place{File: f.file, Path: r.Path, Inner: schema.Path{}}, []byte(r.Target))
		return
	case r.use == asInlinePlugin:
		s.followPlugins(st, r, f.file, []byte(r.Target))
		return
	case isRemote(r.Target):
		st.leaveOut(r.Path, r.use == asResource, "%s is remote", schema.Shorten(r.Target, 80))
		return
	}
	named := r.In(f.dir)
	path, isDir, err := s.files.Resolve(named)
	f.inputs, f.links[named] = append(f.inputs, named), link{path, isDir}
	switch {
	case err != nil && (strings.Contains(r.Target, "${") || strings.Contains(r.Target, "{{")):
		st.leaveOut(r.Path, false, "%s is not filled in yet", schema.Quote(r.Target))
	case err != nil:
		f.fail(schema.CodeMissingFile, r.Path, "%s does not exist", schema.Quote(r.Target))
	case isDir:
		s.followFolder(st, r, path)
	case r.use == asComponent:
		f.fail(schema.CodeMissingFile, r.Path, "%s is a file; a component is named by its folder", schema.Quote(r.Target))
	case s.restricted && !isWithin(f.dir, path):
		f.fail(schema.CodeOutsideRoot, r.Path, "kustomize refuses a file outside this kustomization's folder; move it here, "+
			"list a folder with a kustomization that holds it, or, if you build with the load restrictor off, set kustomizeLoadRestrictor: none")
	default:
		f.inputs = append(f.inputs, path)
		s.followFile(st, r, path)
	}
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (s *Session) followFolder(st *step, r Reference, dir string) {
	f := st.folder
	switch {
	case r.use == asPatch || r.use == asData:
		f.fail(schema.CodeMissingFile, r.Path, "%s is a folder, but a file is needed here", schema.Quote(r.Target))
	case len(s.kustomizationsIn(dir, &f.inputs)) == 0:
		f.fail(schema.CodeMissingFile, r.Path, "the folder %s has no kustomization.yaml; add one, or list its files", schema.Quote(r.Target))
	case r.use == asPlugin:
		// Its build could put together any address, after the last chance to vet it.
		st.leaveOut(r.Path, st.at[0] != "transformers", "its plugin configs come from another build")
	default:
		st.child = dir
	}
}

func (s *Session) followFile(st *step, r Reference, path string) {
	f := st.folder
	if r.use == asResource {
		source := s.source(path)
		if source.err != nil {
			f.failToRead(r.Path, path, source.err)
		}
		st.resources, st.origins = path, source.origins
		return
	}
	text, err := s.files.Read(path)
	switch {
	case err != nil:
		f.failToRead(r.Path, path, err)
	case r.use == asPlugin:
		s.followPlugins(st, r, path, text)
	default:
		f.texts[path] = text
		if r.use == asPatch {
			st.addPatch(Place{File: path}, text)
		} else if st.origins == nil { // no generator's input
			st.noteSchemas(text)
		}
	}
}

func (st *step) addPatch(place Place, text []byte) {
	if err := vetAliases(text); err != nil {
		st.folder.failToRead(st.at, place.File, err)
		return
	}
	st.noteSchemas(text)
	st.patches = append(st.patches, patchText{place, text})
}

// followPlugins vets plugin configs, and gives them to kustomize inline, as they were vetted.
func (s *Session) followPlugins(st *step, r Reference, file string, text []byte) {
	configs, err := readResources(text)
	if err != nil {
		st.folder.failToRead(r.Path, file, err)
		return
	}
	st.noteSchemas(text)
	documents := make([]string, len(configs))
	var inner []Reference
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
			st.folder.failToRead(r.Path, file, err)
			return
		}
		documents[i], inner = string(encoded), append(inner, referencesIn(value, pluginSites)...)
	}
	st.item = strings.Join(documents, "\n---\n")
	for _, reference := range inner {
		reference.Path = r.Path
		s.follow(st, reference)
	}
}

func (st *step) leaveOut(at schema.Path, adds bool, format string, args ...any) {
	st.item = nil
	st.folder.gaps = append(st.folder.gaps, gap{at, fmt.Sprintf(format, args...), adds})
}
