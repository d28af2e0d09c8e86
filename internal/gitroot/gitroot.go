// Package gitroot finds the top of a git working tree.
package gitroot

import (
	"os"
	"path/filepath"
)

// Find returns the nearest folder at or above a folder that holds .git, or "".
func Find(folder string) string {
	for {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return ""
		}
		folder = parent
	}
}
