package main

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// withSources names, in each finding of a rendered stream, the file that its document says it was made from.
func withSources(found *analysis.Report, content string) *analysis.Report {
	var sources []string // by line
	source := ""
	for line := range strings.Lines(content) {
		if name, isNamed := strings.CutPrefix(line, "# Source: "); isNamed {
			source = strings.TrimSpace(name)
		} else if strings.HasPrefix(line, "---") {
			source = ""
		}
		sources = append(sources, source)
	}
	named := *found
	named.Findings = slices.Clone(found.Findings)
	for i, f := range named.Findings {
		if line := f.Range.Start.Line; line < len(sources) && sources[line] != "" {
			named.Findings[i].Message += " (from " + sources[line] + ")"
		}
	}
	return &named
}
