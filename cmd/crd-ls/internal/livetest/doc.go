// Package livetest compares the verdicts of the crd-ls binary with those of a
// real API server, on seeded mutations of the valid manifests in testdata.
// docs/accuracy.md has the method and the figures.
package livetest
