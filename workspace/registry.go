package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
)

// lazyRegistry is shared by the snapshots that have the same templates.
type lazyRegistry struct {
	once     sync.Once
	registry *schema.Registry
}

// Registry returns the templates of the snapshot.
func (s *Snapshot) Registry() *schema.Registry {
	s.registry.once.Do(func() { s.registry.registry = s.buildRegistry() })
	return s.registry.registry
}

// View returns the registry as a file sees it.
func (s *Snapshot) View(path string) *schema.View { return s.Registry().View(filepath.ToSlash(path)) }

// Templates returns the templates that a file holds now, broken or not.
func (s *Snapshot) Templates(f *File) []*schema.Entry {
	if !s.mayHoldTemplates(f) {
		return nil
	}
	return s.indexOf(f).entries
}

// Nameless returns a file's templates that are too broken to claim a kind.
func (s *Snapshot) Nameless(f *File) []*Source {
	if !s.mayHoldTemplates(f) {
		return nil
	}
	return s.indexOf(f).nameless
}

func (s *Snapshot) buildRegistry() *schema.Registry {
	files := s.overlaid(s.disk.defining)
	entries := make([][]*schema.Entry, len(files))
	parallel.For(context.Background(), len(files), func(i int) { entries[i] = s.Templates(files[i]) })
	asWritten := schema.NewRegistry(s.workspace.cluster, slices.Concat(entries...))
	mended := false
	for i, f := range files {
		if f.unsaved && s.mayHoldTemplates(f) {
			kept := s.withLastGood(f, asWritten)
			mended = mended || !slices.Equal(kept, entries[i])
			entries[i] = kept
		}
	}
	if !mended {
		return asWritten
	}
	return schema.NewRegistry(s.workspace.cluster, slices.Concat(entries...))
}

// withLastGood returns a buffer's templates, each broken one replaced by its last good state.
func (s *Snapshot) withLastGood(f *File, asWritten *schema.Registry) []*schema.Entry {
	index := s.indexOf(f)
	earlier := f.buffer.lastGood()
	saved := s.disk.byPath[f.Path]
	if saved != nil && saved.Hash == f.Hash {
		f.buffer.forgetGood()
		return index.entries
	}
	if earlier == nil && saved != nil {
		earlier = s.Templates(saved)
	}
	var good, broken []*schema.Entry
	for _, e := range index.entries {
		unchanged := slices.ContainsFunc(earlier, func(old *schema.Entry) bool { return old.Template == e.Template })
		if unchanged || asWritten.Derive(e).Err == nil {
			good = append(good, e)
		} else {
			broken = append(broken, e)
		}
	}
	if !index.damaged && len(broken) == 0 {
		f.buffer.keepGood(good)
		return good
	}
	for _, old := range earlier {
		if !overlaps(old, good) && asWritten.Derive(old).Err == nil {
			good = append(good, old)
		}
	}
	f.buffer.keepGood(good)
	return slices.Concat(good, slices.DeleteFunc(broken, func(e *schema.Entry) bool { return overlaps(e, good) }))
}

// overlaps reports whether any of others claims a kind that e claims.
func overlaps(e *schema.Entry, others []*schema.Entry) bool {
	for _, other := range others {
		for _, claim := range e.Claims {
			if _, same := other.Claim(claim.GroupKind); same {
				return true
			}
		}
	}
	return false
}
