package importer

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/internal/filemode"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/workspace/catalog"
)

// stores are the folders of a workspace's bundles. New ones go to the target, which is made when it is first needed.
type stores struct {
	workspace *os.Root
	vendors   bool
	target    func() (*os.Root, error)
	opened    *os.Root
	// mu keeps two pins with the same content from replacing each other's bundle.
	mu sync.Mutex
}

func newStores(workspace *os.Root, vendor bool) *stores {
	_, err := workspace.Lstat(pin.VendorFolder)
	s := &stores{workspace: workspace, vendors: vendor || err == nil}
	s.target = sync.OnceValues(func() (_ *os.Root, err error) {
		s.opened, err = s.open()
		return s.opened, err
	})
	return s
}

func (s *stores) open() (*os.Root, error) {
	if s.vendors {
		// Git must leave line ends and all files as they are, or they would no longer verify.
		for name, content := range map[string]string{".gitattributes": "* -text linguist-vendored\n", ".gitignore": "!*\n*.tmp\n"} {
			if _, err := (catalog.File{Name: name, Content: []byte(content)}).Write(s.workspace, pin.VendorFolder); err != nil {
				return nil, err
			}
		}
		// Many repositories ignore every folder of this name.
		if _, err := s.workspace.Lstat(path.Join(path.Dir(pin.VendorFolder), ".gitignore")); err != nil {
			if _, err := (catalog.File{Name: ".gitignore", Content: []byte("!/vendor/\n")}).Write(s.workspace, path.Dir(pin.VendorFolder)); err != nil {
				return nil, err
			}
		}
		return s.workspace.OpenRoot(pin.VendorFolder)
	}
	folder := pin.CacheFolder()
	if folder == "" {
		return nil, errors.New("there is no cache folder; set " + pin.CacheVariable + ", or use --vendor")
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(folder)
}

func (s *stores) close() {
	if s.opened != nil {
		_ = s.opened.Close() // nothing is buffered in it
	}
}

// has reports whether the target has an entry's bundle, after copying it there from the cache if that helps.
func (s *stores) has(e pin.Entry) (bool, error) {
	target, err := s.target()
	if err != nil || readBundle(target.FS(), e, nil) == nil {
		return err == nil, err
	}
	cache := os.DirFS(pin.CacheFolder())
	if !s.vendors || readBundle(cache, e, nil) != nil {
		return false, nil
	}
	return true, s.add(e, func(b *bundle) error { return readBundle(cache, e, b) })
}

var errDamaged = errors.New("the bundle is damaged")

// readBundle verifies every file of a bundle, and copies it into another if that is not nil.
func readBundle(store fs.FS, e pin.Entry, into *bundle) error {
	read := func(name string) []byte {
		if info, err := fs.Stat(store, path.Join(e.Folder(), name)); err != nil || !filemode.IsRegular(info) {
			return nil
		}
		content, _ := fs.ReadFile(store, path.Join(e.Folder(), name)) // its hash tells
		return content
	}
	index, ok := pin.ParseIndex(read(pin.IndexName), e.Digest)
	if !ok {
		return errDamaged
	}
	for name, hash := range index.Files {
		content := read(name)
		if content == nil || pin.Hash(content) != hash {
			return errDamaged
		}
		if into != nil {
			if err := into.write(name, content); err != nil {
				return err
			}
		}
	}
	if into != nil {
		into.Index = index
	}
	return fs.WalkDir(store, e.Folder(), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && index.IsForeign(strings.TrimPrefix(name, e.Folder()+"/")) {
			return errDamaged
		}
		return err
	})
}

// add fills a bundle under another name, and renames it when it is whole.
func (s *stores) add(e pin.Entry, fill func(*bundle) error) (err error) {
	target, err := s.target()
	if err != nil {
		return err
	}
	if !e.IsValid() {
		return errors.New("its digest is no SHA-256")
	}
	temporary := e.Folder() + "." + rand.Text()[:8] + ".tmp"
	if err := target.Mkdir(temporary, 0o755); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.RemoveAll(temporary)) }()
	folder, err := target.OpenRoot(temporary)
	if err != nil {
		return err
	}
	b := &bundle{Index: pin.NewIndex(e.Digest), folder: folder}
	if err = fill(b); err == nil {
		index, _ := json.MarshalIndent(b.Index, "", " ") // it came from JSON
		err = folder.WriteFile(pin.IndexName, append(index, '\n'), 0o644)
	}
	if err := errors.Join(err, folder.Close()); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if readBundle(target.FS(), e, nil) == nil { // another pin or another run has brought it
		return nil
	}
	if err := target.RemoveAll(e.Folder()); err != nil {
		return err
	}
	return target.Rename(temporary, e.Folder())
}

// prune removes the vendored bundles that the lock no longer has. Those in the cache may be other workspaces'.
func (s *stores) prune(lock pin.Lock) error {
	entries, _ := fs.ReadDir(s.workspace.FS(), pin.VendorFolder) // most workspaces have none
	for _, entry := range entries {
		if !pin.IsBundleName(entry.Name()) || slices.ContainsFunc(lock, func(e pin.Entry) bool { return e.Folder() == entry.Name() }) {
			continue
		}
		target, err := s.target()
		if err == nil {
			err = target.RemoveAll(entry.Name())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
