// Package facts says what differs between Kubernetes releases. The linked code
// is that of one release, so this is all that is known of the others.
//
// A release is named by its minor number: 34 is Kubernetes 1.34.
package facts

//go:generate go run ./generate

// An API is one version of a kind that the API server serves or once served.
type API struct {
	APIVersion, Kind, Plural string
	ShortNames               []string
	Namespaced               bool
	// ReadOnly means that objects of the kind cannot be created.
	ReadOnly bool
	// First and Last are the known releases that can serve it. Both are 0 if it
	// was gone before Oldest.
	First, Last int
	// Deprecated and Removed are releases, possibly future ones; 0 if not known.
	Deprecated, Removed int
	// ReplacedBy is the apiVersion and kind that upstream names in its place, if any.
	ReplacedBy [2]string
	// FitsIn lists the kind's other apiVersions that take the same text.
	FitsIn []string
}

// A Member is a field of an OpenAPI definition, or with Value one of that
// field's enum values, that only the releases from First to Last have.
type Member struct {
	Definition, Field, Value string
	First, Last              int
}
