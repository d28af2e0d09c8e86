// Package apply says how the verdict on an apply or an update differs from that on a create.
// It replays the merge with the linked code, and leaves validation to each kind's [Storage].
//
// Invariant: an old manifest that its own kind refuses may never have been stored, so a change to it is never a refused update.
package apply

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

// A Storage is what the server does with the objects of one version of a kind. No method changes its arguments.
type Storage interface {
	// Refusals is the server's own verdict on a create, without that of webhooks and controllers.
	Refusals(context.Context, schema.Object) []schema.Problem
	// Types is for server-side apply. It is nil for a kind that is answered and never stored.
	Types() managedfields.TypeConverter
	// Create returns what is stored of a manifest of any version, in this version, or nil if that cannot be told.
	Create(context.Context, schema.Object) (stored schema.Object, accepted bool)
	// Read returns a merged object pruned and defaulted, or nil if it cannot be decoded.
	Read(schema.Object, schema.Mode) schema.Object
	Update(ctx context.Context, stored, merged schema.Object) field.ErrorList
	// Describe places and words an error of Update.
	Describe(schema.Object, *field.Error) schema.Problem
	// Size returns about how many bytes an object takes in etcd.
	Size(schema.Object) int
}

// A Typed storage is that of a built-in kind.
type Typed interface {
	// GoValue has the tags that a strategic merge goes by.
	GoValue() any
}

// A Custom storage is that of a kind which a CRD serves.
type Custom interface {
	// RefusedNulls returns the problems of the nulls that a create drops, and server-side apply keeps.
	RefusedNulls(schema.Object) []schema.Problem
}

// With returns a [schema.Kind]'s Apply. The storage is nil for a kind that cannot be checked.
func With(storage func() Storage) func(schema.Object, schema.Request, []schema.Problem, schema.Resolver) []schema.Problem {
	return func(object schema.Object, request schema.Request, created []schema.Problem, kinds schema.Resolver) []schema.Problem {
		r := replay{Storage: storage(), Request: request, ctx: cost.Context(kinds), kinds: kinds}
		if r.Storage == nil || slices.ContainsFunc(created, isUnchecked) {
			return created
		}
		return r.verdict(r.normalized(object), created)
	}
}

func isUnchecked(p schema.Problem) bool {
	return p.Code == schema.CodeLimitExceeded || p.Code == schema.CodeInternalError || p.Code == schema.CodeBrokenTemplate && p.Path.HasPrefix("kind")
}

// A replay is one request to one storage.
type replay struct {
	Storage
	schema.Request
	ctx   context.Context
	kinds schema.Resolver
}

func (r replay) verdict(object schema.Object, created []schema.Problem) []schema.Problem {
	unsent := besides(created, r.unsendable(object))
	nulls := besides(slices.Concat(created, unsent), r.refusedNulls(object))
	problems := slices.Concat(created, nulls)
	if r.Old != nil && len(unsent) == 0 {
		return r.update(object, problems, nulls)
	}
	isRefused := func(p schema.Problem) bool {
		return p.Code == schema.CodeServerWarning && slices.ContainsFunc(unsent, func(q schema.Problem) bool { return p.Path.HasPrefix(q.Path...) })
	}
	return append(slices.DeleteFunc(problems, isRefused), unsent...)
}

// besides returns those of some problems that are at no place which has an error already.
func besides(known, more []schema.Problem) []schema.Problem {
	if len(more) == 0 {
		return nil
	}
	faulty := map[string]bool{}
	for _, p := range known {
		if p.Severity == schema.Error && p.Code != schema.CodeMissingField {
			faulty[p.Path.String()] = true
		}
		if p.Severity == schema.Error && slices.Contains([]schema.Code{schema.CodeDuplicateValue, schema.CodeMissingField, schema.CodeUnknownField}, p.Code) {
			faulty[itemOf(p.Path).String()], faulty[p.Path.String()] = true, true
		}
	}
	return slices.DeleteFunc(more, func(p schema.Problem) bool {
		for end := range len(p.Path) {
			if faulty[p.Path[:end+1].String()] && (end+1 == len(p.Path) || p.Code == schema.CodeWrongType) {
				return true
			}
		}
		return false
	})
}

// itemOf returns the item of a list that a path is a field of, or else the path.
func itemOf(at schema.Path) schema.Path {
	if parent := at.Parent(); len(parent) > 0 && at.Key() != "" && parent.Key() == "" {
		return parent
	}
	return at
}
