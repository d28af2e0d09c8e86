package schema

import (
	"fmt"
	"slices"
	"strings"
)

// UnknownField is the problem of a key that root does not declare. It says
// what was probably meant: a similar name, or the same name one level away.
func UnknownField(root *Field, object any, at Path) Problem {
	key, parent := at.Key(), root.At(at.Parent())
	siblings := Get[Object](object, at.Parent()...)
	unused := slices.DeleteFunc(parent.Names(), func(name string) bool {
		_, written := siblings[name]
		return written
	})
	problem := Errorf(CodeUnknownField, at, "unknown field %s", Quote(key)).AtKey()
	misspelt := problem.Suggest(key, unused)
	misspelt.Certain = misspelt.Certain && isOnlySlip(key, misspelt.Suggestion, parent.Names()) && parent.Child(misspelt.Suggestion).suits(siblings[key])
	if strings.EqualFold(misspelt.Suggestion, key) {
		return misspelt
	}
	if stray := (strayKey{root, object, at}); stray.lead(&problem) {
		problem.Certain = problem.Certain && !misspelt.Certain
		return problem
	}
	return misspelt
}

// Misplaced returns the problem of a map's entry that has the wrong type, with a better
// place for the entry if it is a field of what holds the map: annotations among the labels.
func Misplaced(root *Field, object any, p Problem) Problem {
	stray := strayKey{root, object, p.Path}
	if p.Code != CodeWrongType || p.Path.Key() == "" || stray.declares(p.Path.Parent()) {
		return p
	}
	// A scalar is more likely an entry that lacks its quotes.
	value := Get[any](object, p.Path...)
	isBlock := TypeOf(value) == "object" || TypeOf(value) == "array"
	if homes := stray.above(); isBlock && homes != nil && root.At(homes[0]).suits(value) {
		p.Message += fmt.Sprintf("; it belongs %s, one level up", under(homes[0].Parent()))
		p.Homes, p.Certain = homes, stray.movesAlone(homes[0])
	}
	return p
}

// suits reports whether a value is of the sort that f takes, judging by its first level only.
func (f *Field) suits(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case []any:
		return f.Fits(value)
	case Object:
		return f.Fits(value) && (f == nil || f.Open || !slices.ContainsFunc(SortedKeys(value), func(key string) bool { return f.Child(key) == nil }))
	}
	return f.Fits(value) || f.Is("string")
}

// A strayKey is written where it does not belong.
type strayKey struct {
	root   *Field
	object any
	at     Path
}

// lead adds to a problem where the key belongs, and reports whether it can tell.
func (s strayKey) lead(p *Problem) bool {
	written, inItems, unwritten := s.below()
	above := s.above()
	inContainers, isContainers := s.inContainers()
	say := func(homes []Path, direction string) {
		p.Message += fmt.Sprintf("; it belongs %s, %s", under(homes[0].Parent()), direction)
	}
	switch {
	case written != nil:
		p.Homes = slices.Concat(written, above, inItems)
		say(written, "one level deeper")
	case isContainers && (above == nil || inContainers != nil):
		p.Message += "; it is a container's field, not a pod's"
		if len(inContainers) == 1 {
			p.Message += ", and belongs " + under(inContainers[0].Parent())
		}
		p.Homes = slices.Concat(inContainers, above)
	case above != nil:
		p.Homes = slices.Concat(above, inItems)
		say(above, "one level up")
	case inItems != nil:
		p.Homes = inItems
		say(inItems, "one level deeper")
	case len(unwritten) == 1 && unwritten[0].Parent().Key() != "status":
		p.Homes = unwritten
		say(unwritten, "one level deeper")
	default:
		return false
	}
	if len(p.Homes) > 0 {
		home := p.Homes[0]
		_, hasParent := home.Parent().Find(s.object)
		p.Related = []Related{{Path: home, Message: "it belongs here"}}
		p.Certain = len(p.Homes) == 1 && len(inItems) <= 1 && hasParent && s.movesAlone(home) && !s.mayLackDash(home)
	}
	return true
}

// movesAlone reports whether all of the key's value belongs at a home. A key
// that slips to the left takes the keys or the items after it for its own.
func (s strayKey) movesAlone(home Path) bool {
	f, value := s.root.At(home), Get[any](s.object, s.at...)
	for key := range Get[Object](value) {
		if (strayKey{s.root, s.object, s.at.Child(key)}).homeIn(home.Parent()) != nil {
			return false
		}
	}
	return f.suits(value) && !slices.ContainsFunc(Get[[]any](value), func(item any) bool { return !f.Child(0).suits(item) })
}

// mayLackDash reports whether a key that fits into a list's item could as well be the start of the next one.
// For the peers of a NetworkPolicy, that is the difference between "and" and "or".
func (s strayKey) mayLackDash(home Path) bool {
	item := home.Parent()
	return len(item) > 0 && item.Key() == "" && len(s.root.At(item).Required) == 0
}

// declares reports whether the mapping at a place has a field with the key's name.
func (s strayKey) declares(place Path) bool {
	f := s.root.At(place)
	return f != nil && f.Properties[s.at.Key()] != nil
}

// homeIn returns the key's path in the mapping at a place, if that is declared and free.
func (s strayKey) homeIn(place Path) []Path {
	home := place.Child(s.at.Key())
	if _, taken := home.Find(s.object); taken || !s.declares(place) {
		return nil
	}
	return []Path{home}
}

// homesInItems is [strayKey.homeIn] for each item of a list. The last is first, as a key that slips out of a list follows it.
func (s strayKey) homesInItems(list, below Path) (homes []Path) {
	if s.declares(list.Child(0).Child(below...)) {
		for i := range slices.Backward(Get[[]any](s.object, list...)) {
			homes = append(homes, s.homeIn(list.Child(i).Child(below...))...)
		}
	}
	return homes
}

// below returns the homes one level deeper: in a mapping that is written, in a list's item, and in a mapping that is not.
func (s strayKey) below() (written, inItems, unwritten []Path) {
	parent := s.at.Parent()
	for _, name := range s.root.At(parent).Names() {
		place := parent.Child(name)
		if _, exists := place.Find(s.object); exists {
			written, inItems = append(written, s.homeIn(place)...), append(inItems, s.homesInItems(place, nil)...)
		} else {
			unwritten = append(unwritten, s.homeIn(place)...)
		}
	}
	return written, inItems, unwritten
}

// above returns the home one level up, if there is one.
func (s strayKey) above() []Path {
	parent := s.at.Parent()
	switch {
	case len(parent) == 0:
		return nil
	case parent.Key() == "": // step out of a list's item too
		parent = parent.Parent()
	}
	return s.homeIn(parent.Parent())
}

// inContainers tells whether the key is in a pod, or in its securityContext, and is a field of containers at that level.
func (s strayKey) inContainers() (homes []Path, isContainers bool) {
	pod, below := s.at.Parent(), Path(nil)
	if pod.Key() == "securityContext" {
		pod, below = pod.Parent(), Path{pod.Key()}
	}
	containers := pod.Child("containers")
	return s.homesInItems(containers, below), s.declares(containers.Child(0).Child(below...))
}

func under(at Path) string {
	if len(at) == 0 {
		return "at the top"
	}
	return "under " + at.String()
}
