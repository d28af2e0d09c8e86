package main

import (
	"fmt"
	"io"
	"os"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/schema"
)

// progressWidth keeps the line from wrapping, as only its last row could be erased.
const progressWidth = 78

// showProgress replaces a terminal's last line, and an empty status erases it.
// Anywhere else it writes nothing.
func showProgress(w io.Writer, status string) {
	if takesEscapes(w) {
		_, _ = fmt.Fprint(w, "\r\x1b[K", schema.Shorten(report.OneLine(status), progressWidth)) // the work does not depend on it
	}
}

// takesEscapes reports whether a stream is a terminal that understands escape
// sequences. Windows' older console does not, and sets neither variable.
func takesEscapes(w io.Writer) bool {
	name := os.Getenv("TERM")
	return isTerminal(w) && name != "dumb" && (name != "" || os.Getenv("WT_SESSION") != "")
}
