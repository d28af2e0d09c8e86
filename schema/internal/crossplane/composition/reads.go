package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// A read names a field of the composite resource in a string.
type read struct {
	at     schema.Path
	within schema.Range
	// field has [schema.Any] for an item.
	field schema.Path
	// escapes means that the value goes on whole, and unsure that the text may also name something else.
	escapes, unsure bool
	// mayBeMethod is for a language in which strings and lists have members.
	mayBeMethod bool
}

// wholeResource is the read of code that may see every field.
var wholeResource = read{escapes: true}

// in returns the read's path as a kind has it, and the field that holds the last step. That is nil if the path ends earlier.
func (r read) in(root *schema.Field) (path schema.Path, holder *schema.Field) {
	for i, step := range r.field {
		if holder = root; step == schema.Any && holder.Is("array") {
			step = 0
		} else if step == schema.Any {
			step = "*"
		}
		if path, root = append(path, step), holder.Child(step); root == nil && i < len(r.field)-1 {
			return nil, nil
		}
	}
	return path, holder
}

// addedByCrossplane are in some composite resources only, and code that serves several sorts reads them all the same.
var addedByCrossplane = map[string][]string{
	"spec": {
		"claimRef", "compositionRef", "compositionRevisionRef", "compositionRevisionSelector", "compositionSelector", "compositionUpdatePolicy",
		"crossplane", "environmentConfigRefs", "publishConnectionDetailsTo", "resourceRefs", "writeConnectionSecretToRef",
	},
	"status": {"claimConditionTypes", "conditions", "connectionDetails", "crossplane"},
}

// undeclaredReads warns of each name that leads nowhere, whichever value it is read from.
func undeclaredReads(reads []read, kind *schema.Kind) (problems []schema.Problem) {
	type place struct {
		at     string
		within schema.Range
	}
	settled := map[place]bool{}
	var dead []read
	for _, r := range reads {
		path, holder := r.in(kind.Fields())
		key := r.field.Key()
		isAdded := len(path) == 2 && slices.Contains(addedByCrossplane[path[:1].Key()], key)
		isClosed := holder.Is("object") && !holder.Open && !holder.Embedded && holder.Child(key) == nil
		hasNoFields := holder != nil && len(holder.Types) > 0 && !holder.Is("object") && !r.mayBeMethod
		if key != "" && (isClosed || hasNoFields) && !isAdded && !r.unsure && (path[0] != "metadata" || len(holder.Properties) > 2) {
			dead = append(dead, r)
		} else {
			settled[place{r.at.String(), r.within}] = true
		}
	}
	for _, r := range dead {
		if at := (place{r.at.String(), r.within}); !settled[at] {
			settled[at] = true
			path, holder := r.in(kind.Fields())
			problem := schema.Warningf(schema.CodeUnresolvedReference, r.at, "%s has no field %s, so there is never a value to read", kind.Kind, schema.Shorten(path.String(), 120))
			problem = problem.In(r.within.Start, r.within.End).Suggest(path.Key(), holder.Names())
			problems = append(problems, problem)
		}
	}
	return problems
}

// referencesOf returns one for each read that a kind declares.
func referencesOf(reads []read, kind *schema.Kind) (found []schema.Reference) {
	for _, r := range reads {
		if path, holder := r.in(kind.Fields()); r.field.Key() != "" && holder.Child(path.Key()) != nil {
			escapes := r.escapes && holdsFields(holder.Child(path.Key()))
			found = append(found, schema.Reference{Path: r.at, Within: r.within, Kind: kind.GVK, Field: path, Escapes: escapes, Shared: r.unsure})
		}
	}
	return found
}

// AddedPaths returns, as JSONPaths, the fields that Crossplane may add to the schema of an XRD or its claim.
func AddedPaths() []string {
	paths := []string{".spec.resourceRef", ".spec.compositeDeletePolicy"}
	for holder, keys := range addedByCrossplane {
		for _, key := range keys {
			paths = append(paths, "."+holder+"."+key)
		}
	}
	return paths
}
