package apply

import (
	"encoding/json"
	"maps"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/crd-ls/crd-ls/schema"
)

// merge returns what the request makes of a stored object, which an old manifest of the same version has made.
func (r replay) merge(old, stored, manifest schema.Object) (schema.Object, error) {
	if r.Mode == schema.ServerSide {
		return r.mergeOnServer(old, stored, manifest)
	}
	encode := func(object schema.Object) []byte {
		if r.Mode == schema.ClientSide && object["metadata"] != nil && schema.Get[any](object, "metadata", "annotations") == nil {
			object = withMetadata(object, "annotations", schema.Object{}) // kubectl's own is always there
		}
		encoded, _ := json.Marshal(object) // it came from JSON
		return encoded
	}
	text, err := r.mergeInClient(encode(old), encode(stored), encode(manifest))
	if err != nil {
		return nil, err
	}
	var merged schema.Object
	err = utiljson.Unmarshal(text, &merged)
	return merged, err
}

func (r replay) mergeInClient(old, stored, manifest []byte) ([]byte, error) {
	kind, isTyped := r.Storage.(Typed)
	if !isTyped {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(old, manifest, stored)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(stored, patch)
	}
	rules, err := strategicpatch.NewPatchMetaFromStruct(kind.GoValue())
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(old, manifest, stored, rules, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(stored, patch, rules)
}

func (r replay) mergeOnServer(old, stored, manifest schema.Object) (schema.Object, error) {
	const manager = "crd-ls"
	gvk, wrap := schema.GVKOf(manifest), func(object schema.Object) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	}
	fields, err := managedfields.NewDefaultCRDFieldManager(r.Types(), asItIs{}, asItIs{}, asItIs{}, gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	first, err := fields.Apply(empty(gvk), wrap(old), manager, true)
	if err != nil {
		return nil, err
	}
	live := wrap(stored)
	live.SetManagedFields(first.(*unstructured.Unstructured).GetManagedFields())
	second, err := fields.Apply(live, wrap(manifest), manager, true)
	if err != nil {
		return nil, err
	}
	return withMetadata(second.(*unstructured.Unstructured).Object, "managedFields", nil), nil
}

// withMetadata returns an object with a field of its metadata set, or for nil removed.
func withMetadata(object schema.Object, key string, value any) schema.Object {
	object, metadata := maps.Clone(object), schema.Object{}
	maps.Copy(metadata, schema.Get[schema.Object](object, metadataPath...))
	if object["metadata"], metadata[key] = metadata, value; value == nil {
		delete(metadata, key)
	}
	return object
}

func empty(gvk schema.GVK) *unstructured.Unstructured {
	object := new(unstructured.Unstructured)
	object.SetGroupVersionKind(gvk)
	return object
}

// asItIs is the scheme of a field manager that sees one version, and leaves defaults to [Storage.Read].
type asItIs struct{ runtime.ObjectConvertor }

func (asItIs) Default(runtime.Object)                     {}
func (asItIs) New(gvk schema.GVK) (runtime.Object, error) { return empty(gvk), nil }

func (asItIs) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}
