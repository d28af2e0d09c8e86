package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

var (
	githubCommands = map[schema.Severity]string{schema.Error: "error", schema.Warning: "warning", schema.Info: "notice"}
	githubData     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	// The runner takes its older form of command, ##[name], from anywhere in a line.
	githubLog = strings.NewReplacer("##[", "## [")
)

// writeGitHub writes the workflow commands that GitHub Actions shows as annotations.
func writeGitHub(w *bytes.Buffer, r *Result, style Style) error {
	style.Colour = false
	for _, file := range r.Files {
		for _, f := range style.listed(file) {
			at := placeOf(file.Name, f.Range)
			place := fmt.Sprintf("file=%s,line=%d,endLine=%d", Printable(githubProperty.Replace(at.File)), at.Line, at.EndLine)
			if at.Line == at.EndLine { // GitHub takes columns only within one line
				place += fmt.Sprintf(",col=%d,endColumn=%d", at.Column, at.EndColumn)
			}
			// The log shows only the message, so that repeats the place.
			message := githubData.Replace(position(file.Name, f.Range) + ": " + OneLine(f.Message))
			fmt.Fprintf(w, "::%s %s,title=%s::%s\n", githubCommands[f.Severity], place, f.Code, message)
		}
	}
	_, err := githubLog.WriteString(w, r.Summary().text(style))
	return err
}
