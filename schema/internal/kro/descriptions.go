package kro

import "github.com/crd-ls/crd-ls/schema"

// descriptions are those of a ResourceGraphDefinition's fields.
var descriptions = map[string]string{
	"spec":                   "A new kind, and the resources that kro makes for each of its instances.",
	"spec.schema":            "The kind that this graph defines.",
	"spec.schema.apiVersion": "The kind's version, such as v1alpha1, without the group. It cannot change later.",
	"spec.schema.kind":       "The kind's name, in UpperCamelCase. kro makes the plural from it. It cannot change later.",
	"spec.schema.group":      "The kind's API group, such as platform.example.com. It cannot change later.",
	"spec.schema.scope":      "Whether instances live in a namespace. With Cluster, each namespaced resource must name its own.",
	"spec.schema.spec":       "The fields of an instance's spec. Each is a mapping of more fields, or a type with markers: `integer | default=1 minimum=0`.",
	"spec.schema.types":      "Named types for use in spec, written the same way. A type cannot contain itself.",
	"spec.schema.status":     "The fields of an instance's status. Each is a ${…} expression over the resources, and takes its type from it.",
	"spec.schema.shortNames": "Abbreviations of the kind for kubectl.",
	"spec.schema.categories": "Groups of kinds, such as all, under which kubectl get lists the instances.",

	"spec.schema.metadata":             "Labels and annotations for the CRD.",
	"spec.schema.metadata.labels":      "Labels for the CRD.",
	"spec.schema.metadata.annotations": "Annotations for the CRD.",

	"spec.schema.additionalPrinterColumns":             "The columns of kubectl get. They replace kro's State, Ready and Age.",
	"spec.schema.additionalPrinterColumns.name":        "The column's heading.",
	"spec.schema.additionalPrinterColumns.type":        "One of string, integer, number, boolean and date.",
	"spec.schema.additionalPrinterColumns.jsonPath":    "Where an instance has the value, such as .status.url.",
	"spec.schema.additionalPrinterColumns.format":      "An OpenAPI format that refines the type.",
	"spec.schema.additionalPrinterColumns.priority":    "Above 0, the column shows only with -o wide.",
	"spec.schema.additionalPrinterColumns.description": "What the column shows.",

	"spec.resources":             "What kro makes or reads for each instance. The order follows from the expressions, not from this list.",
	"spec.resources.id":          "The resource's name in expressions, in lowerCamelCase.",
	"spec.resources.template":    "The manifest to apply. A value may hold ${…} expressions over schema and the other resources.",
	"spec.resources.includeWhen": "Boolean ${…} expressions. Unless all are true, this resource and those that use it are left out.",
	"spec.resources.readyWhen":   "Boolean ${…} expressions over this resource alone (`each`, with forEach). Resources that use it wait until all are true.",
	"spec.resources.forEach":     "Makes one object for each item of a list: `- name: ${list}`. Several entries give every combination. Each variable must be used in the name or namespace.",

	"spec.resources.externalRef":                    "An object that already exists, to read but not to change. It stands in place of template.",
	"spec.resources.externalRef.apiVersion":         "The object's group and version.",
	"spec.resources.externalRef.kind":               "The object's kind.",
	"spec.resources.externalRef.metadata":           "Which object to read: either a name or a selector.",
	"spec.resources.externalRef.metadata.name":      "The object's name.",
	"spec.resources.externalRef.metadata.namespace": "The namespace to look in.",
	"spec.resources.externalRef.metadata.selector":  "A label selector. With it, the id stands for the list of objects that match.",

	"status": "What kro reports about the graph.",
}

var typeDocs = map[string]string{
	"string":            "Text.",
	"integer":           "A whole number.",
	"float":             "A number that may have a fraction.",
	"boolean":           "True or false.",
	"object":            "A mapping with any fields, which are not checked.",
	"[]string":          "A list. Any type can follow the brackets. YAML needs quotes around it.",
	"map[string]string": "A mapping with any keys. Any type can follow the brackets.",
}

// A markerDoc tells about one marker.
type markerDoc struct {
	text string
	// types are the OpenAPI types that it is of use on. Nil means all.
	types []string
	// values are all that it takes, if they are few.
	values  []string
	repeats bool
}

var (
	booleans = []string{"true", "false"}

	forNumbers = []string{"integer", "number"}
	forStrings = []string{"string"}
	forLists   = []string{"array"}
)

var markerDocs = map[string]markerDoc{
	"required":    {text: "Whether an instance must set the field.", values: booleans},
	"default":     {text: "The value when the field is left out. For a list or an object it is JSON."},
	"description": {text: "What the field is for, in double quotes."},
	"immutable":   {text: "Whether the value is fixed once it is set.", values: booleans},
	"validation":  {text: "A CEL rule that the value, self, must pass. Put it in double quotes.", repeats: true},
	"enum":        {text: `The allowed values, as in enum="small,large".`, types: []string{"string", "integer"}},
	"minimum":     {text: "The smallest allowed value.", types: forNumbers},
	"maximum":     {text: "The largest allowed value.", types: forNumbers},
	"pattern":     {text: "A regular expression (RE2) that the text must match.", types: forStrings},
	"minLength":   {text: "The fewest characters.", types: forStrings},
	"maxLength":   {text: "The most characters.", types: forStrings},
	"minItems":    {text: "The fewest items.", types: forLists},
	"maxItems":    {text: "The most items.", types: forLists},
	"uniqueItems": {text: "Whether the items must all differ. They cannot be objects.", types: forLists, values: booleans},
	"listType":    {text: "How server-side apply merges the list.", types: forLists, values: []string{"atomic", "set", "map"}},
	"listMapKey":  {text: "With listType=map, a field that identifies an item.", types: forLists, repeats: true},
}

func markerNames() []string { return schema.SortedKeys(markerDocs) }
