package argo

import (
	"regexp"
	"strings"
)

// positionInTemplate is what text/template puts before a cause.
var positionInTemplate = regexp.MustCompile(`^template: [:\d]*: (executing "" at <.*?>: )?`)

func isMissingKey(err error) bool { return strings.Contains(err.Error(), "map has no entry for key") }
