package files

import (
	"path/filepath"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Checkout is the git work tree that a workspace lies in.
type Checkout struct {
	// Top is its folder, or the workspace's own if there is no git.
	Top string
	// Remotes are addresses, which may hold passwords. Branch is "" if none is checked out.
	Remotes []string
	Branch  string
	// Default is the remote's default branch, if a clone has noted it.
	Default string
}

// CheckoutOf returns that of the workspace.
func CheckoutOf(c *query.Ctx) Checkout {
	checkout := Checkout{Top: Root(c)}
	top := checkout.Top
	for !Stat.Get(c, filepath.Join(top, gitName)).Exists() {
		if top == filepath.Dir(top) {
			return checkout
		}
		top = filepath.Dir(top)
	}
	read := func(path string) string {
		content, _ := Text(c, path) // what cannot be read says nothing
		return content
	}
	checkout.Top = top
	own, common := gitFolders(top, read)
	if own == "" {
		return checkout
	}
	if branch, isOnBranch := strings.CutPrefix(read(filepath.Join(own, "HEAD")), "ref: refs/heads/"); isOnBranch {
		checkout.Branch = strings.TrimSpace(branch)
	}
	if branch, isNoted := strings.CutPrefix(read(filepath.Join(common, "refs", "remotes", "origin", "HEAD")), "ref: refs/remotes/origin/"); isNoted {
		checkout.Default = strings.TrimSpace(branch)
	}
	for setting := range gitSettings(read(filepath.Join(common, "config"))) {
		if setting.section == "remote" && setting.name == "url" {
			checkout.Remotes = append(checkout.Remotes, setting.value)
		}
	}
	return checkout
}
