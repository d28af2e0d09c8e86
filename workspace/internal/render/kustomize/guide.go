package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Offers implements [guide.Guide].
func (Renderer) Offers(c *query.Ctx, spot guide.Spot) []schema.Offer {
	if !isKustomizationFile(spot.File) {
		return nil
	}
	dir, objects := filepath.Dir(spot.File), func() []schema.Object { return objectsFor(c, spot.File, spot.Value) }
	switch u, isPath := useAt(spot); {
	case isPath && u == asComponent:
		return guide.Paths(c, spot, dir, nil)
	case isPath:
		listed := pathsIn(spot.Value)
		return guide.Paths(c, spot, dir, func(file string) bool {
			return !isKustomizationFile(file) && !slices.ContainsFunc(listed, func(r reference) bool { return r.in(dir) == file && !r.Path.Equal(spot.Path) })
		})
	}
	return EditOffers(spot, nil, objects)
}

// useAt says what kustomize does with the path at a spot, also while that is empty.
func useAt(spot guide.Spot) (u use, isPath bool) {
	for _, s := range slices.Concat(kustomizationSites, helmSites) {
		if spot.Is(s.path()...) && s.steps != "patches.*" {
			return s.use, !s.use.inline() && !newReference(spot.Path, spot.Text()+".", s.use).isNoFile()
		}
	}
	return 0, false
}

// EditOffers has the offers for the targets, replicas and images in a mapping at a path, which Flux and Argo CD write as a kustomization does.
func EditOffers(spot guide.Spot, at schema.Path, objects func() []schema.Object) []schema.Offer {
	switch {
	case spot.Is(at.Child("patches", schema.Any, "target", schema.Any)...), spot.Is(at.Child("patchesJson6902", schema.Any, "target", schema.Any)...):
		others := Strings(schema.Get[any](spot.Value, spot.Path.Parent()...), targetKeys...)
		delete(others, spot.Path.Key())
		return offersOf(taken(objects(), others), spot.Path.Key())
	case spot.Is(at.Child("replicas", schema.Any, "name")...):
		return offersOf(slices.DeleteFunc(objects(), func(o schema.Object) bool { return !slices.Contains(scalable, schema.GVKOf(o).Kind) }), "name")
	case spot.Is(at.Child("images", schema.Any, "name")...):
		return ImageOffers(objects())
	}
	return nil
}

// offersOf offers what some objects have for a key of a target.
func offersOf(objects []schema.Object, key string) (offers []schema.Offer) {
	for _, o := range objects {
		gvk, id := schema.GVKOf(o), document.IdentityOf(o)
		texts := map[string]string{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind, "name": id.Name, "namespace": id.Namespace}
		if offer := (schema.Offer{Text: texts[key], Free: true}); offer.Text != "" {
			if key == "name" {
				offer.Detail = gvk.Kind
			}
			offers = append(offers, offer)
		}
	}
	return offers
}

// ImageOffers offers the names of the images in some objects.
func ImageOffers(objects []schema.Object) (offers []schema.Offer) {
	for _, o := range objects {
		schema.Walk(o, func(at schema.Path, value any) {
			if text, isText := value.(string); isText && at.Key() == "image" {
				if match := imageValue.FindStringSubmatch("image: " + text); match != nil {
					offers = append(offers, schema.Offer{Text: match[1], Detail: "image", Free: true})
				}
			}
		})
	}
	return offers
}

func taken(objects []schema.Object, target schema.Object) []schema.Object {
	return slices.DeleteFunc(objects, func(o schema.Object) bool {
		key := candidate{value: o, written: document.IdentityOf(o)}.missedKey(target)
		return key == "kind" || key == "name" || key == "group" // a build may yet set the others
	})
}

// Link implements [guide.Guide].
func (Renderer) Link(c *query.Ctx, spot guide.Spot) *document.Place {
	if !isKustomizationFile(spot.File) {
		return nil
	}
	for _, r := range pathsIn(spot.Value) {
		if target := r.in(filepath.Dir(spot.File)); r.Path.Equal(spot.Path) && files.Stat.Get(c, target).Exists() {
			return &document.Place{File: cmp.Or(FileIn(c, target), target)}
		}
	}
	return nil
}

// Aim implements [guide.Guide].
func (Renderer) Aim(c *query.Ctx, spot guide.Spot) *guide.Aim {
	if isKustomizationFile(spot.File) {
		return EditAim(spot, nil, func() []schema.Object { return objectsFor(c, spot.File, spot.Value) })
	}
	g := GraphOf(c)
	if spot.Path != nil || g.Role(spot.File) != classify.Patch {
		return nil
	}
	aim := new(guide.Aim)
	for _, user := range g.users[spot.File] {
		value := append(valuesIn(c, user), nil)[0]
		for _, r := range pathsIn(value) {
			if r.use == asPatch && r.in(filepath.Dir(user)) == spot.File {
				aim.Objects = append(aim.Objects, taken(objectsFor(c, user, value), schema.Get[schema.Object](value, r.Path.Parent().Child("target")...))...)
			}
		}
	}
	return aim
}

// EditAim is [EditOffers] for an inline patch.
func EditAim(spot guide.Spot, at schema.Path, objects func() []schema.Object) *guide.Aim {
	if !spot.Is(at.Child("patches", schema.Any, "patch")...) && !spot.Is(at.Child("patchesJson6902", schema.Any, "patch")...) && !spot.Is(at.Child("patchesStrategicMerge", schema.Any)...) {
		return nil
	}
	return &guide.Aim{Objects: taken(objects(), schema.Get[schema.Object](spot.Value, spot.Path.Parent().Child("target")...))}
}
