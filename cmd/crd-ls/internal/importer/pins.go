package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/crd-ls/crd-ls/internal/filemode"
	"github.com/crd-ls/crd-ls/internal/filesize"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/workspace/catalog"
)

// maxRounds ends packages and charts that name ever new ones.
const maxRounds = 20

// PinOptions say how [Importer.FromPins] goes about it.
type PinOptions struct {
	// Vendor puts the content in the workspace. That holds from then on.
	Vendor bool
	// Update takes what each source has now, whatever the lock says.
	Update bool
	// Unsaved means that the workspace may have text that is never saved.
	Unsaved bool
	// TemplateKinds are the names of the kinds that define others.
	TemplateKinds []string
	// Wants looks at the workspace afresh.
	Wants func() pin.Wants
}

// FromPins fetches all that the workspace pins, and writes the lock. What has been fetched may name more, so it
// goes round until nothing is new. A source that fails is noted in the result, and costs only itself.
func (im *Importer) FromPins(ctx context.Context, options PinOptions) error {
	lock, err := im.readLock()
	if err != nil && !options.Update {
		return fmt.Errorf("%s cannot be read: %w; mend it, or write it anew with --update", pin.LockFile, err)
	}
	s := newStores(im.Root, options.Vendor)
	defer s.close()
	var wants pin.Wants
	settled := map[pin.Pin]bool{}
	for range maxRounds {
		wants = options.Wants()
		fresh := slices.DeleteFunc(slices.Clone(wants.Pins), func(p pin.Pin) bool { return settled[p] || p.HasCopy })
		if others := slices.DeleteFunc(slices.Clone(fresh), func(p pin.Pin) bool { return p.Kind == pin.Schema }); len(others) > 0 {
			fresh = others // their CRDs may make a schema needless
		}
		if len(fresh) == 0 || ctx.Err() != nil {
			break
		}
		for i, entry := range im.settleAll(ctx, fresh, lock, s, options) {
			if settled[fresh[i]] = true; entry.Digest != "" {
				lock = append(slices.DeleteFunc(lock, func(e pin.Entry) bool { return e.Pin == entry.Pin }), entry)
			}
		}
		if err := im.writeLock(lock); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	lock = im.withoutUnused(lock, wants, options)
	err = errors.Join(im.writeLock(lock), s.prune(lock))
	im.fetchEarlier(ctx, lock, wants, s, options)
	return err
}

// fetchEarlier puts into the cache what the base has locked of the pins that have moved since. Vendored content is read from git.
func (im *Importer) fetchEarlier(ctx context.Context, lock pin.Lock, wants pin.Wants, s *stores, options PinOptions) {
	var moved []pin.Pin
	for _, e := range wants.Earlier {
		if i := slices.IndexFunc(wants.Pins, e.IsVersionOf); i >= 0 && !s.vendors && !slices.Contains(lock, e) {
			e.Source = wants.Pins[i].Source // with its login
			moved = append(moved, e.Pin)
		}
	}
	options.Update = false
	im.settleAll(ctx, moved, wants.Earlier, s, options)
}

// withoutUnused keeps the old version of a pin for as long as the new one could not be fetched.
// While the workspace may name more than was seen, it drops nothing.
func (im *Importer) withoutUnused(lock pin.Lock, wants pin.Wants, options PinOptions) pin.Lock {
	outdated, isUnsure := lock.Outdated(wants.Pins), wants.Partial && !options.Update || len(im.Result().Failed) > 0
	return slices.DeleteFunc(lock, func(e pin.Entry) bool {
		switch {
		case slices.Contains(outdated, e), slices.ContainsFunc(wants.Pins, func(p pin.Pin) bool { return p.Public() == e.Pin }):
			return false
		case isUnsure, options.Unsaved && !slices.ContainsFunc(wants.Pins, e.IsVersionOf):
			im.note(&im.result.Kept, "%s", e.Pin)
			return false
		}
		im.note(&im.result.Dropped, "%s", e.Pin)
		return true
	})
}

// settleAll returns an entry for each pin, which is zero if that was not fetched.
func (im *Importer) settleAll(ctx context.Context, pins []pin.Pin, lock pin.Lock, s *stores, options PinOptions) []pin.Entry {
	entries := make([]pin.Entry, len(pins))
	var group errgroup.Group
	var done atomic.Int64
	group.SetLimit(parallelDownloads)
	for i, p := range pins {
		if obstacle := p.Obstacle(); obstacle != "" {
			im.note(&im.result.Skipped, "%s: %s", p, obstacle)
			done.Add(1)
			continue
		}
		group.Go(func() error {
			im.report("%d of %d: %s", done.Load()+1, len(pins), p)
			entry, err := im.settle(ctx, p, lock, s, options)
			if done.Add(1); err == nil {
				entries[i] = entry
			} else if ctx.Err() == nil {
				im.note(&im.result.Failed, "%s: %v", p, im.explain(err))
			}
			return nil
		})
	}
	_ = group.Wait() // each has noted its own failure
	return entries
}

func (im *Importer) settle(ctx context.Context, p pin.Pin, lock pin.Lock, s *stores, options PinOptions) (pin.Entry, error) {
	locked, isLocked := lock.Find(p)
	if !isLocked || options.Update {
		locked = pin.Entry{}
	} else if has, err := s.has(locked); has || err != nil {
		if err == nil {
			im.note(&im.result.AtHand, "%s", p)
		}
		return locked, err
	}
	got, err := im.fetch(ctx, p, locked)
	if err != nil {
		return locked, err
	}
	if locked.Digest != "" && got.digest != locked.Digest {
		return locked, errors.New("its content is no longer what the lock records; --update accepts the new one")
	}
	entry := pin.Entry{Pin: p.Public(), Digest: got.digest}
	if got.version != p.Version {
		entry.Resolved = got.version
	}
	if err := s.add(entry, func(b *bundle) error { return b.unpack(ctx, p, got.content, options.TemplateKinds) }); err != nil {
		return locked, err
	}
	if entry.Resolved != "" {
		im.note(&im.result.Fetched, "%s, as %s", p, entry.Resolved)
	} else {
		im.note(&im.result.Fetched, "%s", p)
	}
	return entry, nil
}

// A download is the content of a pin.
type download struct {
	version, digest string
	content         []byte
}

func digestOf(content []byte) string { return "sha256:" + pin.Hash(content) }

// fetch gets what an entry of the lock says, or if that is zero what the pin leads to now.
func (im *Importer) fetch(ctx context.Context, p pin.Pin, locked pin.Entry) (download, error) {
	if p.InRegistry() {
		return im.fromRegistry(ctx, p, locked)
	}
	l, err := parseLocation(p.Source)
	if err != nil {
		return download{}, err
	}
	if p.Kind == pin.Chart {
		return im.fromRepository(forRepository(ctx, l.url), l, p, locked)
	}
	content, err := im.download(ctx, l.url)
	if len(content) > filesize.Max {
		err = tooLarge(filesize.Max)
	}
	return download{digest: digestOf(content), content: content}, err
}

func (im *Importer) readLock() (pin.Lock, error) {
	info, err := im.Root.Stat(pin.LockFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !filemode.IsRegular(info): // reading a pipe would block
		return nil, errors.New("it is not a regular file")
	}
	content, err := im.Root.ReadFile(pin.LockFile)
	if err != nil {
		return nil, err
	}
	return pin.ParseLock(string(content))
}

// writeLock makes no file for a workspace that pins nothing.
func (im *Importer) writeLock(lock pin.Lock) error {
	if _, err := im.Root.Lstat(pin.LockFile); len(lock) == 0 && err != nil {
		return nil
	}
	_, err := catalog.File{Name: path.Base(pin.LockFile), Content: lock.Encode()}.Write(im.Root, path.Dir(pin.LockFile))
	return err
}
