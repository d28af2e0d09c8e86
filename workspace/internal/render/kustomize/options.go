package kustomize

import (
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// Options say how a folder is built. Flux and Argo CD have their own.
type Options struct {
	Dir string
	// Unrestricted turns the load restrictor off, whatever the settings say.
	Unrestricted bool
	// MayBeEmpty accepts a kustomization that says nothing, and Decrypts that SOPS has encrypted a patch.
	MayBeEmpty, Decrypts bool
	// Unfilled means that placeholders in the edits are filled in before the real build.
	Unfilled bool
	// NoCharts means that the real build refuses helmCharts.
	NoCharts bool
	// Absent, if set, says why the build would not see a path that exists, or gives "".
	Absent func(path string, isDir bool) string
	// Edit, if set, changes the folder's kustomization before the build.
	Edit func(*Editor)
	// Generated, if set, is the place that asks for a folder without a kustomization to be built. Edit then makes one.
	Generated *document.Place

	// given are objects that come before the resources.
	given *render.Output
}
