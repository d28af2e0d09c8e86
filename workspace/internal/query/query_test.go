package query

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"weak"

	"github.com/crd-ls/crd-ls/internal/bug"
)

// A world is some named texts, and a log of the work done on them.
type world struct {
	t     *testing.T
	store *Store
	texts map[string]string
	// latest is the newest revision.
	latest *Revision
	// during runs inside the query "upper".
	during func(*Ctx)

	mu   sync.Mutex
	work []string
}

var (
	theWorld = new(Given[*world])
	theTexts = new(Given[map[string]string])

	text = DefineProbe("text", func(c *Ctx, name string) string {
		c.RestsOn(name)
		return theTexts.Get(c)[name]
	}, StampOf)
	looked = DefineProbe("looked", func(c *Ctx, name string) int {
		did(c, "look "+name)
		return len(text.Get(c, name))
	}, StampOf)
	looker = Define("looker", looked.Get)
	upper  = Define("upper", func(c *Ctx, name string) string {
		w := did(c, "upper "+name)
		if w.during != nil {
			w.during(c)
		}
		return strings.ToUpper(text.Get(c, name))
	})
	length = Define("length", func(c *Ctx, name string) int {
		did(c, "length "+name)
		return len(text.Get(c, name))
	}).Stamped(StampOf)
	// summary follows the names that a text lists.
	summary = Define("summary", func(c *Ctx, list string) (s string) {
		did(c, "summary "+list)
		for name := range strings.FieldsSeq(text.Get(c, list)) {
			s += upper.Get(c, name)
		}
		return s
	}).Saved()
	doubled = Define("doubled", func(c *Ctx, name string) int {
		did(c, "doubled "+name)
		return 2 * length.Get(c, name)
	}).Saved()

	word  = DefinePart[string, *[64]byte]("word")
	words = Define("words", func(c *Ctx, name string) (parts []weak.Pointer[[64]byte]) {
		for w := range strings.FieldsSeq(text.Get(c, name)) {
			parts = append(parts, weak.Make(word.Get(c, w, func(c *Ctx) *[64]byte {
				did(c, "word "+w)
				return new([64]byte)
			})))
		}
		return parts
	})
)

func did(c *Ctx, what string) *world {
	w := theWorld.Get(c)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.work = append(w.work, what)
	return w
}

func newWorld(t *testing.T) *world {
	return &world{t: t, store: NewStore(), texts: map[string]string{}}
}

// with changes texts, given as pairs of name and text.
func (w *world) with(pairs ...string) *Revision {
	w.texts = maps.Clone(w.texts)
	for pair := range slices.Chunk(pairs, 2) {
		w.texts[pair[0]] = pair[1]
	}
	w.latest = w.store.Revise(theWorld.Is(w), theTexts.Is(w.texts))
	return w.latest
}

// typed changes one text, and says that nothing else has changed.
func (w *world) typed(name, content string) *Revision {
	w.texts = maps.Clone(w.texts)
	w.texts[name] = content
	w.latest = w.latest.ReviseBuffers([]string{name}, theWorld.Is(w), theTexts.Is(w.texts))
	return w.latest
}

func (w *world) ask(pairs ...string) *Ctx { return w.with(pairs...).Ask(w.t.Context()) }

// expect compares an answer, and the work since the last call.
func (w *world) expect(got, want any, work ...string) {
	w.t.Helper()
	if got != want || !slices.Equal(w.work, work) {
		w.t.Errorf("got %v by %q, want %v by %q", got, w.work, want, work)
	}
	w.work = nil
}

func TestOnlyWhatWasReadMakesAnAnswerStale(t *testing.T) {
	w := newWorld(t)
	w.expect(summary.Get(w.ask("list", "a b", "a", "x"), "list"), "X", "summary list", "upper a", "upper b")
	w.expect(summary.Get(w.ask("other", "z"), "list"), "X")
	w.expect(summary.Get(w.ask("b", "y"), "list"), "XY", "summary list", "upper b")
	w.expect(summary.Get(w.ask("a", "y", "b", "x"), "list"), "YX", "summary list", "upper a", "upper b")
	w.expect(summary.Get(w.ask("list", "b"), "list"), "X", "summary list")
	w.expect(summary.Get(w.ask("a", "z"), "list"), "X")
}

func TestEqualStampSparesReaders(t *testing.T) {
	w := newWorld(t)
	w.expect(doubled.Get(w.ask("a", "x"), "a"), 2, "doubled a", "length a")
	w.expect(doubled.Get(w.ask("a", "y"), "a"), 2, "length a")
	w.expect(doubled.Get(w.ask("a", "yz"), "a"), 4, "length a", "doubled a")
}

func TestEditOfAnotherBufferNeedsNoTest(t *testing.T) {
	w := newWorld(t)
	w.expect(looker.Get(w.ask("a", "x"), "a"), 1, "look a")
	w.expect(looker.Get(w.typed("other", "y").Ask(t.Context()), "a"), 1)
	w.typed("a", "yz")
	w.expect(looker.Get(w.typed("other", "z").Ask(t.Context()), "a"), 2, "look a", "look a")
	w.with()
	w.expect(looker.Get(w.typed("other", "").Ask(t.Context()), "a"), 2, "look a")
}

func TestOlderRevisionDoesNotDisplaceTheNewer(t *testing.T) {
	w := newWorld(t)
	older, newer := w.ask("a", "x"), w.ask("a", "y")
	w.expect(upper.Get(newer, "a"), "Y", "upper a")
	w.expect(upper.Get(older, "a"), "X", "upper a")
	w.expect(upper.Get(newer, "a")+upper.Get(older, "a")+upper.Get(w.ask(), "a"), "YXY")
}

func TestCancelledAnswerIsKeptOnlyIfItRanToItsEnd(t *testing.T) {
	for name, test := range map[string]struct {
		during func(*Ctx)
		again  []string
	}{
		"never asked":  {nil, nil},
		"asked":        {func(c *Ctx) { c.Cancelled() }, []string{"summary list", "upper a"}},
		"loop":         {func(c *Ctx) { c.Each(1, func(int) {}) }, []string{"summary list", "upper a"}},
		"lent context": {func(c *Ctx) { c.Context() }, []string{"summary list", "upper a"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			r := w.with("list", "a", "a", "x")
			w.during = test.during
			w.expect(summary.Get(r.Ask(ctx), "list"), "X", "summary list", "upper a")
			w.expect(summary.Get(r.Ask(t.Context()), "list"), "X", test.again...)
		})
	}
}

func TestVolatileAnswerLastsOneRevisionAndIsNotSaved(t *testing.T) {
	w := newWorld(t)
	w.during = (*Ctx).Volatile
	c := w.ask("list", "a", "a", "x")
	w.expect(summary.Get(c, "list")+summary.Get(c, "list"), "XX", "summary list", "upper a")
	r := w.typed("other", "y")
	w.expect(summary.Get(r.Ask(t.Context()), "list"), "X", "summary list", "upper a")
	later := w.reloaded(r)
	later.expect(summary.Get(later.ask(), "list"), "X", "summary list", "upper a")
}

// reloaded returns the world as another process finds it.
func (w *world) reloaded(r *Revision) *world {
	data, err := r.Save()
	if err != nil {
		w.t.Fatal(err)
	}
	later := newWorld(w.t)
	later.texts = w.texts
	if err := later.with().Load(data); err != nil {
		w.t.Fatal(err)
	}
	return later
}

func TestLoadedAnswersAreTestedLikeOthers(t *testing.T) {
	w := newWorld(t)
	r := w.with("list", "a b", "a", "x", "b", "y")
	summary.Get(r.Ask(t.Context()), "list")
	doubled.Get(r.Ask(t.Context()), "a")

	w = w.reloaded(r)
	w.expect(summary.Get(w.ask(), "list"), "XY")
	w.expect(upper.Get(w.ask(), "a"), "X", "upper a") // its value was not saved
	w.expect(summary.Get(w.ask(), "list"), "XY")
	if data, err := w.with().Save(); data != nil || err != nil {
		t.Errorf("with nothing new, Save gave %d bytes and %v", len(data), err)
	}
	r = w.with("b", "z")
	w.expect(summary.Get(r.Ask(t.Context()), "list"), "XZ", "summary list", "upper b")

	w = w.reloaded(r)
	w.expect(doubled.Get(w.ask("a", "q"), "a"), 2, "length a") // it survived a run that did not ask for it
	if w.with().Load([]byte("nonsense")) == nil {
		t.Error("nonsense was loaded")
	}
}

func TestPartLivesWhileItIsRead(t *testing.T) {
	w := newWorld(t)
	first := words.Get(w.ask("a", "x y"), "a")
	runtime.GC()
	w.expect(words.Get(w.ask("a", "z y"), "a")[1], first[1], "word x", "word y", "word z")
	runtime.GC()
	if first[0].Value() != nil || first[1].Value() == nil {
		t.Error("only the part that is still read must be kept")
	}
	w.with("a", "").Sweep(t.Context())
	runtime.GC()
	if first[1].Value() != nil {
		t.Error("a stale answer outlived the sweep")
	}
	runtime.KeepAlive(w)
}

func TestPanicAndCycleLeaveTheStoreUsable(t *testing.T) {
	w := newWorld(t)
	c := w.ask("a", "x")
	w.during = func(c *Ctx) { upper.Get(c, "a") }
	if err := bug.Expect(func() { upper.Get(c, "a") }); err == nil || !strings.Contains(err.Error(), "upper(a) reads itself") {
		t.Errorf("a cycle gave %v", err)
	}
	w.during = nil
	w.expect(upper.Get(c, "a"), "X", "upper a", "upper a")
}

func TestEveryRevisionGetsItsOwnAnswers(t *testing.T) {
	w, random := newWorld(t), rand.New(rand.NewPCG(1, 2))
	w.during = func(c *Ctx) { c.Cancelled() }
	var askers sync.WaitGroup
	for i := range 2000 {
		name := func() string { return fmt.Sprint(random.IntN(4)) }
		if i%20 == 0 {
			w.with(name(), name())
		}
		r := w.typed(name(), name()+" "+name())
		texts, asked := w.texts, name()
		ctx, cancel := context.WithCancel(t.Context())
		askers.Go(func() { summary.Get(r.Ask(ctx), asked) })
		askers.Go(cancel)
		askers.Go(func() { r.Sweep(ctx) })
		askers.Go(func() {
			want := ""
			for name := range strings.FieldsSeq(texts[asked]) {
				want += texts[name]
			}
			if got := summary.Get(r.Ask(t.Context()), asked); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	askers.Wait()
}
