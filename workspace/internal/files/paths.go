package files

import (
	"iter"
	"path/filepath"
	"strings"
)

// Within reports whether path is folder or lies below it.
func Within(folder, path string) bool {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || strings.HasPrefix(rest, separator) || strings.HasSuffix(folder, separator))
}

// Split is [filepath.Dir] and [filepath.Base] of a clean path. It spares cleaning it again, for what is done with every file.
func Split(path string) (folder, name string) {
	folder, name = filepath.Split(path)
	if isTop := len(folder) <= len(filepath.VolumeName(folder))+1; isTop {
		return folder, name
	}
	return folder[:len(folder)-1], name
}

// Absolute returns clean paths for some that are absolute, or relative to a root.
func Absolute(root string, paths []string) (absolute []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		absolute = append(absolute, filepath.Clean(path))
	}
	return absolute
}

// Names splits a path into its names below root. ok is false for a path outside root.
func Names(root, path string) (names []string, ok bool) {
	const separator = string(filepath.Separator)
	if path == root {
		return nil, true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(root, separator)+separator)
	if !ok {
		return nil, false
	}
	return strings.Split(rest, separator), true
}

// resolveFrom returns a path that is absolute or relative to a folder as an absolute one. "" stays "".
func resolveFrom(folder, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return filepath.FromSlash(path)
	}
	return filepath.Join(folder, path)
}

// realPath resolves the links in a path, if it exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// FoldersAbove yields the folders that hold a path, the nearest first.
func FoldersAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := filepath.Dir(path); folder != path && yield(folder); {
			path, folder = folder, filepath.Dir(folder)
		}
	}
}
