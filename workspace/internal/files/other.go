package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

// Info says what is at a path. It is zero if nothing is.
type Info struct {
	// Resolved is the path without links. Below the root it is spelt as the root is.
	Resolved string
	IsDir    bool
}

// Exists reports whether something is there.
func (i Info) Exists() bool { return i.Resolved != "" }

// An other is a path that the scan does not list: a folder, an ignored file, a
// generator's input, or nothing. Each part is looked at once, when it is first needed.
type other struct {
	infoOnce, fileOnce, namesOnce sync.Once
	names                         []string
	info                          Info
	file                          *File
	// read means that the file was read too, and listed that the folder was. wanted means that an answer
	// has asked for the path in this state, and not only in the one before.
	read, listed, wanted atomic.Bool
	// earlier is the file in the state before, which spares reading it again.
	earlier *File
}

func (d *disk) other(path string) *other {
	o, ok := d.others.Load(path)
	if !ok {
		o, _ = d.others.LoadOrStore(path, new(other))
	}
	return o.(*other)
}

// Stat says what is at a path, links followed.
func (s *State) Stat(path string) Info {
	info := s.stat(path)
	if !info.Exists() && s.buffers[path] != nil {
		return Info{Resolved: path} // not saved yet
	}
	return info
}

func (d *disk) stat(path string) Info {
	if f := d.byPath[path]; f != nil && !f.isLink && f.Err == nil && d.past == nil {
		return Info{Resolved: d.inResolvedFolder(path)}
	}
	o := d.other(path)
	o.wanted.Store(true)
	return o.stat(d, path)
}

func (o *other) stat(d *disk, path string) Info {
	o.infoOnce.Do(func() { o.info = d.look(path) })
	return o.info
}

// inResolvedFolder returns a path with the links in its folder followed, or "" if there is no such folder.
func (d *disk) inResolvedFolder(path string) string {
	folder := filepath.Dir(path)
	switch resolved := d.stat(folder).Resolved; resolved {
	case folder:
		return path
	case "":
		return ""
	default:
		return filepath.Join(resolved, filepath.Base(path))
	}
}

func (d *disk) look(path string) Info {
	root := d.source.Root
	if d.past != nil {
		return d.past.look(path)
	} else if path == root {
		return Info{Resolved: root, IsDir: true}
	}
	if filepath.Base(path) != gitName || Within(d.source.Root, path) { // the search for .git leads through the home folder
		d.source.watchFolderOf(path)
	}
	info, err := os.Lstat(path)
	if Within(root, path) && (err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0) {
		// Each folder on the way is looked at once, and is watched too.
		if resolved := d.inResolvedFolder(path); err == nil {
			return Info{resolved, info.IsDir()}
		}
		return Info{}
	}
	d.source.followLinks(path)
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		info, err = os.Stat(resolved)
	}
	if err != nil {
		return Info{}
	}
	if relative, err := filepath.Rel(d.realRoot, resolved); err == nil && filepath.IsLocal(relative) {
		resolved = filepath.Join(root, relative)
	}
	return Info{resolved, info.IsDir()}
}

func (d *disk) otherFile(path string, suspect bool) *File {
	d.stat(path) // for its watches
	return d.other(path).content(d, path, suspect)
}

func (o *other) content(d *disk, path string, suspect bool) *File {
	o.read.Store(true)
	o.fileOnce.Do(func() {
		if d.past != nil {
			o.file = d.past.file(path)
		} else {
			o.file = d.source.readFile(path, d.source.standing(path, d.nested), o.earlier, suspect)
		}
	})
	return o.file
}

// Entries returns the names in a folder, in order, with those of the buffers that are not saved yet.
func (s *State) Entries(folder string) []string {
	s.stat(folder) // for its watches
	names := s.other(folder).entries(s.disk, folder)
	for path := range s.buffers {
		if i, found := slices.BinarySearch(names, filepath.Base(path)); !found && filepath.Dir(path) == folder {
			names = slices.Insert(slices.Clip(names), i, filepath.Base(path))
		}
	}
	return names
}

func (o *other) entries(d *disk, folder string) []string {
	o.listed.Store(true)
	o.namesOnce.Do(func() {
		if d.past != nil {
			o.names = d.past.names(folder)
		} else if o.stat(d, folder).IsDir {
			d.source.watch(folder)
			entries, _ := os.ReadDir(folder) // what cannot be listed is empty
			for _, entry := range entries {
				o.names = append(o.names, entry.Name())
			}
		}
	})
	return o.names
}

// inheritOthers looks again at all the paths that old has looked at, and reports whether any has changed.
// It keeps those that are still wanted.
func (d *disk) inheritOthers(old *disk, suspect map[string]bool) (changed bool) {
	dropped := &disk{source: d.source, byPath: d.byPath, nested: d.nested, realRoot: d.realRoot}
	for key, value := range old.others.Range {
		path, then, now := key.(string), value.(*other), dropped
		if then.wanted.Load() {
			now = d
		}
		changed = then.stat(old, path) != now.stat(path) || changed
		if then.listed.Load() {
			changed = !slices.Equal(then.entries(old, path), now.other(path).entries(now, path)) || changed
		}
		if then.read.Load() {
			now.other(path).earlier = then.content(old, path, false)
			changed = !sameState(now.other(path).earlier, now.otherFile(path, suspect[path])) || changed
		}
	}
	for _, value := range d.others.Range {
		value.(*other).wanted.Store(false)
	}
	return changed
}
