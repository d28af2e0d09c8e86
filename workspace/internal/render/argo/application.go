package argo

import (
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
)

// An application is one source of one Application.
type application struct {
	gitops.Declaration
	parent *application

	root     render.Root
	settings settings
	plan     *plan
}

// settings are all that the output of an application depends on, besides files. They hold no places.
type settings struct {
	Name   string
	Source schema.Object
	// At is the path of Source in the declaration.
	At schema.Path
	// Top is the repository's folder, and Dir the source's.
	Top, Dir string
	// Pin is set for a chart from elsewhere, which has a Dir only if it is at hand.
	Pin          *pin.Pin
	Namespace    string
	Unrestricted bool
	SyncOptions  []string
	// Kept are the kinds in which a sync leaves some fields as the cluster has them.
	Kept []string
	// Refs says of the ref of each source whether it is this repository.
	Refs map[string]bool
	// Tentative means that the real one may have other values, if it exists at all.
	Tentative bool
	// Refusal, if set, is why Argo CD makes no such application. Its path is in the declaration.
	Refusal *schema.Problem
}

// mayLackValues reports whether the application renders a chart that may really get other values.
func (app *application) mayLackValues() bool {
	return app.settings.Tentative && app.plan.release != nil
}

func (app *application) top() *application {
	if app.parent == nil {
		return app
	}
	return app.parent.top()
}

// reads returns the files of its build, and those that its declaration is made from.
func (app *application) reads() map[string]classify.Role {
	reads := map[string]classify.Role{}
	for a := app; a != nil; a = a.parent {
		reads[a.Origin.File] = max(reads[a.Origin.File], classify.Plain)
		for path, role := range a.plan.reads {
			if a == app {
				reads[path] = role
			} else if role == classify.Patch || role == classify.BuildFile || a.plan.release != nil {
				reads[path] = max(reads[path], classify.Plain)
			}
		}
	}
	return reads
}
