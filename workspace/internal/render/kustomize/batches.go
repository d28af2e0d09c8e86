package kustomize

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Kustomize's time grows with the square of its objects, so a large build goes in batches. Each has some objects of its
// own. It also gets, only as context, those that affect them: what the steps on their way look up (batch_lookups.go),
// and what they share a name with (batch_ties.go). Both are guessed first. A batch is built again if a build shows that it lacked any.

// These are variables for the sake of tests.
var (
	batchSize = 100
	// budgetShare is how much of the whole build's work the batches may take.
	budgetShare = 0.5
)

var errIndivisible = errors.New("batches would be unreliable, or no faster")

// An outcome is that of the whole build, except that batches may give objects in another order, and another of several failures.
type outcome struct {
	buildReply
	// filesAt returns the files that give the failure, as far as a stage has them.
	filesAt func(stage) vettedFiles
}

func (s stage) build(c *query.Ctx, wanted detail) (outcome, error) {
	if s.objects > 3*batchSize {
		if result, err := s.buildInBatches(c); !errors.Is(err, errIndivisible) {
			return result, err
		}
	}
	reply, err := s.run(c, s.files(), wanted)
	return outcome{reply, stage.files}, err
}

// A batch is some objects, and the last build of them.
type batch struct {
	*part
	own           []*member
	reply         buildReply
	sizeWhenBuilt int
}

// A division is a stage as it is built in batches.
type division struct {
	*visitTree
	batches []*batch
	// common is in every batch.
	common *part
	// budget is the work that is left to spend. That of a build is the square of its size.
	budget int
}

func (s stage) buildInBatches(c *query.Ctx) (outcome, error) {
	t, err := newVisitTree(s)
	if err != nil {
		return outcome{}, err
	}
	size := len(t.members) + len(t.visits)
	d := &division{visitTree: t, common: t.indispensable(), budget: int(budgetShare * float64(size*size))}
	for own := range slices.Chunk(t.members, batchSize) {
		d.batches = append(d.batches, &batch{part: t.newPart(), own: own})
	}
	for {
		grown := d.addContext()
		if err := d.run(c, grown); err != nil {
			return outcome{}, err
		}
		if i := slices.IndexFunc(d.batches, func(b *batch) bool { return b.reply.Failure != "" }); i >= 0 {
			if failing, err := d.confirm(c, d.batches[i]); err != nil {
				return outcome{}, err
			} else if failing != nil && isBadReference(failing.reply.Failure) { // more objects can change which ones it may mean
				return outcome{}, errIndivisible
			} else if failing != nil {
				return outcome{failing.reply, failing.filesAt}, nil
			}
		} else if len(grown) == 0 {
			objects, err := d.objects()
			return outcome{buildReply: buildReply{Objects: objects}}, err
		} else if err := d.noteBuilt(); err != nil {
			return outcome{}, err
		}
	}
}

// addContext gives each batch what is known to affect it, and returns those that have grown since they were built.
func (d *division) addContext() (grown []*batch) {
	index := newTieIndex(d.visitTree)
	for _, source := range d.varSources { // a var takes its value after the references in it are updated
		d.common.take(index.affecting(source)...)
	}
	for _, b := range d.batches {
		b.add(d.common)
		for _, m := range b.own {
			b.take(append(index.affecting(m), m)...)
		}
		if b.size() > b.sizeWhenBuilt {
			grown = append(grown, b)
		}
	}
	return grown
}

// run builds some batches, if the budget allows.
func (d *division) run(c *query.Ctx, batches []*batch) error {
	for _, b := range batches {
		b.sizeWhenBuilt = b.size()
		d.budget -= b.sizeWhenBuilt * b.sizeWhenBuilt
	}
	if d.budget < 0 {
		return errIndivisible
	}
	errs := make([]error, len(batches))
	var isStopped atomic.Bool
	c.Each(len(batches), func(i int) {
		if b := batches[i]; !isStopped.Load() {
			if b.reply, errs[i] = d.stage.run(c, b.filesAt(d.stage), withTies); errs[i] != nil {
				isStopped.Store(true)
			}
		}
	})
	return cmp.Or(append(errs, c.Context().Err())...)
}

// confirm returns a batch whose failure no other batch mends. Or it returns nil, having found objects that all batches need.
func (d *division) confirm(c *query.Ctx, failing *batch) (*batch, error) {
	// bare has the kustomizations of the failing batch, with only the objects that they look up.
	bare := &batch{part: d.newPart()}
	bare.add(d.common)
	for v := range failing.visits {
		bare.enter(v)
	}
	if err := d.run(c, []*batch{bare}); err != nil || bare.reply.Failure == "" {
		return failing, err // the steps find all that they look up
	}
	// A step may look for an object that has got its name during the build. Then adding one of the batches to bare gets it further.
	var trials []*batch
	for _, b := range d.batches {
		trial := &batch{part: d.newPart()}
		trial.add(b.part)
		if trial.add(bare.part); trial.size() > b.sizeWhenBuilt || !b.reply.failsAs(bare.reply) {
			trials = append(trials, trial)
		}
	}
	if err := d.run(c, trials); err != nil {
		return nil, err
	}
	// Only a larger one is progress: the same objects can fail in another way, as kustomize updates references in no fixed order.
	i := slices.IndexFunc(trials, func(trial *batch) bool {
		return !trial.reply.failsAs(bare.reply) && trial.size() > bare.size()
	})
	switch {
	case i >= 0:
		d.common.add(trials[i].part)
		return nil, nil
	case bare.looksUpTwice(bare.reply.Failure): // a trial may have got past the first step, and failed alike at the second
		return nil, errIndivisible
	}
	return bare, nil
}

// noteBuilt gives each member what its own batch has made of it.
func (d *division) noteBuilt() error {
	for _, b := range d.batches {
		built := map[string]*builtObject{}
		for i, o := range b.reply.Objects {
			if d.byID[o.Origin] == nil || built[o.Origin] != nil { // a step has overwritten its origin
				return errIndivisible
			}
			built[o.Origin] = &b.reply.Objects[i]
		}
		for _, m := range b.own {
			m.built, m.isDropped = built[m.id], built[m.id] == nil
		}
	}
	return nil
}

func (d *division) objects() (objects []builtObject, err error) {
	for _, b := range d.batches {
		for _, o := range b.reply.Objects {
			if m := d.byID[o.Origin]; m.isDropped || !slices.Equal(m.built.Ties.Names, o.Ties.Names) { // it has another's origin
				return nil, errIndivisible
			}
		}
	}
	for _, m := range d.members {
		if !m.isDropped {
			o := *m.built
			o.Origin, o.Ties = m.originID, nil
			objects = append(objects, o)
		}
	}
	return objects, nil
}
