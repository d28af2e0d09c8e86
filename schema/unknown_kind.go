package schema

import (
	"math/bits"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"
)

func unservedVersion(gvk GVK, served []string) Problem {
	problem := Errorf(CodeUnservedVersion, Path{"apiVersion"}, "%s is not served in version %s", gvk.Kind, Quote(gvk.Version))
	if len(served) == 0 {
		problem.Message += ", nor in any other"
		return problem
	}
	slices.SortFunc(served, func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
	problem.Message += "; use " + strings.Join(served, " or ")
	problem.Suggestion = gvk.GroupKind().WithVersion(served[0]).GroupVersion().String()
	return problem
}

// unknownKind suggests a similar kind of the same group, or a similar group with the same kind.
func unknownKind(gvk GVK, known lookalikes) Problem {
	apiVersion := gvk.GroupVersion().String()
	problem := Errorf(CodeUnknownKind, Path{"kind"}, "unknown kind %s in %s", Quote(gvk.Kind), Shorten(apiVersion, 100))
	problem.Severity = Info
	var apiVersions []string
	for _, other := range known.byKind[gvk.Kind] {
		if other.Group != gvk.Group {
			apiVersions = append(apiVersions, other.GroupVersion().String())
		}
	}
	kinds := known.near(gvk.GroupKind())
	if similar := problem.Suggest(gvk.Kind, kinds); similar.Suggestion != "" {
		if similar.Certain {
			similar.Severity = Warning
		}
		return similar
	}
	if similar := problem.Suggest(apiVersion, apiVersions); similar.Suggestion != "" {
		similar.Path = Path{"apiVersion"}
		return similar
	}
	problem.Message += "; add its CRD or template, or run `crd-ls import --auto`"
	return problem
}

// lookalikes are the known kinds, for finding those that another may be a slip for.
type lookalikes struct {
	byKind  map[string][]GVK
	byGroup map[string][]spelling
}

// A spelling is a name, and the set of its letters.
type spelling struct {
	name    string
	letters uint64
}

func spell(name string) spelling {
	s := spelling{name: name}
	for _, letter := range strings.ToLower(name) {
		s.letters |= 1 << (letter % 64)
	}
	return s
}

func lookalikesOf(listings []Listing) lookalikes {
	known := lookalikes{map[string][]GVK{}, map[string][]spelling{}}
	for _, l := range listings {
		known.byKind[l.Kind], known.byGroup[l.Group] = append(known.byKind[l.Kind], l.GVK), append(known.byGroup[l.Group], spell(l.Kind))
	}
	return known
}

// near returns at least the kinds of its group that are within [mostEdits] of one. Each edit brings in one letter at most.
func (known lookalikes) near(kind GroupKind) (kinds []string) {
	written := spell(kind.Kind)
	for _, other := range known.byGroup[kind.Group] {
		isNear := max(bits.OnesCount64(other.letters&^written.letters), bits.OnesCount64(written.letters&^other.letters)) <= mostEdits
		// A JSON Schema lists its kind in lower case, which is no better spelling of it.
		if isNear && (other.name != strings.ToLower(other.name) || !strings.EqualFold(other.name, kind.Kind)) {
			kinds = append(kinds, strings.ToUpper(other.name[:1])+other.name[1:])
		}
	}
	return kinds
}
