package flux

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// variableAt returns the expression at a spot, and the applications that fill it in.
func variableAt(c *query.Ctx, spot guide.Spot) (e expression, apps []*application) {
	all := expressionsIn(spot.Text())
	i := slices.IndexFunc(all, func(e expression) bool { return e.Start <= spot.Offset && spot.Offset < e.End })
	if i < 0 || len(files.Matching.Get(c, name)) == 0 {
		return e, nil
	}
	for _, d := range render.Current(c).Of(spot.File) {
		if app := discovered.Get(c, query.Whole).byRoot[d.Root]; app != nil && app.plan != nil && app.settings.Variables.Active {
			if _, builds := app.plan.Reads()[spot.File]; builds {
				apps = append(apps, app)
			}
		}
	}
	return all[i], apps
}

// Explain implements [guide.Explainer]: it gives the value of a variable in each cluster.
func (Deployer) Explain(c *query.Ctx, spot guide.Spot) *guide.Note {
	e, apps := variableAt(c, spot)
	if apps == nil {
		return nil
	}
	var values []guide.Value
	users := map[guide.Value][]string{}
	for _, app := range apps {
		value := app.settings.Variables.describe(e)
		if users[value] == nil {
			values = append(values, value)
		}
		if !slices.Contains(users[value], app.root.Name) {
			users[value] = append(users[value], app.root.Name)
		}
	}
	for i, value := range values {
		values[i].Where = strings.Join(users[value], ", ")
	}
	return &guide.Note{Within: e.Range, Name: e.name, Type: "Flux variable", Values: values}
}

func (vs variables) describe(e expression) guide.Value {
	switch v, isSet := vs.Values[e.name]; {
	case v.Secret:
		return guide.Value{Remark: "hidden, as it comes from a Secret"}
	case vs.isUnknown(e.name):
		return guide.Value{Remark: "unknown, as it comes from outside this repository"}
	case !isSet && e.hasDefault:
		return guide.Value{Remark: "not set, so the default applies"}
	case !isSet:
		return guide.Value{Remark: "not set"}
	case v.Text == "":
		return guide.Value{Remark: "empty"}
	default:
		return guide.Value{Text: v.Text}
	}
}

// linkOfVariable returns where the first cluster sets the variable at a spot.
func linkOfVariable(c *query.Ctx, spot guide.Spot) *document.Place {
	e, apps := variableAt(c, spot)
	for _, app := range apps {
		if d, isDefined := app.definitions[e.name]; isDefined {
			return new(d.PlaceOf(c, d.at))
		}
	}
	return nil
}
