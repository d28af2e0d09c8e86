package diagnose

import (
	"errors"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A fileKey is a file, and what deployments make of it if that is more than its class says.
type fileKey struct {
	Path                 string
	Role                 classify.Role
	Tool                 string
	Undeployed, Deployed bool
}

func (d Diagnoser) keyOf(c *query.Ctx, path string) fileKey {
	use := d.deployed.Use(path)
	if use.Role == classify.Plain {
		return fileKey{Path: path, Undeployed: d.deployed.LeavesOut(c, path), Deployed: d.deployed.Applies(path)}
	}
	// What a build file takes for a patch or an input stays one.
	if role := classify.Of.Get(c, path).Role; use.Role <= role || role == classify.Patch || role == classify.Input || use.Role == classify.BuildFile {
		return fileKey{Path: path}
	}
	return fileKey{Path: path, Role: use.Role, Tool: use.Tool}
}

func (key fileKey) class(c *query.Ctx) classify.Class {
	class := classify.Of.Get(c, key.Path)
	if class.Undeployed, class.Deployed = key.Undeployed, key.Deployed; key.Role != classify.Plain {
		class.Role, class.Tool = key.Role, key.Tool
	}
	return class
}

// fileReports gives what the cluster would say of a file as it is written.
var fileReports = query.Define("diagnose.fileReports", func(c *query.Ctx, key fileKey) *Report {
	path := key.Path
	content, err := files.Text(c, path)
	if err != nil {
		return &Report{Path: path, Findings: []Finding{unreadable(err)}}
	}
	class, f := key.class(c), document.NewFile(path, content, document.DialectOf(c))
	switch class.Rendered = classify.IsRenderOutput(content); {
	case class.Role == classify.BuildFile:
		return judgeBuildFile(f, class.Format(c))
	case !class.MayHoldManifests(content):
		return &Report{Path: path, IsTemplate: class.InChart}
	}
	chunks := f.Chunks()
	judged := make([]*documentResult, len(chunks))
	if class.AwaitsRendering(content) {
		for i, chunk := range chunks {
			judged[i] = unrendered(chunk.Text)
		}
		report := assemble(f, chunks, judged, new(quota))
		report.IsTemplate, report.IsLoose = class.InChart, class.IsLoose()
		return report
	}
	c.Each(len(chunks), func(i int) {
		compute := func(c *query.Ctx) *documentResult { return judgeDocument(c, path, class, chunks[i]) }
		if class.Open {
			judged[i] = openDocuments.Get(c, openDocument{path, class, chunks[i].Digest()}, compute)
		} else {
			judged[i] = compute(c)
		}
	})
	if slices.Contains(judged, nil) || !slices.ContainsFunc(judged, func(d *documentResult) bool { return d.isManifest }) {
		return &Report{Path: path}
	}
	report := assemble(f, chunks, judged, quotaFor(content, hasBaseline.Get(c, query.Whole)))
	report.IsLoose = class.IsLoose()
	return report
}).Saved()

type openDocument struct {
	Path   string
	Class  classify.Class
	Digest syntax.Digest
}

// openDocuments makes an edit cost only its own document.
var openDocuments = query.DefinePart[openDocument, *documentResult]("diagnose.openDocuments")

// assemble joins the results of a file's documents.
func assemble(f *document.File, chunks []syntax.Chunk, judged []*documentResult, room *quota) *Report {
	result := &Report{Path: f.Path, Objects: make([]Object, 0, len(chunks))}
	lines := document.LineCounter{Text: f.Text}
	holdsSecret := sync.OnceValue(func() bool { return secret.MayBeIn(f.Text) })
	for i, chunk := range chunks {
		for _, found := range judged[i].findings {
			if !room.take(findingSort{found.Code, found.Severity, found.Limit, found.Unknown.Group, found.deferred}) {
				continue
			}
			if !judged[i].isManifest && holdsSecret() { // a stray separator may have cut it off a Secret
				found.hideLine(chunk.Text)
			}
			finding := found.in(f, chunk.Start)
			if finding.Object != noObject {
				finding.Object += len(result.Objects)
			}
			if found.deferred {
				result.Deferred = append(result.Deferred, finding)
			} else {
				result.Findings = append(result.Findings, finding)
			}
		}
		for _, object := range judged[i].objects {
			object.Line, object.Position.Start = lines.At(chunk.Start), chunk.Start
			result.Objects = append(result.Objects, object)
		}
	}
	return result
}

func unreadable(err error) Finding {
	finding := Finding{Severity: schema.Warning, Code: schema.CodeUnreadableFile, Message: "not checked: " + err.Error(), Object: noObject}
	if errors.Is(err, files.ErrTooLarge) {
		finding.Code = schema.CodeLimitExceeded
	}
	return finding
}
