package registry

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// edited gives the buffers that may hold templates and are not saved.
var edited = query.DefineProbe("registry.edited", func(c *query.Ctx, _ query.All) (paths []string) {
	for _, f := range files.Current.Get(c).Open() {
		if f.Edited && files.Matches(c, f.Path, filterName) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}, query.StampOf)

// epochOf tells the times between two saves of a buffer apart.
var epochOf = query.DefineProbe("registry.epoch", func(c *query.Ctx, path string) int {
	if f := files.Current.Get(c).Listed(path); f != nil && f.Buffer != nil {
		return f.Epoch
	}
	return 0
}, query.StampOf)

// A history is what a buffer's templates stand for in the registry.
type history struct {
	entries []*schema.Entry
	// good are those that the next edit can fall back on, within the same epoch.
	good  []*schema.Entry
	epoch int
}

// lastGood gives a buffer's templates, each broken one replaced by its last good
// state. It is the one query that reads its own earlier answer.
var lastGood *query.Query[string, history]

func init() { lastGood = query.Define("registry.lastGood", withLastGood) }

func withLastGood(c *query.Ctx, path string) history {
	now, epoch := contents.Get(c, version{Path: path}), epochOf.Get(c, path)
	if files.Content.Get(c, path).Stamp() == files.SavedContent.Get(c, path).Stamp() {
		return history{entries: now.Entries}
	}
	before, _ := lastGood.Latest(c, path)
	earlier := before.good
	if before.epoch != epoch {
		earlier = contents.Get(c, version{Path: path, Saved: true}).Entries
	}
	written := asWritten.Get(c, query.Whole)
	var good, broken []*schema.Entry
	for _, e := range now.Entries {
		unchanged := slices.ContainsFunc(earlier, func(old *schema.Entry) bool { return old.Template == e.Template })
		if unchanged || written.Derive(e).Err == nil {
			good = append(good, e)
		} else {
			broken = append(broken, e)
		}
	}
	if !now.damaged && len(broken) == 0 {
		return history{good, good, epoch}
	}
	for _, old := range earlier {
		if !overlaps(old, good) && written.Derive(old).Err == nil {
			good = append(good, old)
		}
	}
	broken = slices.DeleteFunc(broken, func(e *schema.Entry) bool { return overlaps(e, good) })
	return history{slices.Concat(good, broken), good, epoch}
}

// InEffect is [In], with the last good state in place of each template that an unsaved edit has broken.
func InEffect(c *query.Ctx, path string) Contents {
	found := In(c, path)
	if slices.Contains(edited.Get(c, query.Whole), path) {
		if good := lastGood.Get(c, path).entries; !slices.Equal(good, found.Entries) {
			return Contents{Entries: good}
		}
	}
	return found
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
