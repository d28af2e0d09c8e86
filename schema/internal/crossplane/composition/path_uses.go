package composition

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// A pathUse is a field path in a Composition, and the objects that it leads into.
// Paths into the environment are left out: it has no schema.
type pathUse struct {
	at   schema.Path
	text string
	// composite means the composite resource; else the path leads into resources.
	composite bool
	// resources are entries of a recipe. A patch set can serve any number.
	resources []schema.Path
	writes    bool
	// implied means a fromFieldPath that also stands in for a missing toFieldPath.
	implied bool
}

// A side is one end of a patch.
type side int

const (
	environment side = iota
	composite
	composed
)

// A flow is where a patch reads and where it writes.
type flow struct {
	from, to side
	combines bool
}

const (
	defaultPatchType = "FromCompositeFieldPath"
	patchSetType     = "PatchSet"
)

var resourceFlows = map[string]flow{
	defaultPatchType:           {composite, composed, false},
	"ToCompositeFieldPath":     {composed, composite, false},
	"FromEnvironmentFieldPath": {environment, composed, false},
	"ToEnvironmentFieldPath":   {composed, environment, false},
	"CombineFromComposite":     {composite, composed, true},
	"CombineToComposite":       {composed, composite, true},
	"CombineFromEnvironment":   {environment, composed, true},
	"CombineToEnvironment":     {composed, environment, true},
}

// environmentFlows are those of environment.patches, where no resource takes part.
var environmentFlows = map[string]flow{
	defaultPatchType:           {composite, environment, false},
	"ToCompositeFieldPath":     {environment, composite, false},
	"FromEnvironmentFieldPath": {environment, composite, false},
	"ToEnvironmentFieldPath":   {composite, environment, false},
	"CombineFromComposite":     {composite, environment, true},
	"CombineToComposite":       {environment, composite, true},
}

func patchType(patch schema.Object) string {
	if written := schema.Get[string](patch, "type"); written != "" {
		return written
	}
	return defaultPatchType
}

// pathUses returns every field path of a Composition.
func pathUses(composition schema.Object) []pathUse {
	c := useCollector{composition: composition}
	for _, recipe := range recipes(composition) {
		users := map[string][]schema.Path{}
		for at := range items(composition, recipe, "resources") {
			self := []schema.Path{at}
			c.addPatches(at, resourceFlows, self)
			for _, patch := range items(composition, at, "patches") {
				if patchType(patch) == patchSetType {
					name := schema.Get[string](patch, "patchSetName")
					users[name] = append(users[name], at)
				}
			}
			for detail := range items(composition, at, "connectionDetails") {
				c.add(pathUse{at: detail.Child("fromFieldPath")}, composed, self)
			}
			for check := range items(composition, at, "readinessChecks") {
				c.add(pathUse{at: check.Child("fieldPath")}, composed, self)
			}
		}
		for at, set := range items(composition, recipe, "patchSets") {
			c.addPatches(at, resourceFlows, users[schema.Get[string](set, "name")])
		}
		c.addPatches(recipe.Child("writeConnectionSecretToRef"), resourceFlows, nil)
		c.addPatches(recipe.Child("environment"), environmentFlows, nil)
		for config := range items(composition, recipe.Child("environment"), "environmentConfigs") {
			for label := range items(composition, config.Child("selector"), "matchLabels") {
				c.add(pathUse{at: label.Child("valueFromFieldPath")}, composite, nil)
			}
		}
	}
	return c.uses
}

type useCollector struct {
	composition schema.Object
	uses        []pathUse
}

func (c *useCollector) addPatches(owner schema.Path, flows map[string]flow, resources []schema.Path) {
	for at, patch := range items(c.composition, owner, "patches") {
		flow, known := flows[patchType(patch)]
		if !known {
			continue
		}
		if flow.combines {
			for variable := range items(c.composition, at.Child("combine"), "variables") {
				c.add(pathUse{at: variable.Child("fromFieldPath")}, flow.from, resources)
			}
		} else {
			c.add(pathUse{at: at.Child("fromFieldPath")}, flow.from, resources)
		}
		if patch["toFieldPath"] == nil && !flow.combines {
			c.add(pathUse{at: at.Child("fromFieldPath"), writes: true, implied: true}, flow.to, resources)
		} else {
			c.add(pathUse{at: at.Child("toFieldPath"), writes: true}, flow.to, resources)
		}
	}
}

func (c *useCollector) add(s pathUse, into side, resources []schema.Path) {
	value, _ := s.at.Find(c.composition)
	text, isText := value.(string)
	if !isText || into == environment {
		return
	}
	if s.text, s.composite = text, into == composite; !s.composite {
		s.resources = resources
	}
	c.uses = append(c.uses, s)
}

// subjects returns the kinds that a path leads into, each once, and whether those are all.
func (s pathUse) subjects(composition schema.Object, kinds schema.Resolver) (known []*schema.Kind, all bool) {
	var gvks []schema.GVK
	if s.composite {
		gvks = append(gvks, compositeGVK(composition))
	}
	for _, resource := range s.resources {
		if gvk := baseGVK(composition, resource); !slices.Contains(gvks, gvk) {
			gvks = append(gvks, gvk)
		}
	}
	for _, gvk := range gvks {
		if kind, _ := resolve(gvk, kinds); kind != nil {
			known = append(known, kind)
		}
	}
	return known, len(known) == len(gvks)
}
