// Package docs holds the pages of the manual that the command quotes. It is not meant for other programs.
package docs

import _ "embed"

// Diagnostics has a section for each code.
//
//go:embed diagnostics.md
var Diagnostics string
