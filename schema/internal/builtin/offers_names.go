package builtin

import (
	"slices"
	"strconv"

	"github.com/crd-ls/crd-ls/schema"
)

var containerLists = []string{"containers", "initContainers", "ephemeralContainers"}

// enclosing returns the pod spec and the container that a path lies in. Either may be nil.
func enclosing(object schema.Object, at schema.Path) (pod, container schema.Object) {
	for i, step := range at {
		switch key, _ := step.(string); {
		case key == "volumes":
			return schema.Get[schema.Object](object, at[:i]...), nil
		case key == "podFailurePolicy":
			return schema.Get[schema.Object](object, at[:i].Child("template", "spec")...), nil
		case slices.Contains(containerLists, key):
			return schema.Get[schema.Object](object, at[:i]...), schema.Get[schema.Object](object, at[:i+2]...)
		}
	}
	return nil, nil
}

// appendName offers a name that the object declares, unless it is not written yet.
func appendName(offers []schema.Offer, name, detail string) []schema.Offer {
	if name == "" {
		return offers
	}
	// A patch, or a later edit, may declare others.
	return append(offers, schema.Offer{Text: name, Detail: detail, Free: true})
}

// volumeNames are for volumeMounts and volumeDevices. A device must be a claim, and no volume can be both.
func volumeNames(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	pod, container := enclosing(object, at)
	asDevice, otherUses := at.Parent().Parent().Key() == "volumeDevices", "volumeDevices"
	if asDevice {
		otherUses = "volumeMounts"
	}
	var offers []schema.Offer
	for _, volume := range schema.Get[[]any](pod, "volumes") {
		if source := sourceOf(volume); !asDevice || source == "persistentVolumeClaim" || source == "ephemeral" {
			offers = appendName(offers, schema.Get[string](volume, "name"), source)
		}
	}
	for _, claim := range schema.Get[[]any](object, "spec", "volumeClaimTemplates") {
		offers = appendName(offers, schema.Get[string](claim, "metadata", "name"), "volumeClaimTemplate")
	}
	return slices.DeleteFunc(offers, func(offer schema.Offer) bool {
		return slices.ContainsFunc(schema.Get[[]any](container, otherUses), func(use any) bool { return schema.Get[string](use, "name") == offer.Text })
	})
}

// sourceOf returns the key that says what sort of volume it is.
func sourceOf(volume any) string {
	for _, key := range schema.SortedKeys(schema.Get[schema.Object](volume)) {
		if key != "name" {
			return key
		}
	}
	return ""
}

func portNames(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	_, container := enclosing(object, at)
	var offers []schema.Offer
	for _, port := range schema.Get[[]any](container, "ports") {
		detail := "port"
		if number := schema.Get[int64](port, "containerPort"); number != 0 {
			detail += " " + strconv.FormatInt(number, 10)
		}
		offers = appendName(offers, schema.Get[string](port, "name"), detail)
	}
	return offers
}

func claimNames(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	pod, _ := enclosing(object, at)
	return namesIn(pod, "resourceClaims")
}

func containerNames(object schema.Object, at schema.Path, _ schema.Resolver) []schema.Offer {
	pod, _ := enclosing(object, at)
	return namesIn(pod, "containers", "initContainers")
}

func namesIn(pod schema.Object, lists ...string) []schema.Offer {
	var offers []schema.Offer
	for _, list := range lists {
		for _, item := range schema.Get[[]any](pod, list) {
			offers = appendName(offers, schema.Get[string](item, "name"), "")
		}
	}
	return offers
}
