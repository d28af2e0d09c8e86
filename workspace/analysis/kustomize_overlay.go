package analysis

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// An overlayResult is what the build of one overlay showed, and what it was made from.
type overlayResult struct {
	Findings []builtFinding
	// Built are the files whose objects were judged.
	Built  []string
	Inputs map[string]stamp
	Reads  []schema.Reads
}

// A builtFinding has a place in a source file.
type builtFinding struct {
	Finding
	Path string
	// Base is where the object's own file has the field, and Unreadable the file that kustomize could not read.
	Base       Location
	Unreadable string
	// InOverlay means that it is no fault of the file by itself.
	InOverlay bool
}

func (r *overlayResult) holds(files *buildFiles) bool {
	for path, then := range r.Inputs {
		if files.stamp(path) != then {
			return false
		}
	}
	return !slices.ContainsFunc(r.Reads, func(reads schema.Reads) bool { return !reads.Hold(files.Registry()) })
}

// A buildRun builds overlays of one snapshot.
type buildRun struct {
	files   *buildFiles
	session *kustomize.Session
	// verdicts has one for each different object: most come out of many overlays unchanged.
	verdicts sync.Map // verdictKey → func() verdict
}

type verdictKey struct {
	source string
	object [sha256.Size]byte
}

func newBuildRun(s *workspace.Snapshot) *buildRun {
	files := newBuildFiles(s)
	return &buildRun{files: files, session: kustomize.NewSession(files, s.Settings().LoadRestrictor != "none")}
}

func (run *buildRun) build(ctx context.Context, overlay string) *overlayResult {
	built := run.session.Build(ctx, overlay)
	result := &overlayResult{Built: built.Built, Inputs: map[string]stamp{}}
	for _, path := range built.Inputs {
		result.Inputs[path] = run.files.stamp(path)
	}
	places := &placer{files: run.files, parsed: map[string]*parsedFile{}}
	for _, fault := range built.Faults {
		if content, _ := run.files.text(fault.Unreadable); isTemplate(content) {
			fault.Code, fault.Severity = schema.CodeNotBuilt, schema.Info
			fault.Message = fmt.Sprintf("not built: %s is a template", filepath.Base(fault.Unreadable))
		}
		found := places.place(kustomize.Place{File: fault.File, Path: fault.Path}, schema.Lookup{}, fault.Problem)
		result.Findings = append(result.Findings, builtFinding{Finding: found, Path: fault.File, Unreadable: fault.Unreadable, InOverlay: fault.InOverlay})
	}
	for _, object := range built.Objects {
		if ctx.Err() != nil {
			return nil
		}
		v := run.judge(object)
		if len(v.Reads.Kinds) > 0 {
			result.Reads = append(result.Reads, v.Reads)
		}
		for _, p := range v.problems {
			// What could not be checked is said of the object's own file.
			if p.Severity == schema.Info || len(result.Findings) >= MaxFindings {
				continue
			}
			cause, base := object.Blame(p.Path)
			found := builtFinding{Finding: places.place(cause, v.lookup, p), Path: cause.File, InOverlay: true}
			found.Base = Location{base.File, places.place(base, v.lookup, p).Range}
			if found.Field = p.Path.String(); base.File != cause.File {
				found.Related = append(found.Related, Related{found.Base, "it changes this object"})
			}
			result.Findings = append(result.Findings, found)
		}
	}
	return result
}

func (run *buildRun) judge(object *kustomize.Object) verdict {
	if object.Refusal != nil {
		if content, _ := run.files.text(object.Source()); object.Refusal.Code != schema.CodeDuplicateKey && isTemplate(content) {
			return verdict{}
		}
		return verdict{problems: []schema.Problem{*object.Refusal}}
	}
	once, _ := run.verdicts.LoadOrStore(verdictKey{object.Source(), sha256.Sum256(object.JSON)}, sync.OnceValue(func() verdict {
		var value any
		_ = kubejson.Unmarshal(object.JSON, &value) // it was just encoded
		v := judge(run.files.Snapshot, object.Source(), fileContext{}, value)
		if len(v.problems) > 0 {
			if content, _ := run.files.text(object.Source()); role.IsYtt(content) || run.files.IsChartTemplate(object.Source()) {
				v.problems = nil
			}
		}
		return v
	}))
	return once.(func() verdict)()
}

// A placer turns places into ranges, and parses each file once. It belongs to one goroutine.
type placer struct {
	files  *buildFiles
	parsed map[string]*parsedFile
}

type parsedFile struct {
	mapper    *text.Mapper
	chunks    []syntax.Chunk
	documents []*syntax.Document
}

func (pl *placer) place(at kustomize.Place, lookup schema.Lookup, p schema.Problem) Finding {
	file := pl.parsed[at.File]
	if file == nil {
		content, _ := pl.files.text(at.File) // a file that has vanished has no places
		file = &parsedFile{mapper: text.NewMapper(content), chunks: syntax.Split(content)}
		file.documents = make([]*syntax.Document, len(file.chunks))
		pl.parsed[at.File] = file
	}
	found := Finding{Severity: p.Severity, Code: p.Code, Message: p.Message}
	if i, item := file.find(at.Object); i >= 0 {
		placed := findingOfProblem(file.documents[i], item, schema.Lookup{}, movedTo(at, item, p))
		found = placed.place(at.File, file.mapper, file.chunks[i].Start, 0)
	}
	if link, ok := templateLink(lookup, p); ok {
		found.Related = append(found.Related, link)
	}
	found.Object = -1
	return found
}

// find returns the document and the item with an identity, or the first one for the zero identity.
func (f *parsedFile) find(object kustomize.Identity) (document int, item role.Item) {
	for i, chunk := range f.chunks {
		if !strings.Contains(chunk.Text, object.Name) {
			continue
		}
		if f.documents[i] == nil {
			f.documents[i] = syntax.Parse(chunk.Source)
		}
		for _, item := range role.Items(f.documents[i].Value) {
			if item.Value != nil && (object == kustomize.Identity{} || object == kustomize.IdentityOf(item.Value)) {
				return i, item
			}
		}
	}
	return -1, item
}

// movedTo returns a problem of a built object as a problem of the item that a place is in.
func movedTo(at kustomize.Place, item role.Item, p schema.Problem) schema.Problem {
	if at.Inner == nil {
		if at.Path.Key() != p.Path.Key() { // the value is written there, and the key elsewhere
			p.OnKey, p.Expected = false, ""
		}
		p.Path, p.Related = at.Path, nil
		return p
	}
	inline := schema.Get[string](item.Value, at.Path...)
	p.Path, p.Related, p.Expected = at.Inner, nil, ""
	var within *schema.Range
	patch := &parsedFile{chunks: syntax.Split(inline)}
	patch.documents = make([]*syntax.Document, len(patch.chunks))
	if i, _ := patch.find(at.InnerObject); i >= 0 {
		span, _ := patch.documents[i].Blame(p)
		span = span.Shift(patch.chunks[i].Start)
		within = &schema.Range{Start: span.Start, End: span.End}
	}
	p.Path, p.OnKey, p.Within = at.Path, false, within
	return p
}
