package apply

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
)

// maxEntries bounds the lists and the errors of an update, as the linked merges take quadratic time.
const maxEntries = 2000

// An update is a replay over a stored object.
type update struct {
	replay
	manifest, stored, merged schema.Object
	// exists is false if the old manifest may have been refused.
	exists bool
}

// update amends the problems of a create. nulls are those among them that only the mode has.
func (r replay) update(manifest schema.Object, problems, nulls []schema.Problem) []schema.Problem {
	old := r.normalized(r.Old)
	isSame := reflect.DeepEqual(old, manifest)
	if isSame && !schema.HasErrors(problems) {
		return problems
	}
	if len(problems) > maxEntries || longestList(manifest) > maxEntries || longestList(old) > maxEntries {
		return append(problems, schema.Warningf(schema.CodeLimitExceeded, kindPath, "not checked as an update: it has over %d errors, or items in one list", maxEntries))
	}
	u := update{replay: r, manifest: manifest}
	u.store(old)
	if _, isCustom := r.Storage.(Custom); u.stored == nil || !u.exists && (isSame || !isCustom) {
		return problems
	}
	if stale := u.staleFields(); stale != nil && u.exists {
		return append(problems, stale...)
	}
	var merged schema.Object
	var err error
	if panicked := bug.Expect(func() { merged, err = u.mergeWith(old) }); panicked != nil { // kubectl panics too, on a key that is no scalar
		err = panicked
	}
	if u.merged = r.Read(merged, r.Mode); err != nil && u.exists && !schema.HasErrors(problems) && r.Mode != schema.ServerSide {
		// The error itself would quote values.
		return append(problems, schema.Errorf(schema.CodeRefusedUpdate, kindPath, "client-side apply cannot merge this into what was applied before; an item of a list may lack or repeat its key"))
	} else if err != nil || u.merged == nil {
		return problems
	}
	return u.judge(problems, nulls)
}

func longestList(value any) (longest int) {
	for _, member := range schema.Get[schema.Object](value) {
		longest = max(longest, longestList(member))
	}
	for i, item := range schema.Get[[]any](value) {
		longest = max(longest, i+1, longestList(item))
	}
	return longest
}

// store creates the old object under its own kind, and reads it under the new one.
func (u *update) store(old schema.Object) {
	sent := old
	if u.Mode != schema.ServerSide {
		sent = schema.WithoutNulls(old).(schema.Object)
	}
	if kind := u.OldKind; kind != nil && kind.Stored != nil {
		u.stored, _ = u.Create(u.ctx, kind.Stored(sent))
		first := schema.Request{Mode: u.Mode, Normalized: u.Normalized}
		u.exists = !schema.HasErrors(kind.Apply(old, first, kind.Validate(sent, u.kinds), u.kinds))
		return
	}
	u.stored, u.exists = u.Create(u.ctx, sent)
	if first := u.replay; u.exists && schema.GVKOf(old) == schema.GVKOf(u.manifest) {
		first.Old = nil
		u.exists = len(first.unsendable(old))+len(first.refusedNulls(old)) == 0
	}
}

// staleFields returns the problems of what the manifest says of the stored object, and of what that has kept from an older schema.
func (u *update) staleFields() (problems []schema.Problem) {
	written := func(object schema.Object, key string) string { return schema.Get[string](object, "metadata", key) }
	if version := written(u.manifest, "resourceVersion"); version != "" && version != "0" {
		problems = append(problems, schema.Errorf(schema.CodeInvalidValue, metadataPath.Child("resourceVersion"), "an update is refused unless its resourceVersion is the latest; remove it"))
	}
	if uid := written(u.manifest, "uid"); uid != "" && uid != written(u.Old, "uid") {
		problems = append(problems, schema.Errorf(schema.CodeInvalidValue, metadataPath.Child("uid"), "an update is refused unless its uid is the stored object's; remove it"))
	}
	if u.Mode != schema.ServerSide {
		return problems
	}
	for _, p := range u.misfits(u.stored, typed.AllowDuplicates) {
		at := translate(p.Path, u.stored, u.manifest)
		if !reflect.DeepEqual(schema.Get[any](u.stored, p.Path...), schema.Get[any](u.manifest, at...)) { // else the manifest has the same fault
			problems = append(problems, schema.Errorf(schema.CodeWrongType, at,
				"server-side apply cannot read the stored object, whose %s no longer fits the schema; mend it once with a client-side apply", schema.Subject(at)))
		}
	}
	return problems
}

// mergeWith merges the manifest into the stored object. Across the versions of a built-in kind it replaces that.
func (u *update) mergeWith(old schema.Object) (schema.Object, error) {
	_, isCustom := u.Storage.(Custom)
	if u.Replaces || !isCustom && old["apiVersion"] != u.manifest["apiVersion"] {
		return u.manifest, nil
	}
	old = maps.Clone(old)
	old["apiVersion"] = u.manifest["apiVersion"]
	manifest := u.manifest
	for _, key := range []string{"namespace", "uid", "resourceVersion", "managedFields", "creationTimestamp"} { // these say which object it is
		old, manifest = withMetadata(old, key, nil), withMetadata(manifest, key, nil)
	}
	if isCustom && u.Mode == schema.ServerSide { // it refuses the fields that the kind does not have, or no longer has
		old, manifest = keptIn(old, u.Read(old, u.Mode)).(schema.Object), keptIn(manifest, u.Read(manifest, u.Mode)).(schema.Object)
	}
	return u.merge(old, u.stored, manifest)
}

// judge keeps the problems that the update has too, makes warnings of the others, and adds its own.
func (u *update) judge(problems, nulls []schema.Problem) []schema.Problem {
	var own []schema.Problem
	if schema.HasErrors(problems) {
		own = append(u.Refusals(u.ctx, u.manifest), nulls...)
	}
	own = slices.DeleteFunc(own, func(p schema.Problem) bool { return p.Severity != schema.Error })
	var stay, added []schema.Problem
	for _, err := range u.errorsOf(u.merged) {
		described := u.Describe(u.merged, err)
		at := translate(described.Path, u.merged, u.manifest)
		same := slices.DeleteFunc(slices.Clone(own), func(p schema.Problem) bool { return !p.Path.HasPrefix(at...) && !at.HasPrefix(p.Path...) })
		switch {
		case strings.Contains(err.Detail, rulesSkipped):
			stay = append(stay, slices.DeleteFunc(same, func(p schema.Problem) bool { return p.Code != schema.CodeRuleFailed })...)
		case len(same) > 0:
			stay = append(stay, same...)
		case described.Severity == schema.Error && u.exists && len(added) < maxRefusals:
			added = append(added, u.refusal(err, described.Path))
		}
	}
	var misfits []schema.Problem
	if u.Mode == schema.ServerSide && len(own) > 0 {
		misfits = u.misfits(u.manifest)
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		isIt := func(q schema.Problem) bool { return q.Code == p.Code && q.Path.Equal(p.Path) }
		isFinal := p.Code == schema.CodeUnknownField || p.Path.HasPrefix("metadata") // the merge never sees these
		if !isFinal && slices.ContainsFunc(own, isIt) && !slices.ContainsFunc(stay, isIt) && !slices.ContainsFunc(misfits, func(q schema.Problem) bool { return p.Path.HasPrefix(q.Path...) }) {
			problems[i].Severity, problems[i].Message = schema.Warning, p.Message+" (accepted in this update, but not in a new object)"
		}
	}
	for i, p := range added {
		if !slices.ContainsFunc(added[:i], func(q schema.Problem) bool { return q.Path.Equal(p.Path) }) {
			problems = append(problems, p)
		}
	}
	return problems
}

// maxRefusals bounds those of one update, each of which takes trials to place.
const maxRefusals = 20

// errorsOf sorts them, as upstream ranges over maps.
func (u *update) errorsOf(merged schema.Object) field.ErrorList {
	errs := u.Update(u.ctx, u.stored, merged)
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	return errs
}

// keptIn returns a value without the entries that pruning has taken from it.
func keptIn(value, pruned any) any {
	members, isMapping := value.(schema.Object)
	if left, _ := pruned.(schema.Object); isMapping && left != nil {
		kept := schema.Object{}
		for key, member := range members {
			if _, has := left[key]; has {
				kept[key] = keptIn(member, left[key])
			}
		}
		return kept
	}
	items := slices.Clone(schema.Get[[]any](value))
	for i := range items {
		items[i] = keptIn(items[i], schema.Get[any](pruned, i))
	}
	if items == nil {
		return value
	}
	return items
}
