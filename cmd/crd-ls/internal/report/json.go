package report

import (
	"bytes"

	"github.com/crd-ls/crd-ls/internal/jsonout"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// jsonPlace counts lines and code points from 1.
type jsonPlace struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

func placeOf(file string, r text.Range) jsonPlace {
	return jsonPlace{file, r.Start.Line + 1, r.Start.Column + 1, r.End.Line + 1, r.End.Column + 1}
}

type jsonDiagnostic struct {
	jsonPlace
	Severity schema.Severity `json:"severity"`
	Code     schema.Code     `json:"code"`
	Field    string          `json:"field"`
	Message  string          `json:"message"`
	Related  []jsonRelated   `json:"related,omitempty"`
}

type jsonRelated struct {
	jsonPlace
	Message string `json:"message"`
}

func writeJSON(w *bytes.Buffer, r *Result, _ Style) error {
	diagnostics := []jsonDiagnostic{}
	for _, file := range r.Files {
		for _, f := range file.Findings {
			d := jsonDiagnostic{jsonPlace: placeOf(file.Name, f.Range), Severity: f.Severity, Code: f.Code, Field: f.Field, Message: f.Message}
			for _, related := range f.Related {
				d.Related = append(d.Related, jsonRelated{placeOf(r.Name(related.Path), related.Range), related.Message})
			}
			diagnostics = append(diagnostics, d)
		}
	}
	return jsonout.Write(w, struct {
		Diagnostics []jsonDiagnostic `json:"diagnostics"`
		Summary     Summary          `json:"summary"`
	}{diagnostics, r.Summary()})
}
