package files

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Watch scans the disk, calls changed, and does both again whenever the disk changes, until ctx ends.
func (s *Source) Watch(ctx context.Context, changed func()) {
	watcher := NewWatcher()
	watcher.Matters = s.matters
	s.watcher.Store(watcher)
	rescan := func(touched []string, areAll bool) {
		if s.scan(ctx, touched, areAll) {
			changed()
		}
	}
	rescan(nil, false)
	watcher.Run(ctx, rescan)
}

// Notice passes on changes that somebody else has seen, as the system tells of none on a network folder.
func (s *Source) Notice(paths ...string) {
	if watcher := s.watcher.Load(); watcher != nil {
		watcher.Notice(paths)
	}
}

// matters reports whether a change at a path may change the state.
func (s *Source) matters(path string) bool {
	if isCandidate(path, s.Filters) || filepath.Base(path) == ignoreFileName {
		return true
	}
	_, isFollowed := s.followed.Load(path)
	_, isAsked := s.State().others.Load(path)
	folder, isInAsked := s.State().others.Load(filepath.Dir(path))
	if isFollowed || isAsked || isInAsked && folder.(*other).listed.Load() {
		return true
	}
	info, err := os.Stat(path)
	if err != nil { // it may have been a folder
		return s.State().listsBelow(path)
	}
	_, inWalkedFolder := s.watched.Load(filepath.Dir(path))
	return info.IsDir() && inWalkedFolder
}

func (s *Source) watch(folder string) {
	if watcher := s.watcher.Load(); watcher != nil {
		s.watched.Store(folder, true)
		watcher.Add(folder)
	}
}

// watchFolderOf watches the nearest folder above a path that exists.
func (s *Source) watchFolderOf(path string) {
	if s.watcher.Load() == nil {
		return
	}
	for folder := range FoldersAbove(path) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			s.watch(folder)
			return
		}
	}
}

// follow makes changes at a path count, whatever its name.
func (s *Source) follow(path string) {
	if s.watcher.Load() != nil {
		s.followed.Store(path, true)
		s.watchFolderOf(path)
	}
}

// belongsToRepository tells git's files in a repository from the user's and the system's.
// Those are not followed, as that would watch the home folder, in which something changes all the time.
func belongsToRepository(path string) bool {
	home, _ := os.UserHomeDir() // without one, no file is in it
	inGitFolder := slices.Contains(strings.Split(path, string(filepath.Separator)), gitName)
	return inGitFolder || filepath.Base(path) == ignoreFileName && filepath.Dir(path) != home
}

// followLinks follows each path that a link leads through, also if the last is not there yet.
func (s *Source) followLinks(path string) {
	const maxLinks = 16
	pending := []string{path}
	for i := 0; i < min(len(pending), maxLinks) && s.watcher.Load() != nil; i++ {
		link := pending[i]
		target, err := os.Readlink(link)
		if err != nil {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(link), target)
		}
		s.follow(target)
		pending = append(pending, target)
		for folder := range FoldersAbove(target) {
			if Within(folder, link) {
				break
			}
			if info, err := os.Lstat(folder); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				s.follow(folder)
				pending = append(pending, folder)
			}
		}
	}
}
