package admission

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// A policy names no field, so the place of an objection is found by trial: a part
// of the object is removed, and the rule is asked again. These bound the trials.
const (
	trialsPerObject    = 3000
	trialsPerObjection = 400
)

// A locator finds the places of the objections to one object.
type locator struct {
	written schema.Object
	trials  int
}

// place returns a path in the object that an objection is about. It ends in a mapping if something is missing there.
func (l *locator) place(s saying) schema.Path {
	if s.At != nil || s.rule.Validate == nil {
		return s.At
	}
	search := &search{saying: s, object: s.on.Object, trials: min(l.trials, trialsPerObjection)}
	l.trials -= search.trials
	withinLimits(s.rule, func(ctx context.Context) {
		search.ctx, search.others = ctx, s.rule.Validate(ctx, s.on)
		search.descend(nil, nil, changed)
	})
	l.trials += search.trials
	var best suspect
	for _, one := range search.suspects {
		if one.rank = l.rank(s, one); one.rank > best.rank {
			best = one
		}
	}
	switch {
	case best.at == nil || best.at.Equal(request.NamePath) || best.at.Equal(request.NamespacePath):
		best.at = placeOfMissing(s, best.at)
	case best.isOnlyQuoted(s):
		best.at = best.at.Parent()
	}
	return namedBelow(s, best.at)
}

// namedBelow leads on through the keys that a message names: a rule may object to a field, and to its absence too.
func namedBelow(s saying, at schema.Path) schema.Path {
	for _, key := range schema.SortedKeys(schema.Get[schema.Object](s.on.Object, at...)) {
		if key != "name" && !at.HasPrefix("metadata") && request.HasWord(s.Message, key) {
			return namedBelow(s, at.Child(key))
		}
	}
	return at
}

// A suspect is a part without which the objection is gone, and that has no such part itself.
type suspect struct {
	at     schema.Path
	value  any
	result result
	rank   int
}

// isOnlyQuoted reports whether it is the name by which a message calls an item that lacks something.
func (one suspect) isOnlyQuoted(s saying) bool {
	name, _ := one.value.(string)
	return one.at.Key() == "name" && one.at.Parent().Key() == "" && strings.Contains(s.Message, name)
}

func (l *locator) rank(s saying, one suspect) (rank int) {
	_, isWritten := s.on.Origin.Child(one.at...).Find(l.written)
	_, isMapping := one.value.(schema.Object)
	for _, isLikely := range []bool{ // the weightiest first
		!one.at.Equal(request.NamePath) && !one.at.Equal(request.NamespacePath),
		!one.isOnlyQuoted(s),
		request.HasWord(s.Message, one.at.Key()) || !isMapping && request.HasWord(s.Message, fmt.Sprint(one.value)),
		one.result == cured,
		isWritten,
		!one.at.HasPrefix("metadata"),
		true,
	} {
		if rank *= 2; isLikely {
			rank++
		}
	}
	return rank
}

// placeOfMissing goes by the words of a rule for which no part matters, or only the name.
func placeOfMissing(s saying, name schema.Path) schema.Path {
	for _, text := range []string{strings.ToLower(s.Message), s.Code} {
		for _, word := range []string{"label", "annotation"} {
			if strings.Contains(text, word) {
				return schema.Path{"metadata", word + "s"}
			}
		}
		if name != nil && text != s.Code && request.HasWord(text, name.Key()) {
			return name
		}
	}
	if name != nil && !strings.Contains(s.Code, "object.spec") {
		return name
	} else if s.on.Object["spec"] != nil {
		return schema.Path{"spec"}
	}
	return schema.Path{"kind"}
}

// A result is what becomes of an objection in a trial.
type result int

const (
	stands result = iota
	// changed means that the rule has another objection in its place.
	changed
	cured
)

// A search is for the place of one objection.
type search struct {
	saying
	ctx context.Context
	// object has lost the items of lists that the objection can do without.
	object schema.Object
	// others are all that the rule says of the whole object.
	others   []request.Answer
	trials   int
	suspects []suspect
}

// try asks the rule about the object without a part. Past the limits nothing seems to matter.
func (s *search) try(at schema.Path) (schema.Object, result) {
	if s.trials == 0 || s.ctx.Err() != nil {
		return s.object, stands
	}
	s.trials--
	object, outcome := without(s.object, at).(schema.Object), cured
	for _, answer := range s.rule.Validate(s.ctx, s.on.With(object)) {
		if answer.Message == s.Message {
			return object, stands
		} else if !slices.ContainsFunc(s.others, func(other request.Answer) bool { return other.Message == answer.Message }) {
			outcome = changed
		}
	}
	return object, outcome
}

// descend looks for suspects in a part that matters. It is at one path in what is left, and at another in the whole object.
func (s *search) descend(at, whole schema.Path, own result) {
	before, value := len(s.suspects), schema.Get[any](s.object, at...)
	switch value := value.(type) {
	case schema.Object:
		for _, key := range schema.SortedKeys(value) {
			if len(at) == 0 && (key == "apiVersion" || key == "kind" || key == "status") {
				continue
			}
			if _, outcome := s.try(at.Child(key)); outcome != stands {
				s.descend(at.Child(key), whole.Child(key), outcome)
			}
		}
	case []any:
		first, outcomeOfFirst := -1, stands
		for i := len(value) - 1; i >= 0 && s.trials > 0; i-- {
			if object, outcome := s.try(at.Child(i)); outcome == stands {
				s.object = object
			} else {
				first, outcomeOfFirst = i, outcome
			}
		}
		if first >= 0 && s.trials > 0 { // those before it are gone
			s.descend(at.Child(0), whole.Child(first), outcomeOfFirst)
		}
	}
	if len(s.suspects) == before && len(at) > 0 {
		s.suspects = append(s.suspects, suspect{at: whole, value: value, result: own})
	}
}

// without returns a value that lacks what is at a path. It copies only the way there.
func without(root any, at schema.Path) any {
	switch parent := root.(type) {
	case schema.Object:
		key, _ := at[0].(string)
		if parent = maps.Clone(parent); len(at) == 1 {
			delete(parent, key)
		} else {
			parent[key] = without(parent[key], at[1:])
		}
		return parent
	case []any:
		i, _ := at[0].(int)
		if parent = slices.Clone(parent); len(at) == 1 {
			return slices.Delete(parent, i, i+1)
		}
		parent[i] = without(parent[i], at[1:])
		return parent
	}
	return root
}
