// Package pinned finds the content that `crd-ls import --auto` has fetched for a workspace.
//
// Invariants:
//   - It only reads files.
//   - Content is used only if it is what the lock and its bundle's index say.
package pinned

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Pinner is a tool or a check that knows which objects name things from elsewhere.
type Pinner interface {
	// Filter picks the files that may hold such objects.
	Filter() files.Filter
	Pins(*query.Ctx, schema.Object) []pin.Pin
}

// maxDepth ends a walk through links that lead back.
const maxDepth = 32

type lockFile struct {
	pin.Lock
	err error
}

var locks = query.Define("pinned.lock", func(c *query.Ctx, _ query.All) (l lockFile) {
	content, err := files.Text(c, filepath.Join(files.Root(c), filepath.FromSlash(pin.LockFile)))
	if err == nil {
		l.Lock, l.err = pin.ParseLock(content)
	} else if !errors.Is(err, fs.ErrNotExist) {
		l.err = err
	}
	return l
})

// A Bundle is the folder of one entry of the lock.
type Bundle struct{ Folder, Digest string }

// Index returns false if the bundle is not there, or damaged.
func (b Bundle) Index(c *query.Ctx) (pin.Index, bool) {
	content, _ := files.Bytes(c, filepath.Join(b.Folder, pin.IndexName)) // no text is no index
	return pin.ParseIndex(content, b.Digest)
}

// Content returns the path of the chart, the file or the schema.
func (b Bundle) Content() string { return filepath.Join(b.Folder, pin.ContentName) }

// bundleOf returns a zero Bundle if no store has one.
func bundleOf(c *query.Ctx, e pin.Entry) Bundle {
	for _, store := range files.Stores(c) {
		if info := files.Stat.Get(c, filepath.Join(store, e.Folder())); info.IsDir {
			return Bundle{filepath.Join(store, e.Folder()), e.Digest}
		}
	}
	return Bundle{}
}

// Bundles returns those of all the lock's entries that are there, in order.
func Bundles(c *query.Ctx) (all []Bundle) {
	for _, e := range locks.Get(c, query.Whole).Lock {
		if b := bundleOf(c, e); b.Folder != "" && !slices.Contains(all, b) {
			all = append(all, b)
		}
	}
	return all
}

// A verification is what reading a bundle's content has shown.
type verification struct {
	Intact   bool
	Requires []pin.Pin
}

var verified = query.Define("pinned.verified", func(c *query.Ctx, b Bundle) verification {
	index, ok := b.Index(c)
	for _, name := range schema.SortedKeys(index.Files) {
		if ok && pin.IsContent(name) {
			content, err := files.Bytes(c, filepath.Join(b.Folder, filepath.FromSlash(name)))
			ok = err == nil && pin.Hash(content) == index.Files[name]
		}
	}
	return verification{ok && !b.hasForeign(c, index, pin.ContentName), index.Requires}
}).Stamped(query.StampOf).Saved()

func (b Bundle) hasForeign(c *query.Ctx, index pin.Index, name string) bool {
	at := filepath.Join(b.Folder, filepath.FromSlash(name))
	if index.Files[name] != "" {
		return false
	} else if info := files.Stat.Get(c, at); !info.IsDir || strings.Count(name, "/") > maxDepth {
		return info.Exists() && index.IsForeign(name)
	}
	return slices.ContainsFunc(files.Entries.Get(c, at), func(entry string) bool { return b.hasForeign(c, index, name+"/"+entry) })
}

// Outdated returns, by the folder of its bundle, each entry that stands in for another version of its pin.
func Outdated(c *query.Ctx, named []pin.Pin) map[string]pin.Pin {
	outdated := map[string]pin.Pin{}
	for _, e := range locks.Get(c, query.Whole).Outdated(named) {
		if b := bundleOf(c, e); b.Folder != "" {
			outdated[b.Folder] = e.Pin
		}
	}
	return outdated
}

// A Found is what is at hand for a pin.
type Found struct {
	// Path is that of the content. If it is empty, Reason says why, and Code is that of a finding about it.
	Path   string
	Reason string
	Code   schema.Code
	// Requires are the packages that it depends on.
	Requires []pin.Pin
}

// Problem returns the info for what is not at hand. The outcome says what follows from that: "not rendered".
func (f Found) Problem(outcome string) schema.Problem {
	return schema.Problem{Severity: schema.Info, Code: f.Code, Message: outcome + ": " + f.Reason}
}

// Find looks a pin up.
func Find(c *query.Ctx, p pin.Pin) Found {
	name := "the " + schema.Shorten(p.String(), 160)
	lacking := func(code schema.Code, format string, args ...any) Found {
		return Found{Code: code, Reason: fmt.Sprintf(format, args...) + "; run `crd-ls import --auto`"}
	}
	if obstacle := p.Obstacle(); obstacle != "" {
		return Found{Code: schema.CodeNotBuilt, Reason: name + " cannot be fetched, as " + obstacle}
	}
	lock := locks.Get(c, query.Whole)
	entry, isExact := lock.Find(p)
	switch {
	case lock.err != nil:
		return lacking(schema.CodeStalePin, "%s cannot be read: %v", pin.LockFile, lock.err)
	case entry.Digest == "":
		return lacking(schema.CodeNotFetched, "%s is not fetched", name)
	case !isExact:
		return lacking(schema.CodeStalePin, "%s is not fetched, as the lock has %s", name, schema.Quote(cmp.Or(entry.Version, entry.Resolved)))
	}
	b := bundleOf(c, entry)
	if b.Folder == "" {
		return lacking(schema.CodeStalePin, "%s is in the lock, and its content is not on this machine", name)
	}
	v := verified.Get(c, b)
	if !v.Intact {
		return lacking(schema.CodeStalePin, "the content of %s has changed since it was fetched", name)
	}
	return Found{Path: b.Content(), Requires: v.Requires}
}

// Holds reports whether a path lies in fetched content.
func Holds(c *query.Ctx, path string) bool {
	return slices.ContainsFunc(files.Stores(c), func(store string) bool {
		return files.Within(store, path) || !files.Within(files.Root(c), path) && files.Within(cmp.Or(files.Stat.Get(c, store).Resolved, store), path)
	})
}

// Shown is [files.Relative], but for a path in fetched content, which it gives from the top of that.
func Shown(c *query.Ctx, path string) string {
	if !Holds(c, path) {
		return files.Relative(c, path)
	}
	names := strings.Split(filepath.ToSlash(path), "/")
	for i := 1; i < len(names)-1; i++ {
		if names[i] == pin.ContentName && pin.IsBundleName(names[i-1]) {
			return strings.Join(names[i+1:], "/")
		}
	}
	return "a fetched file"
}

// IsTemplate reports whether a path is that of a template which came with fetched content.
func IsTemplate(c *query.Ctx, path string) bool {
	folder := filepath.Dir(filepath.Dir(path))
	return filepath.Base(folder) == pin.TemplatesName && pin.IsBundleName(filepath.Base(filepath.Dir(folder))) && Holds(c, path)
}

// Lock returns the entries of the lock, if that can be read.
func Lock(c *query.Ctx) pin.Lock { return locks.Get(c, query.Whole).Lock }
