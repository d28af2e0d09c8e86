package gitops

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A Kinship says whether a source is this repository.
type Kinship int

const (
	// Foreign sources are other repositories, or other revisions of this one.
	Foreign Kinship = iota
	// Likely sources count only where their paths exist here.
	Likely
	// Same sources are this repository for sure, so a path that does not exist is a fault.
	Same
)

var (
	beforeHost = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/]*@)?`)
	afterHost  = regexp.MustCompile(`^([^/:]*)(?::\d+/|[:/]/?)`)
)

// Address returns a repository's URL without its scheme, user, port, case and ".git".
func Address(url string) string {
	address := afterHost.ReplaceAllString(beforeHost.ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), ""), "$1/")
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
}

// KinshipOf judges a source by the checkout's remotes. Work on any branch is meant for the main one.
func KinshipOf(checkout files.Checkout, url, revision string) Kinship {
	branch, address := strings.TrimPrefix(revision, "refs/heads/"), Address(url)
	hasRemote := func(same func(remote string) bool) bool {
		return slices.ContainsFunc(checkout.Remotes, func(remote string) bool { return same(Address(remote)) })
	}
	mains := []string{"main", "master"}
	own := checkout.Default
	if slices.Contains(mains, checkout.Branch) {
		own = checkout.Branch
	}
	isOtherMain := slices.Contains(mains, branch) && own != "" && branch != own
	switch {
	case !slices.Contains(append(mains, "", "HEAD", checkout.Branch, checkout.Default), branch):
		return Foreign
	case !isOtherMain && hasRemote(func(remote string) bool { return remote == address }):
		return Same
	case checkout.Remotes == nil, hasRemote(func(remote string) bool { return path.Base(remote) == path.Base(address) }): // an archive, a fork or a mirror
		return Likely
	}
	return Foreign
}

// Join returns the folder that a path names from a root, which it cannot leave.
func Join(root, written string) string {
	return filepath.Join(root, filepath.FromSlash(path.Clean("/"+written)))
}

// IsEvidence reports whether a path exists below a root, and so shows that it is meant for this repository.
func IsEvidence(c *query.Ctx, root, written string) bool {
	dir := Join(root, written)
	return dir != root && !unknown.HasPlaceholder(written) && files.Stat.Get(c, dir).IsDir
}

// Ancestors returns the folders from the top of the checkout down to a folder.
func Ancestors(top, folder string) (folders []string) {
	for ; files.Within(top, folder) && !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	slices.Reverse(folders)
	return folders
}

// Subfolders returns the names of the folders in a folder that hold any listed file.
func Subfolders(c *query.Ctx, folder string) (names []string) {
	for _, file := range files.Below.Get(c, folder) {
		if below, _ := files.Names(folder, file); len(below) > 1 {
			names = append(names, below[0])
		}
	}
	return slices.Compact(names)
}

// LinkTo returns the file that stands for a folder: its kustomization, or else its first.
func LinkTo(c *query.Ctx, dir string) *document.Place {
	if file := kustomize.FileIn(c, dir); file != "" {
		return &document.Place{File: file}
	} else if below := files.Below.Get(c, dir); len(below) > 0 {
		return &document.Place{File: below[0]}
	}
	return nil
}

// NoFolder is the problem of a path, written at a place in a declaration, that leads to no folder.
func NoFolder(c *query.Ctx, at schema.Path, written, dir string) schema.Problem {
	if files.Stat.Get(c, dir).Exists() {
		return schema.Errorf(schema.CodeMissingFile, at, "%s is a file, but a folder is needed here", schema.Quote(written))
	}
	missing := dir
	for filepath.Dir(missing) != missing && !files.Stat.Get(c, filepath.Dir(missing)).Exists() {
		missing = filepath.Dir(missing)
	}
	problem, name := schema.Errorf(schema.CodeMissingFile, at, "the folder %s does not exist", schema.Quote(written)), filepath.Base(missing)
	if closest, i := schema.Closest(name, Subfolders(c, filepath.Dir(missing))), strings.LastIndex(written, name); closest != "" && i >= 0 {
		problem.Message += "; did you mean " + schema.Quote(written[:i]+closest+written[i+len(name):]) + "?"
	}
	return problem
}

// GitPins returns the pin of a git repository, unless that may be this one.
func GitPins(checkout files.Checkout, url string) []pin.Pin {
	if url == "" || strings.Contains(url, "{") || KinshipOf(checkout, url, "") != Foreign {
		return nil
	}
	return []pin.Pin{{Kind: pin.Git, Source: url}}
}
