package composition

import (
	"sync"

	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
)

var transformTypes = []string{"convert", "map", "match", "math", "string"}

// InputFields describes the input of function-patch-and-transform v0.11. Its
// published CRD is no source for this: it lacks values that the function takes.
var InputFields = sync.OnceValue(func() *schema.Field {
	patches := shape.List("Copies values between the composite resource, this resource and the environment, in order.", patchField())
	return shape.Object("Composes resources from bases and patches, with function-patch-and-transform.", shape.Fields{
		"apiVersion": shape.Text("The version of this input."),
		"kind":       shape.Text("The kind of this input."),
		"metadata":   {Types: []string{"object"}, Open: true, Description: "Not used by the function."},
		"ttl":        shape.Text("How long Crossplane may cache the function's answer, such as 5m."),
		"resources":  shape.List("The resources to compose.", resourceField(patches)),
		"patchSets": shape.List("Named lists of patches that several resources can use.", shape.Object("", shape.Fields{
			"name":    shape.Text("What patchSetName calls this set."),
			"patches": patches,
		}, "name", "patches")),
		"environment": shape.Object("Values that the steps of a pipeline share.", shape.Fields{
			"patches": shape.List("Copies values between the composite resource and the environment.", patchField()),
		}),
		"writeConnectionSecretToRef": shape.Object("The Secret that gets the connection details.", shape.Fields{
			"name":      shape.Text("The Secret's name."),
			"namespace": shape.Text("The Secret's namespace."),
			"patches":   shape.List("Sets name and namespace from the composite resource.", patchField()),
		}),
	}, "resources")
})

func resourceField(patches *schema.Field) *schema.Field {
	return shape.Object("", shape.Fields{
		"name":    shape.Text("Identifies the resource within the Composition. Changing it replaces the resource."),
		"base":    {Types: []string{"object"}, Open: true, Embedded: true, Description: "The manifest that the patches start from."},
		"patches": patches,
		"connectionDetails": shape.List("What this resource adds to the composite resource's connection details.", shape.Object("", shape.Fields{
			"name":                    shape.Text("The key in the composite resource's connection details."),
			"type":                    shape.Text("Where the value comes from.", "FromConnectionSecretKey", "FromFieldPath", "FromValue"),
			"fromConnectionSecretKey": shape.Text("A key of this resource's own connection Secret."),
			"fromFieldPath":           shape.Text("A field of this resource."),
			"value":                   shape.Text("A fixed value."),
		}, "name", "type")),
		"readinessChecks": shape.List("When the resource counts as ready. By default, when its Ready condition is True.", shape.Object("", shape.Fields{
			"type": shape.Text("What to test.",
				"MatchCondition", "MatchFalse", "MatchInteger", "MatchString", "MatchTrue", "NonEmpty", "None"),
			"fieldPath":    shape.Text("The field of this resource to test."),
			"matchString":  shape.Text("The string that the field must equal."),
			"matchInteger": shape.Of("integer", "The integer that the field must equal."),
			"matchCondition": shape.Object("The condition that the resource must have.", shape.Fields{
				"type":   shape.Text("The condition's type, such as Ready."),
				"status": shape.Text(`The condition's status, such as "True".`),
			}, "type", "status"),
		}, "type")),
	}, "name")
}

func patchField() *schema.Field {
	return shape.Object("", shape.Fields{
		"type": shape.Text("Where the patch reads and writes. By default, from the composite resource.",
			append(schema.SortedKeys(resourceFlows), patchSetType)...),
		"fromFieldPath": shape.Text("The field to read, such as spec.ports[0].name or metadata.labels[a.b/c]."),
		"toFieldPath":   shape.Text("The field to write. By default, the same as fromFieldPath."),
		"patchSetName":  shape.Text("The patch set to apply, for type PatchSet."),
		"combine": shape.Object("Makes one value from several fields, for the Combine types.", shape.Fields{
			"variables": shape.List("The fields to read.", shape.Object("", shape.Fields{"fromFieldPath": shape.Text("A field to read.")}, "fromFieldPath")),
			"strategy":  shape.Text("How the values are joined.", "string"),
			"string":    shape.Object("Joins the values as text.", shape.Fields{"fmt": shape.Text("A Go format with one verb for each variable.")}, "fmt"),
		}, "variables", "strategy"),
		"policy": shape.Object("What to do when the source is missing or the target is set.", shape.Fields{
			"fromFieldPath": shape.Text("Optional skips the patch when the field is missing; Required waits for it.", "Optional", "Required"),
			"toFieldPath": shape.Text("Whether the value replaces what is there, or is merged into it.", "Replace", "MergeObjects",
				"MergeObjectsAppendArrays", "ForceMergeObjects", "ForceMergeObjectsAppendArrays", "MergeObject", "AppendArray"),
		}),
		"transforms": shape.List("Changes the value on its way, in order.", transformField()),
	})
}

func transformField() *schema.Field {
	return shape.Object("", shape.Fields{
		"type": shape.Text("Which transform this is. Its settings go under the key of that name.", transformTypes...),
		"map":  {Types: []string{"object"}, Open: true, Description: "Replaces a value by what it maps to here."},
		"convert": shape.Object("Changes the value's type.", shape.Fields{
			"toType": shape.Text("The type to make.", "string", "int", "int64", "bool", "float64", "object", "array"),
			"format": shape.Text("How to read a string.", "none", "quantity", "json"),
		}, "toType"),
		"match": shape.Object("Replaces a value by the result of the first pattern that it matches.", shape.Fields{
			"patterns": shape.List("The patterns to try, in order.", shape.Object("", shape.Fields{
				"type":    shape.Text("How the value is compared.", "literal", "regexp"),
				"literal": shape.Text("The string that the value must equal."),
				"regexp":  shape.Text("The regular expression that the value must match."),
				"result":  {Description: "What the value becomes."},
			}, "type", "result")),
			"fallbackTo":    shape.Text("What to give when nothing matches: fallbackValue, or the input.", "Value", "Input"),
			"fallbackValue": {Description: "What the value becomes when nothing matches."},
		}),
		"math": shape.Object("Changes a number.", shape.Fields{
			"type":     shape.Text("The operation.", "Multiply", "ClampMin", "ClampMax"),
			"multiply": shape.Of("integer", "The factor."),
			"clampMin": shape.Of("integer", "The least result."),
			"clampMax": shape.Of("integer", "The greatest result."),
		}, "type"),
		"string": shape.Object("Makes or changes a string.", shape.Fields{
			"type": shape.Text("The operation.", "Format", "Convert", "TrimPrefix", "TrimSuffix", "Regexp", "Join", "Replace"),
			"fmt":  shape.Text("A Go format for the value, such as %s-bucket."),
			"trim": shape.Text("The prefix or suffix to remove."),
			"convert": shape.Text("The conversion.",
				"ToUpper", "ToLower", "ToBase64", "FromBase64", "ToJson", "ToSha1", "ToSha256", "ToSha512", "ToAdler32"),
			"join": shape.Object("Joins a list.", shape.Fields{"separator": shape.Text("What goes between the items.")}, "separator"),
			"regexp": shape.Object("Extracts a match.", shape.Fields{
				"match": shape.Text("The regular expression."),
				"group": shape.Of("integer", "The group to extract. By default, the whole match."),
			}, "match"),
			"replace": shape.Object("Replaces every occurrence of a string.", shape.Fields{
				"search":  shape.Text("The string to find."),
				"replace": shape.Text("What it becomes."),
			}, "search", "replace"),
		}, "type"),
	}, "type")
}
