package schema_test

import (
	"hash/crc32"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/schematest"
)

// A foundry makes registries in one cluster.
type foundry struct {
	*schema.Cluster
	t      *testing.T
	system *schematest.System
}

func newFoundry(t *testing.T) foundry {
	system := new(schematest.System)
	return foundry{schema.NewCluster("", system), t, system}
}

func (f foundry) object(text string) (object schema.Object) {
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		f.t.Fatal(err)
	}
	return object
}

func (f foundry) entry(place, kind, sizeType string, more ...string) *schema.Entry {
	text := schematest.Mould(kind, sizeType, more...)
	object := f.object(text)
	system, outline := f.Outline(object)
	return &schema.Entry{
		Template: schema.NewTemplate(system, outline, func() schema.Object { return object }),
		Place:    place, Stamp: uint64(crc32.ChecksumIEEE([]byte(text))), Imported: strings.Contains(place, "imported"),
	}
}

func (f foundry) registry(entries ...*schema.Entry) *schema.Registry {
	return schema.NewRegistry(f.Cluster, entries)
}

func TestNearestSoundCopyWins(t *testing.T) {
	f := newFoundry(t)
	nearestFirst := []string{"/a/b/here.yaml", "/a/b/beside.yaml", "/a/b/c/below.yaml", "/a/bb/cousin.yaml", "/far.yaml", "/a/b/imported.yaml"}
	entries := []*schema.Entry{f.entry("/a/b/here.yaml", "Box", "broken")}
	for i := range nearestFirst {
		place := nearestFirst[len(nearestFirst)-1-i]
		entries = append(entries, f.entry(place, "Box", "string"))
		found := f.registry(entries...).View("/a/b/here.yaml").Lookup(schematest.GVK("Box"))
		if len(found.Choices) != 1 || found.Choices[0].Entry != entries[i+1] || found.Problems != nil {
			t.Errorf("want the copy in %s alone, got %+v", place, found)
		}
	}
}

func TestEquallyNearCopiesAcceptWhatAnyAccepts(t *testing.T) {
	f := newFoundry(t)
	view := f.registry(f.entry("/a/m.yaml", "Box", "integer"), f.entry("/b/m.yaml", "Box", "string")).View("/box.yaml")
	for size, want := range map[string]int{"big": 0, "true": 1} {
		if _, problems := view.Validate(f.object(schematest.Thing("Box", size))); len(problems) != want {
			t.Errorf("size %s has the problems %v, want %d", size, problems, want)
		}
	}
}

func TestCycleSpoilsItsTemplatesWhoeverAsksFirst(t *testing.T) {
	f := newFoundry(t)
	entries := []*schema.Entry{
		f.entry("/m", "Box", "string", "uses: [Jar]"), f.entry("/m", "Jar", "string", "uses: [Tin, Box]"), f.entry("/m", "Pot", "string", "uses: [Pot]"),
		f.entry("/m", "Tin", "string"), f.entry("/m", "Can", "string", "uses: [Tin]"),
	}
	registry := f.registry(entries...)
	var askers sync.WaitGroup
	for i, e := range entries {
		askers.Go(func() {
			if err := registry.Derive(e).Err; (err != nil) != (i < 3) || err != nil && !strings.Contains(err.Error(), "would never exist") {
				t.Errorf("%s: %v", e.Claims[0].Kind, err)
			}
		})
	}
	askers.Wait()
}

func TestAnswersLastUntilWhatTheyReadChanges(t *testing.T) {
	f := newFoundry(t)
	box, jar := f.entry("/box", "Box", "string", "uses: [Jar]"), f.entry("/jar", "Jar", "string")
	readsOf := func(kind string) schema.Reads {
		view := f.registry(box, jar).View("/thing")
		view.Lookup(schematest.GVK(kind))
		return view.Reads()
	}
	hit, miss := readsOf("Box"), readsOf("Tin")
	withTin := f.registry(box, jar, f.entry("/tin", "Tin", "string"))
	if withTin.Derive(box); !hit.Hold(withTin) || f.system.Derived.Load() != 2 {
		t.Error("an unrelated template outdates an answer")
	}
	if miss.Hold(withTin) {
		t.Error("a new template does not outdate a miss")
	}
	if broken := f.registry(box, f.entry("/jar", "Jar", "broken")); hit.Hold(broken) || broken.Derive(box).Err == nil {
		t.Error("a change to a used template does not outdate its user")
	}
}

func TestPanicBecomesAProblem(t *testing.T) {
	f := newFoundry(t)
	for step, want := range map[string]schema.Code{"outline": schema.CodeUnknownKind, "derive": schema.CodeBrokenTemplate, "validate": schema.CodeInternalError} {
		view := f.registry(f.entry("/m", "Box", "string", "panic: "+step)).View("/box")
		if _, problems := view.Validate(f.object(schematest.Thing("Box", "big"))); len(problems) != 1 || problems[0].Code != want || schema.HasErrors(problems) {
			t.Errorf("a panic in %s gives %v, want %s and no error", step, problems, want)
		}
	}
}

func TestOverdueDerivationIsNeitherKeptNorStartedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFoundry(t)
		object := f.object(schematest.Mould("Box", "string"))
		system, outline := f.Outline(object)
		starts, release := new(atomic.Int32), make(chan struct{})
		entry := &schema.Entry{Place: "/m", Template: schema.NewTemplate(system, outline, func() schema.Object {
			starts.Add(1)
			<-release
			return object
		})}
		registry := f.registry(entry)
		derived := func() bool { return registry.View("/m").Lookup(schematest.GVK("Box")).Choices != nil }
		if first, second := derived(), derived(); first || second || starts.Load() != 1 {
			t.Errorf("a derivation that hangs gave a kind, or was started %d times", starts.Load())
		}
		close(release)
		synctest.Wait()
		if registry = f.registry(entry); !derived() {
			t.Error("the timeout was kept")
		}
	})
}
