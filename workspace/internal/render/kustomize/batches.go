package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Kustomize's time grows with the square of its objects, so a large build goes in batches where that cannot change it.
// Unless a step copies fields or gives new names, an object bears only on those that have its name in their text. So each
// batch is built with the objects that it or a kustomization names. Those are only context, and their results are dropped.
//
// There are two exceptions, to check against a new kustomize. Its namespace transformer renames every Namespace. And its
// nameref filter asks, for a subject or a webhook's service, whether any object at all was written in that namespace.

// batchSize is a variable for the sake of tests.
var batchSize = 100

// An outcome is that of the whole build.
type outcome struct {
	buildReply
	// failing, if set, are the ids of a few objects that give the same failure.
	failing map[string]bool
	// isSlow means that a build of all objects does not end in time.
	isSlow bool
}

// runAll builds the overlay with all its steps. A batch's failure counts only if the whole build has it too, or is stopped.
func (p *Plan) runAll(c *query.Ctx) (outcome, error) {
	fs := p.fileSystem(len(p.steps))
	var batched outcome
	if p.objects > 3*batchSize && p.isDivisible() {
		var ok bool
		if batched, ok = p.runInBatches(c, fs); ok && batched.Failure == "" {
			return batched, nil
		}
	}
	whole, err := p.run(c, fs, false)
	if batched.isSlow = err != nil; batched.Failure != "" && (batched.isSlow || whole.Failure == batched.Failure) {
		return batched, nil
	}
	return outcome{buildReply: whole}, err
}

// runInBatches stops at the first failure. ok is false if only the whole build can tell.
func (p *Plan) runInBatches(c *query.Ctx, fs vettedFiles) (result outcome, ok bool) {
	origins := p.origins()
	batches := p.batches(origins)
	replies := make([]buildReply, len(batches))
	var hasFailed atomic.Bool
	c.Each(len(batches), func(i int) {
		if hasFailed.Load() {
			return
		}
		var err error
		if replies[i], err = p.run(c, p.withOnly(fs, batches[i].taken), false); err != nil || replies[i].Failure != "" {
			hasFailed.Store(true)
		}
	})
	if i := slices.IndexFunc(replies, func(reply buildReply) bool { return reply.Failure != "" }); i >= 0 {
		return outcome{buildReply: replies[i], failing: batches[i].taken}, true
	}
	seen := map[document.Identity]bool{}
	for i, reply := range replies {
		for _, o := range reply.Objects {
			if origins[o.Origin] == nil {
				return outcome{}, false
			} else if !slices.Contains(batches[i].own, o.Origin) {
				continue
			}
			id := o.identity()
			if seen[id] { // two may have come to have one name
				return outcome{}, false
			}
			seen[id], result.Objects = true, append(result.Objects, o)
		}
	}
	return result, batches != nil && !hasFailed.Load()
}

func (o builtObject) identity() document.Identity {
	var head struct {
		Kind     string
		Metadata struct{ Name, Namespace string }
	}
	_ = json.Unmarshal(o.JSON, &head) // what has another type stays empty
	return document.Identity{Kind: head.Kind, Namespace: cmp.Or(head.Metadata.Namespace, "default"), Name: head.Metadata.Name}
}

// withOnly returns the files with only some of the objects that are read from them.
func (p *Plan) withOnly(fs vettedFiles, taken map[string]bool) vettedFiles {
	fs.Texts = maps.Clone(fs.Texts)
	for path, s := range p.sources {
		var text []byte
		for _, id := range s.ids {
			if taken[id] {
				text = append(text, s.origins[id].text...)
			}
		}
		fs.Texts[path] = text
	}
	return fs
}
