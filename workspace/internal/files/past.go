package files

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"github.com/crd-ls/crd-ls/workspace/internal/git"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
)

// A past takes the place of the file system for a disk.
type past struct {
	*commit
	now *disk
}

// list returns the files that a scan would have listed. Those that a sparse checkout of head leaves out are left out here too.
func (p *past) list(head *commit) (listed []*File, err error) {
	source := p.now.source
	var paths []string
	var walk func(folder string, isLibrary bool)
	walk = func(folder string, isLibrary bool) {
		e, _, _ := p.find(folder)
		entries, failure := p.entries(e)
		if failure != nil {
			err = failure
			return
		}
		for name, e := range entries {
			path := filepath.Join(folder, name)
			switch isFolder := e.Mode == filemode.Dir; {
			case isFolder && name[0] == '.', isFolder && source.Shallow && !isLibrary, !isFolder && !isCandidate(name, source.Filters):
			case head != nil && !p.now.stat(path).Exists() && head.has(path):
			case isFolder:
				walk(path, isLibrary)
			case source.standing(path, p.now.nested) != Excluded:
				paths = append(paths, path)
			}
		}
	}
	walk(source.Root, false)
	for _, library := range source.Libraries {
		walk(library, true)
	}
	for _, f := range p.now.sorted {
		if _, _, isOnDisk := p.locate(f.Path); isOnDisk || f.Standing == Library {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	listed = make([]*File, len(paths))
	parallel.For(context.Background(), len(paths), func(i int) { listed[i] = p.file(paths[i]) })
	listed = slices.DeleteFunc(listed, func(f *File) bool { return f == nil })
	for _, f := range listed {
		if f.Err != nil && f.fromGit && err == nil && !errors.Is(f.Err, git.ErrTooLarge) {
			err = fmt.Errorf("%s: %w", (&State{disk: p.now}).Relative(f.Path), f.Err)
		}
	}
	return listed, err
}

// locate returns the entry at a path and where its links lead. It is on the disk if git knows nothing of such a path.
func (p *past) locate(path string) (e git.Entry, resolved string, isOnDisk bool) {
	e, resolved, isTracked := p.find(path)
	if !isTracked || e.Mode != filemode.Empty {
		return e, resolved, !isTracked
	}
	// A file that the scan lists is not ignored.
	if f := p.now.byPath[resolved]; f != nil {
		return e, resolved, f.Standing == Library
	}
	info := p.now.stat(resolved)
	return e, resolved, info.Exists() && (p.now.source.standing(resolved, nil) == Library || isIgnored(p.top, resolved, info.IsDir))
}

func isIgnored(top, path string, isFolder bool) bool {
	names, _ := Names(top, path)
	scope, at := new(Walker).topScope(top), top
	for i, name := range names {
		scope, at = scope.withRules(readIgnoreFile(at)).child(name, isFolder || i < len(names)-1), filepath.Join(at, name)
	}
	return scope.ignored
}

func (p *past) look(path string) Info {
	defer p.Release()
	switch e, resolved, isOnDisk := p.locate(path); {
	case isOnDisk:
		return p.now.stat(resolved)
	case e.Mode == filemode.Empty:
		return Info{}
	default:
		return Info{resolved, e.Mode == filemode.Dir}
	}
}

func (p *past) names(folder string) (names []string) {
	defer p.Release()
	e, resolved, _ := p.locate(folder)
	entries, _ := p.entries(e) // what cannot be listed is empty
	for name := range entries {
		names = append(names, name)
	}
	for _, name := range (&State{disk: p.now}).Entries(resolved) {
		if _, _, isOnDisk := p.locate(filepath.Join(resolved, name)); isOnDisk {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// file returns the disk's own if that is the same, so that only what differs is read from git.
func (p *past) file(path string) *File {
	e, _, isOnDisk := p.locate(path)
	if !isOnDisk && !e.Mode.IsFile() {
		return nil
	}
	if f := (&State{disk: p.now}).Saved(path); isOnDisk || f != nil && (slices.Contains(f.blobs(), e.Hash) || isFiltered(p.top, path)) {
		return f
	}
	if f, isRead := p.files.Load(path); isRead {
		return f.(*File)
	}
	defer p.Release()
	f := &File{Path: path, Standing: p.now.source.standing(path, p.now.nested), fromGit: true}
	raw, err := p.Blob(e.Hash)
	content, _ := decode(strings.NewReader(string(raw)), len(raw)) // git has the same limit
	f.Err, f.original = err, content.original
	if f.setContent(content.text, p.now.source); err == nil {
		p.files.Store(path, f)
	}
	return f
}

// blobs returns git's name for the file, and that without the line ends which git may have changed.
func (f *File) blobs() []git.Hash {
	if known := f.gitHashes.Load(); known != nil {
		return *known
	}
	content, _ := f.Text() // then it differs
	if f.original != nil {
		content = string(f.original)
	}
	hashes := []git.Hash{git.HashOf([]byte(content))}
	if strings.Contains(content, "\r\n") {
		hashes = append(hashes, git.HashOf([]byte(strings.ReplaceAll(content, "\r\n", "\n"))))
	}
	f.gitHashes.Store(&hashes)
	return hashes
}

// isFiltered reports whether git stores a file through a program, such as git-crypt or LFS. Its text at the base is then not known.
func isFiltered(top, path string) bool {
	names, _ := Names(top, path)
	var rules []gitattributes.MatchAttribute
	for depth := range names {
		content, _ := readBytes(filepath.Join(top, filepath.Join(names[:depth]...), ".gitattributes")) // few folders have one
		for line := range strings.Lines(string(content)) {
			if rule, err := gitattributes.ParseAttributesLine(line, names[:depth], false); err == nil && strings.Contains(line, "filter") {
				rules = append(rules, rule)
			}
		}
	}
	found, _ := gitattributes.NewMatcher(rules).Match(names, []string{"filter"})
	return found["filter"] != nil && found["filter"].IsValueSet()
}
