package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A FixLog says what happens to files, as it happens. It quotes no line, since that may hold a secret.
type FixLog struct {
	To io.Writer
	// Name returns a path as it is shown.
	Name func(path string) string
}

// Fixed lists the fixes that a file got.
func (l FixLog) Fixed(m analysis.Mending) {
	for _, fix := range m.Fixes {
		l.line("%s: %s: %s [%s]", position(l.Name(m.Path), fix.Range), strings.TrimSpace("fixed "+fix.Field), fix.Title, fix.Code)
	}
}

// Failed says why a file stays as it is.
func (l FixLog) Failed(path string, err error) { l.line("%s: not fixed: %v", l.Name(path), err) }

func (l FixLog) line(format string, args ...any) {
	_, _ = fmt.Fprintln(l.To, OneLine(fmt.Sprintf(format, args...))) // there is nowhere else to say it
}
