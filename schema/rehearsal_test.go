package schema_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/schematest"
)

var longList = "[" + strings.Repeat("a, ", 600) + "]"

func TestWhatDoesNotEndInARehearsalIsNotStarted(t *testing.T) {
	f, rehearsals := newFoundry(t), 0
	f.Rehearse = func(_ context.Context, object schema.Object, templates []schema.Object) error {
		if rehearsals++; schema.GVKOf(object).Kind == "Box" && len(templates) != 1 {
			t.Errorf("an instance comes with %d templates", len(templates))
		}
		return errors.New("it was killed")
	}
	registry := f.registry(f.entry("/m", "Box", "string"), f.entry("/m", "Crate", "string", "more: "+longList))
	if _, problems := registry.View("/a").Validate(f.object(schematest.Thing("Box", "small"))); len(problems) > 0 || rehearsals > 0 {
		t.Errorf("an ordinary object gave %v after %d rehearsals", problems, rehearsals)
	}
	view := registry.View("/a")
	_, problems := view.Validate(f.object(schematest.Thing("Box", longList)))
	if len(problems) != 1 || problems[0].Code != schema.CodeLimitExceeded || f.system.Validated.Load() != 1 || view.Reads().Hold(registry) {
		t.Errorf("an unwieldy object gave %v, was validated all the same, or its verdict may be kept", problems)
	}
	found := registry.View("/a").Lookup(schematest.GVK("Crate"))
	if len(found.Choices) > 0 || !strings.Contains(found.Problems[0].Message, "it was killed") || f.system.Derived.Load() != 1 {
		t.Errorf("an unwieldy template gave %+v, or was derived all the same", found)
	}
}

func TestACancelledViewValidatesNothing(t *testing.T) {
	f := newFoundry(t)
	ctx, cancel := context.WithCancel(t.Context())
	view := f.registry(f.entry("/m", "Box", "string")).View("/a").WithContext(ctx)
	view.Fork().Validate(f.object(schematest.Thing("Box", "small")))
	cancel()
	view.Fork().Validate(f.object(schematest.Thing("Box", "small")))
	if got := f.system.Validated.Load(); got != 1 {
		t.Errorf("%d objects were validated, want 1", got)
	}
}
