package diagnose

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// brokenSchemas gives, by path, a warning for each file that is meant to give schemas and cannot.
// Without it the kinds would only be unknown, and their objects pass.
var brokenSchemas = query.Define("diagnose.brokenSchemas", func(c *query.Ctx, _ query.All) map[string][]Finding {
	broken := map[string][]Finding{}
	for _, path := range registry.Paths(c) {
		if files.StandingOf.Get(c, path) != files.Library || classify.InChart(c, path) {
			continue
		}
		if at, cause := whyBroken(c, path); cause != "" {
			message := "this schema is not used: " + cause
			content, _ := files.Text(c, path) // the cause may be that there is none
			broken[path] = []Finding{{
				Range: at, Severity: schema.Warning, Code: schema.CodeUnreadableFile, Message: message, Object: noObject, Secret: secret.MayBeIn(content),
			}}
		}
	}
	return broken
})

func whyBroken(c *query.Ctx, path string) (at text.Range, cause string) {
	found := registry.In(c, path)
	// A folder that the settings name may hold other things too.
	isImported := files.Within(filepath.Join(files.Root(c), config.SchemaFolder), path)
	switch f := files.Content.Get(c, path); {
	case f != nil && f.Err != nil:
		return at, f.Err.Error()
	case len(found.Faults) > 0 && (isImported || len(found.Nameless) > 0 || filepath.Ext(path) == ".json"):
		return document.Open(c, path).Mapper().Range(found.Faults[0].Span), found.Faults[0].Message
	case len(found.Nameless) > 0:
		kind, _ := found.Nameless[0].Locate(schema.Path{"kind"})
		return kind.Range, "it names no group and kind"
	case isImported && len(found.Entries) == 0:
		return at, "it holds no CRD and no JSON Schema; import it again"
	case isImported && isCutOff(c, path):
		return at, "it has no versions; import it again"
	}
	return at, ""
}

// isCutOff reports whether a file has a CRD that ends before its first version does.
func isCutOff(c *query.Ctx, path string) bool {
	servesNone := func(e *schema.Entry) bool { return len(e.Claims[0].Versions) == 0 }
	if !slices.ContainsFunc(registry.In(c, path).Entries, servesNone) {
		return false
	}
	content, _ := files.Text(c, path) // it has just been read
	return !strings.Contains(content, "served: false")
}

// warnOfBrokenLibrary raises the note on an object whose schema is broken. A broken template
// has an error of its own, but in a library nothing else would show it.
func warnOfBrokenLibrary(c *query.Ctx, f *Finding) {
	if f.Code != schema.CodeBrokenTemplate || len(f.Related) == 0 {
		return
	}
	if path := f.Related[0].Path; files.StandingOf.Get(c, path) == files.Library && !classify.InChart(c, path) {
		f.Severity = min(f.Severity, schema.Warning)
	}
}

func brokenSchemaPaths(c *query.Ctx) []string {
	return schema.SortedKeys(brokenSchemas.Get(c, query.Whole))
}

// nameBrokenSchemas points an unknown kind to the broken schema that may be its own.
func nameBrokenSchemas(c *query.Ctx, f *Finding) {
	if f.Unknown.Group == "" {
		return
	}
	for _, path := range brokenSchemaPaths(c) {
		content, _ := files.Text(c, path) // its name may still tell
		clues := strings.ToLower(path + content)
		if strings.Contains(clues, f.Unknown.Group) && strings.Contains(clues, strings.ToLower(f.Unknown.Kind)) {
			at := document.Location{Path: path, Range: brokenSchemas.Get(c, query.Whole)[path][0].Range}
			f.Message = fmt.Sprintf("unknown kind %s: its schema in %s is broken", schema.Quote(f.Unknown.Kind), files.Relative(c, path))
			f.Related = append(slices.Clip(f.Related), document.Related{Location: at, Message: "the broken schema"})
			return
		}
	}
}
