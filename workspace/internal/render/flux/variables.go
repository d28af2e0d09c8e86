package flux

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	// Active means that Flux fills them in.
	Active bool
	Values map[string]variable
	// Open means that there may be more than these.
	Open bool
}

type variable struct {
	Text            string
	Unknown, Secret bool
}

// A definition is where a variable is set.
type definition struct {
	gitops.Declaration
	at schema.Path
}

func (vs variables) isUnknown(name string) bool {
	v, isSet := vs.Values[name]
	return v.Unknown || !isSet && vs.Open
}

func (vs variables) withoutSecrets() variables {
	vs.Values = maps.Clone(vs.Values)
	for name, v := range vs.Values {
		if v.Secret {
			vs.Values[name] = variable{Unknown: true}
		}
	}
	return vs
}

// findVariables reads the sources in order: a later one wins, and what is written inline wins over all.
func (app *application) findVariables(c *query.Ctx) variables {
	postBuild := schema.Get[schema.Object](app.Manifest, "spec", "postBuild")
	if postBuild == nil {
		return variables{}
	}
	vs := variables{Values: map[string]variable{}, Open: !app.settings.Certain}
	app.definitions = map[string]definition{}
	add := func(from gitops.Declaration, at schema.Path, isSecret bool) {
		for name, value := range schema.Get[schema.Object](from.Manifest, at...) {
			v := variable{Secret: isSecret}
			if value != nil {
				v.Text = fmt.Sprint(value)
			}
			v.Unknown = unknown.IsEncrypted(v.Text) || !from.Literal && unknown.HasPlaceholder(v.Text)
			if isSecret && at.Key() == "data" && !v.Unknown {
				decoded, err := base64.StdEncoding.DecodeString(v.Text)
				v.Text, v.Unknown = string(decoded), err != nil
			}
			if v.Text = strings.ReplaceAll(v.Text, "\n", ""); v.Unknown {
				v.Text = ""
			}
			vs.Values[name], app.definitions[name] = v, definition{from, at.Child(name)}
		}
	}
	for i := range schema.Get[[]any](postBuild, "substituteFrom") {
		id := referenceIn(app.Declaration, "", "postBuild", "substituteFrom", i)
		source, found := app.cluster.find(c, id)
		if !found { // it may set any variable, also those that are set so far
			vs.Open = true
			for name := range vs.Values {
				vs.Values[name] = variable{Unknown: true}
			}
			continue
		}
		app.consulted = append(app.consulted, source.Origin.File)
		add(source, schema.Path{"data"}, id.Kind == "Secret")
		add(source, schema.Path{"stringData"}, true)
	}
	add(app.Declaration, schema.Path{"spec", "postBuild", "substitute"}, false)
	vs.Active = len(vs.Values) > 0 || vs.Open || postBuild["substituteStrategy"] == "Always"
	return vs
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// badNames returns a fault for each key that is no name of a variable. Flux fails on it, used or not.
func (vs variables) badNames() (faults []render.Fault) {
	for _, name := range schema.SortedKeys(vs.Values) {
		if !variableName.MatchString(name) && !unknown.HasPlaceholder(name) {
			problem := schema.Errorf(schema.CodeBuildFailed, nil, "Flux takes each key here for a variable, and refuses the name %s; use letters, digits and _", schema.Quote(name))
			faults = append(faults, render.Fault{Problem: problem.AtKey(), At: defined.Child(name), InRoot: true})
		}
	}
	return faults
}
