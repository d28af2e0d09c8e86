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

// InChart reports whether a file is a chart's template.
func InChart(c *query.Ctx, path string) bool { return ChartOf(c, path) != "" }

// ChartOf returns the nearest folder with a Chart.yaml below whose templates folder a file is, or "".
func ChartOf(c *query.Ctx, path string) string {
	if !strings.Contains(path, "templates") {
		return ""
	}
	for folder := range files.FoldersAbove(path) {
		if dir := filepath.Dir(folder); filepath.Base(folder) == "templates" && files.IsFileAsSpelt.Get(c, filepath.Join(dir, "Chart.yaml")) {
			return dir
		}
	}
	return ""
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

// WithoutActionLines blanks the lines of a Go template that hold only actions.
// Every offset stays as it is.
func WithoutActionLines(template string) string {
	var blanked strings.Builder
	blanked.Grow(len(template))
	for line := range strings.Lines(template) {
		body := strings.TrimSuffix(line, "\n")
		if content := strings.Trim(strings.TrimSuffix(body, "\r"), " \t"); strings.HasPrefix(content, "{{") && strings.HasSuffix(content, "}}") {
			line = "#" + strings.Repeat(" ", len(body)-1) + line[len(body):]
		}
		blanked.WriteString(line)
	}
	return blanked.String()
}
