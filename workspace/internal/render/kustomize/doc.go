// Package kustomize reads kustomizations, builds them with kustomize's own
// code, and finds the way back from what comes out to the place that wrote it.
//
// Kustomize's loader runs git and makes HTTP requests by itself, outside the
// file system that it is given. So it never sees the user's files: it is given
// a file system in memory that holds only what was vetted, with each
// kustomization and plugin config written anew from the value that was vetted.
//
// The package knows paths in values, and no positions in text.
package kustomize
