package files

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// trackedPaths are the candidates and submodules in a repository's index.
type trackedPaths struct {
	// sorted has the paths as [repository.indexKey] spells them. Those of submodules end in a slash.
	sorted []string
	// unknown are the folders, with a final slash, in which anything may be tracked. "" is the whole work tree.
	unknown map[string]bool
}

// loadTracked reads the index. If it cannot, every file counts as tracked, so that none is lost.
func (r *repository) loadTracked(filters []Filter) error {
	r.tracked = &trackedPaths{unknown: map[string]bool{}}
	entries, err := readIndex(r.gitFolder, r.hashSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		r.tracked.unknown[""] = true
		return fmt.Errorf("%w; without git's index, the files that git ignores are checked too", err)
	}
	for _, entry := range entries {
		switch {
		case strings.HasSuffix(entry.path, "/"):
			r.tracked.unknown[r.indexKey(entry.path)] = true
		case entry.isSubmodule:
			entry.path += "/"
		case !isCandidate(entry.path, filters):
			continue
		}
		r.tracked.sorted = append(r.tracked.sorted, r.indexKey(entry.path))
	}
	slices.Sort(r.tracked.sorted)
	return nil
}

// tracks reports whether a file is tracked, or a folder holds one that is.
func (r *repository) tracks(names []string, isFolder bool) bool {
	key := r.indexKey(strings.Join(names, "/"))
	if isFolder {
		key += "/"
	}
	for end := range len(key) {
		startsName := end == 0 || key[end-1] == '/'
		if startsName && r.tracked.unknown[key[:end]] {
			return true
		}
	}
	sorted := r.tracked.sorted
	i, found := slices.BinarySearch(sorted, key)
	return found || isFolder && i < len(sorted) && strings.HasPrefix(sorted[i], key)
}

// indexKey gives one spelling to the paths that the repository's file system takes for the same.
func (r *repository) indexKey(path string) string {
	if r.precompose {
		path = norm.NFC.String(path)
	}
	if r.ignoreCase {
		path = strings.ToLower(path)
	}
	return path
}
