package analysis

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// diagnoseSettings reports the mistakes in a settings file.
func diagnoseSettings(f *workspace.File, vet func(schema.Options) error) *Report {
	content, _ := f.Text() // Diagnose has dealt with an unreadable file
	_, mistakes := config.Parse(content, vet)
	report := &Report{Path: f.Path}
	for _, m := range mistakes {
		report.Findings = append(report.Findings, Finding{Range: m.Range, Code: schema.CodeInvalidSetting, Message: m.Message, Object: -1})
	}
	sortFindings(report.Findings)
	return report
}
