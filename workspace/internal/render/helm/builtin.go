package helm

import (
	"sync"

	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
)

// builtIn describes what a template gets as dot, without the fields of the values.
var builtIn = sync.OnceValue(func() *schema.Field {
	return shape.Object("", shape.Fields{
		"Values": shape.Object("The chart's values.yaml, with the release's values over it.", nil),
		"Release": shape.Object("The installation that is being rendered.", shape.Fields{
			"Name":      shape.Text("The name that the release was given."),
			"Namespace": shape.Text("The namespace that it goes to."),
			"Service":   shape.Text("Always Helm."),
			"Revision":  shape.Of("integer", "1 for an installation, and one more for each upgrade or rollback."),
			"IsInstall": shape.Of("boolean", "Whether this is the first revision."),
			"IsUpgrade": shape.Of("boolean", "Whether this is an upgrade or a rollback."),
		}),
		"Chart": shape.Object("What Chart.yaml says.", shape.Fields{
			"Name":         shape.Text("The chart's name, or its alias as a dependency."),
			"Version":      shape.Text("The chart's own version."),
			"AppVersion":   shape.Text("The version of what it installs."),
			"APIVersion":   shape.Text("The format of the chart."),
			"Description":  shape.Text("What the chart is for."),
			"Type":         shape.Text("application or library."),
			"KubeVersion":  shape.Text("The versions of Kubernetes that it takes."),
			"Home":         shape.Text("The address of its project."),
			"Icon":         shape.Text("The address of its picture."),
			"Annotations":  shape.Of("object", "Its annotations."),
			"Keywords":     shape.Of("array", "Its keywords."),
			"Sources":      shape.Of("array", "The addresses of its source code."),
			"Maintainers":  shape.Of("array", "Who looks after it."),
			"Dependencies": shape.Of("array", "The dependencies that are switched on."),
			"Deprecated":   shape.Of("boolean", "Whether it is no longer looked after."),
			"IsRoot":       shape.Of("boolean", "Whether it is no sub-chart in this release."),
		}),
		"Capabilities": shape.Object("What the cluster offers.", shape.Fields{
			"APIVersions": shape.Object("The GROUP/VERSIONs and GROUP/VERSION/KINDs that it serves.", shape.Fields{
				"Has": shape.Of("boolean", "Takes one of these, and says whether it is served."),
			}),
			"KubeVersion": shape.Object("Its version of Kubernetes.", shape.Fields{
				"Version":    shape.Text("The whole version, such as v1.34.0."),
				"GitVersion": shape.Text("The older name of Version."),
				"Major":      shape.Text("The first number."),
				"Minor":      shape.Text("The second number."),
			}),
			"HelmVersion": shape.Object("The Helm that renders the chart.", shape.Fields{"Version": shape.Text("Its version.")}),
		}),
		"Files": shape.Object("The chart's files outside templates.", shape.Fields{
			"Get":       shape.Text("Takes a path, and gives the file's text."),
			"GetBytes":  shape.Of("array", "Takes a path, and gives the file's bytes."),
			"Glob":      shape.Of("object", "Takes a pattern, and gives the files that match."),
			"Lines":     shape.Of("array", "Takes a path, and gives the file's lines."),
			"AsConfig":  shape.Text("The files as the data of a ConfigMap."),
			"AsSecrets": shape.Text("The files as the data of a Secret."),
		}),
		"Template": shape.Object("The file that is being rendered.", shape.Fields{
			"Name":     shape.Text("Its path, which starts with the chart's name."),
			"BasePath": shape.Text("The path of its chart's templates folder."),
		}),
		"Subcharts": shape.Object("What the templates of each sub-chart get as dot, by its name.", nil),
	})
})
