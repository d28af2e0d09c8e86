package classify

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// InChart reports whether a file is below a templates folder that lies beside a Chart.yaml.
func InChart(c *query.Ctx, path string) bool {
	if !strings.Contains(path, "templates") {
		return false
	}
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" && files.Stat.Get(c, filepath.Join(filepath.Dir(folder), "Chart.yaml")).Exists() {
			return true
		}
	}
	return false
}

var yttAnnotation = regexp.MustCompile(`(?:^|\s)#@(?: \S|[a-z]+/[a-z]|def |if|for |load\()`)

// AwaitsRendering reports whether Helm or ytt makes a file into another text before anything applies it, even if it parses.
func (class Class) AwaitsRendering(content string) bool {
	return class.InChart || strings.Contains(content, "#@") && syntax.HasOwnLine(content, yttAnnotation)
}

// IsTextTemplate reports whether a file has actions such as {{ .Name }} that keep it from being YAML.
func IsTextTemplate(f *document.File) bool {
	hasActions := func(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }
	for d := range f.Documents(hasActions) {
		if d.Unrendered || d.Masked {
			return true
		}
	}
	return false
}

var actionLine = regexp.MustCompile(`(?m)^[ \t]*\{\{.*\}\}[ \t]*\r?$`)

// WithoutActionLines blanks the lines of a Go template that hold only actions.
// Every offset stays as it is.
func WithoutActionLines(template string) string {
	return actionLine.ReplaceAllStringFunc(template, func(line string) string {
		return "#" + strings.Repeat(" ", len(line)-1)
	})
}
