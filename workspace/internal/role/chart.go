package role

import (
	"path/filepath"
	"regexp"
	"strings"
)

// InChartTemplates reports whether a file is below a templates folder that lies beside a Chart.yaml.
func InChartTemplates(path string, exists func(string) bool) bool {
	if !strings.Contains(path, "templates") {
		return false
	}
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" && exists(filepath.Join(filepath.Dir(folder), "Chart.yaml")) {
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
