package composition

import (
	"sync"

	"github.com/crd-ls/crd-ls/schema"
)

var transformTypes = []string{"convert", "map", "match", "math", "string"}

// InputFields describes the input of function-patch-and-transform v0.11. Its
// published CRD is no source for this: it lacks values that the function takes.
var InputFields = sync.OnceValue(func() *schema.Field {
	patches := list("Copies values between the composite resource, this resource and the environment, in order.", patchField())
	return object("Composes resources from bases and patches, with function-patch-and-transform.", fields{
		"apiVersion": text("The version of this input."),
		"kind":       text("The kind of this input."),
		"metadata":   {Types: []string{"object"}, Open: true, Description: "Not used by the function."},
		"ttl":        text("How long Crossplane may cache the function's answer, such as 5m."),
		"resources":  list("The resources to compose.", resourceField(patches)),
		"patchSets": list("Named lists of patches that several resources can use.", object("", fields{
			"name":    text("What patchSetName calls this set."),
			"patches": patches,
		}, "name", "patches")),
		"environment": object("Values that the steps of a pipeline share.", fields{
			"patches": list("Copies values between the composite resource and the environment.", patchField()),
		}),
		"writeConnectionSecretToRef": object("The Secret that gets the connection details.", fields{
			"name":      text("The Secret's name."),
			"namespace": text("The Secret's namespace."),
			"patches":   list("Sets name and namespace from the composite resource.", patchField()),
		}),
	}, "resources")
})

func resourceField(patches *schema.Field) *schema.Field {
	return object("", fields{
		"name":    text("Identifies the resource within the Composition. Changing it replaces the resource."),
		"base":    {Types: []string{"object"}, Open: true, Embedded: true, Description: "The manifest that the patches start from."},
		"patches": patches,
		"connectionDetails": list("What this resource adds to the composite resource's connection details.", object("", fields{
			"name":                    text("The key in the composite resource's connection details."),
			"type":                    choice("Where the value comes from.", "FromConnectionSecretKey", "FromFieldPath", "FromValue"),
			"fromConnectionSecretKey": text("A key of this resource's own connection Secret."),
			"fromFieldPath":           text("A field of this resource."),
			"value":                   text("A fixed value."),
		}, "name", "type")),
		"readinessChecks": list("When the resource counts as ready. By default, when its Ready condition is True.", object("", fields{
			"type": choice("What to test.",
				"MatchCondition", "MatchFalse", "MatchInteger", "MatchString", "MatchTrue", "NonEmpty", "None"),
			"fieldPath":    text("The field of this resource to test."),
			"matchString":  text("The string that the field must equal."),
			"matchInteger": integer("The integer that the field must equal."),
			"matchCondition": object("The condition that the resource must have.", fields{
				"type":   text("The condition's type, such as Ready."),
				"status": text(`The condition's status, such as "True".`),
			}, "type", "status"),
		}, "type")),
	}, "name")
}

func patchField() *schema.Field {
	return object("", fields{
		"type": choice("Where the patch reads and writes. By default, from the composite resource.",
			append(schema.SortedKeys(resourceFlows), patchSetType)...),
		"fromFieldPath": text("The field to read, such as spec.ports[0].name or metadata.labels[a.b/c]."),
		"toFieldPath":   text("The field to write. By default, the same as fromFieldPath."),
		"patchSetName":  text("The patch set to apply, for type PatchSet."),
		"combine": object("Makes one value from several fields, for the Combine types.", fields{
			"variables": list("The fields to read.", object("", fields{"fromFieldPath": text("A field to read.")}, "fromFieldPath")),
			"strategy":  choice("How the values are joined.", "string"),
			"string":    object("Joins the values as text.", fields{"fmt": text("A Go format with one verb for each variable.")}, "fmt"),
		}, "variables", "strategy"),
		"policy": object("What to do when the source is missing or the target is set.", fields{
			"fromFieldPath": choice("Optional skips the patch when the field is missing; Required waits for it.", "Optional", "Required"),
			"toFieldPath": choice("Whether the value replaces what is there, or is merged into it.", "Replace", "MergeObjects",
				"MergeObjectsAppendArrays", "ForceMergeObjects", "ForceMergeObjectsAppendArrays", "MergeObject", "AppendArray"),
		}),
		"transforms": list("Changes the value on its way, in order.", transformField()),
	})
}

func transformField() *schema.Field {
	return object("", fields{
		"type": choice("Which transform this is. Its settings go under the key of that name.", transformTypes...),
		"map":  {Types: []string{"object"}, Open: true, Description: "Replaces a value by what it maps to here."},
		"convert": object("Changes the value's type.", fields{
			"toType": choice("The type to make.", "string", "int", "int64", "bool", "float64", "object", "array"),
			"format": choice("How to read a string.", "none", "quantity", "json"),
		}, "toType"),
		"match": object("Replaces a value by the result of the first pattern that it matches.", fields{
			"patterns": list("The patterns to try, in order.", object("", fields{
				"type":    choice("How the value is compared.", "literal", "regexp"),
				"literal": text("The string that the value must equal."),
				"regexp":  text("The regular expression that the value must match."),
				"result":  {Description: "What the value becomes."},
			}, "type", "result")),
			"fallbackTo":    choice("What to give when nothing matches: fallbackValue, or the input.", "Value", "Input"),
			"fallbackValue": {Description: "What the value becomes when nothing matches."},
		}),
		"math": object("Changes a number.", fields{
			"type":     choice("The operation.", "Multiply", "ClampMin", "ClampMax"),
			"multiply": integer("The factor."),
			"clampMin": integer("The least result."),
			"clampMax": integer("The greatest result."),
		}, "type"),
		"string": object("Makes or changes a string.", fields{
			"type": choice("The operation.", "Format", "Convert", "TrimPrefix", "TrimSuffix", "Regexp", "Join", "Replace"),
			"fmt":  text("A Go format for the value, such as %s-bucket."),
			"trim": text("The prefix or suffix to remove."),
			"convert": choice("The conversion.",
				"ToUpper", "ToLower", "ToBase64", "FromBase64", "ToJson", "ToSha1", "ToSha256", "ToSha512", "ToAdler32"),
			"join": object("Joins a list.", fields{"separator": text("What goes between the items.")}, "separator"),
			"regexp": object("Extracts a match.", fields{
				"match": text("The regular expression."),
				"group": integer("The group to extract. By default, the whole match."),
			}, "match"),
			"replace": object("Replaces every occurrence of a string.", fields{
				"search":  text("The string to find."),
				"replace": text("What it becomes."),
			}, "search", "replace"),
		}, "type"),
	}, "type")
}

type fields = map[string]*schema.Field

func object(description string, properties fields, required ...string) *schema.Field {
	return &schema.Field{Types: []string{"object"}, Description: description, Properties: properties, Required: required}
}

func list(description string, item *schema.Field) *schema.Field {
	return &schema.Field{Types: []string{"array"}, Description: description, Items: item}
}

func text(description string) *schema.Field {
	return &schema.Field{Types: []string{"string"}, Description: description}
}

func integer(description string) *schema.Field {
	return &schema.Field{Types: []string{"integer"}, Description: description}
}

func choice(description string, values ...string) *schema.Field {
	f := text(description)
	for _, value := range values {
		f.Enum = append(f.Enum, value)
	}
	return f
}
