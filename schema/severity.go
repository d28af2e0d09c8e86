package schema

import (
	"fmt"
	"slices"
)

// Severity says what the cluster would do about a problem. Graver is smaller.
type Severity int

const (
	// Error: the cluster, or the controller that owns the template, would refuse this.
	Error Severity = iota
	// Warning: it would be accepted, but warned about, partly dropped, or fail later.
	Warning
	// Info: it could not be checked.
	Info
	// Ignore: the user has asked not to see it.
	Ignore
)

var severityNames = []string{"error", "warning", "info", "ignore"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText gives the name that settings and reports use.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name.
func (s *Severity) UnmarshalText(name []byte) error {
	i := slices.Index(severityNames, string(name))
	if i < 0 {
		return fmt.Errorf("%q is no severity; use error, warning, info or ignore", name)
	}
	*s = Severity(i)
	return nil
}
