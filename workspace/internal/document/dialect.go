package document

import (
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A Dialect is what it takes to tell a placeholder from a syntax error.
type Dialect struct {
	Cluster *schema.Cluster
	// Placeholders matches those that the settings name, or is nil.
	Placeholders *regexp.Regexp
}

// Marks returns the dialect's placeholders.
func (d Dialect) Marks() unknown.Marks { return unknown.Marks{Own: d.Placeholders} }

var ownPatterns = query.DefineProbe("document.ownPatterns", func(c *query.Ctx, _ query.All) []string {
	if settings := given.Settings.Get(c); settings != nil {
		return settings.Placeholders
	}
	return nil
}, query.StampOf)

var compiled = query.Define("document.compiled", func(_ *query.Ctx, pattern string) *regexp.Regexp {
	found, _ := regexp.Compile(pattern) // the settings have refused a bad one
	return found
})

// DialectOf returns that of the workspace.
func DialectOf(c *query.Ctx) Dialect {
	d := Dialect{Cluster: given.Cluster.Get(c)}
	if patterns := ownPatterns.Get(c, query.Whole); len(patterns) > 0 {
		d.Placeholders = compiled.Get(c, "(?:"+strings.Join(patterns, ")|(?:")+")")
	}
	return d
}
