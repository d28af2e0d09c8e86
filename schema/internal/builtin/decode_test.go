package builtin

import (
	"reflect"
	"regexp"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/crd-ls/crd-ls/schema"
)

func TestWhatDecodesQuicklyDecodesAlikeOnTheServer(t *testing.T) {
	oddities := []any{nil, "", "1", "YQ==", "YQ=", "Y\nQ==", true, int64(1), int64(1) << 40, 1.5, 1e3, []any{}, []any{nil}, []any{int64(1)}, schema.Object{}, schema.Object{"Name": "a"}}
	accepted := 0
	for _, typed := range []any{new(appsv1.Deployment), new(corev1.Secret), new(corev1.Service), new(appsv1.ControllerRevision)} {
		goType := reflect.TypeOf(typed).Elem()
		// Every field is set, and then each in turn is all that the object has.
		randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).SkipFieldsWithPattern(regexp.MustCompile("^(FieldsV1|Raw|Object)$")).Fill(typed)
		full, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		if err != nil {
			t.Fatal(err)
		}
		schema.Walk(full, func(at schema.Path, _ any) {
			for _, value := range oddities {
				for _, step := range slices.Backward(at) {
					if key, isKey := step.(string); isKey {
						value = schema.Object{key: value}
					} else {
						value = []any{value}
					}
				}
				object, isObject := value.(schema.Object)
				quick, isAccepted := (&validator{goType: goType}).decodeQuickly(object)
				slow := reflect.New(goType).Interface()
				if !isObject || !isAccepted {
					continue
				}
				if accepted++; decodeInto(slow, value) != nil || !reflect.DeepEqual(quick, slow) {
					t.Errorf("the server does not decode %v in the same way", value)
				}
			}
		})
	}
	if accepted < 1000 {
		t.Errorf("only %d objects were decoded", accepted)
	}
}
