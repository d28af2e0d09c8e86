package schema

import (
	"slices"
)

// Some linked validators take more than linear time, and cannot be stopped in the middle of a call.
// Past these sizes, which real manifests seldom have, an object is first tried where it can be killed.
const (
	wieldyEntries = 500
	wieldySize    = 2 << 20
	// wieldyCode is for the sum of a template's long strings, which are compiled.
	wieldyCode, longString = 32 << 10, 4 << 10
)

// A bulk is how large an object is.
type bulk struct{ widest, size, code int }

func (b *bulk) add(value any) {
	const perValue = 8
	b.size += perValue
	switch value := value.(type) {
	case string:
		if b.size += len(value); len(value) > longString {
			b.code += len(value)
		}
	case []any:
		b.widest = max(b.widest, len(value))
		for _, item := range value {
			b.add(item)
		}
	case Object:
		b.widest = max(b.widest, len(value))
		for key, member := range value {
			b.size += len(key)
			b.add(member)
		}
	}
}

func bulkOf(object Object) (b bulk) {
	b.add(object)
	return b
}

func (b bulk) isUnwieldy(isTemplate bool) bool {
	return b.widest > wieldyEntries || b.size > wieldySize || isTemplate && b.code > wieldyCode
}

// rehearse says why an object must not be validated or derived in this process, if there is a reason.
// The answer holds for the view's later objects of that kind, which are trials of the same one.
func (v *View) rehearse(object Object, size bulk, outline Outline, choices []Choice) error {
	name := GVKOf(object).GroupKind()
	if v.registry.Rehearse == nil || !size.isUnwieldy(outline.Claims != nil) {
		return nil
	}
	if err, done := v.rehearsed[name]; done {
		return err
	}
	var templates []Object
	for _, choice := range choices {
		if choice.Entry != nil {
			templates = append(templates, choice.Entry.load())
		}
	}
	for _, used := range outline.Uses {
		for _, e := range slices.Concat(slices.Collect(v.registry.candidates(used, v.place))...) {
			templates = append(templates, e.load())
		}
	}
	err := v.registry.Rehearse(v.context, object, templates)
	if err != nil {
		v.reads[neverHolds.Name] = neverHolds.Stamp
	}
	if v.rehearsed == nil {
		v.rehearsed = map[GroupKind]error{}
	}
	v.rehearsed[name] = err
	return err
}
