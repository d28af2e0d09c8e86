package diagnose

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// settingsMistakes is not kept: the file is small, and no policy may hide its own mistakes.
func (d Diagnoser) settingsMistakes(c *query.Ctx, path string) (findings []Finding) {
	content, err := files.Text(c, path)
	if err != nil {
		return []Finding{unreadable(err)}
	}
	_, mistakes := config.Parse(content, d.Vet)
	for _, m := range mistakes {
		findings = append(findings, Finding{Range: m.Range, Code: schema.CodeInvalidSetting, Message: m.Message, Object: noObject})
	}
	return findings
}
