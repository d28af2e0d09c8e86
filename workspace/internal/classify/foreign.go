package classify

import (
	"path"
	"slices"
	"strings"
)

// foreignNames are the patterns of YAML files that are for other tools, without their extensions.
var foreignNames = []string{
	"values", `values[_.\-]*`, `*[_.\-]values`, "Chart", ".*", "action", "compose", "compose.*", "docker-compose*",
	"azure-pipelines*", "mkdocs", "Taskfile", "pnpm-*", "openapi", "swagger",
}

// foreignFolders hold only such files.
var foreignFolders = []string{".github/workflows", ".github/ISSUE_TEMPLATE", ".forgejo/workflows", ".gitea/workflows", ".circleci"}

// NamedForOtherTool reports whether the slash-separated path of a file says that it is Helm's values,
// a CI workflow or the like. Only where the text says nothing yet does the name count.
func NamedForOtherTool(file string) bool {
	folder, name := path.Split("/" + file)
	name = strings.TrimSuffix(name, path.Ext(name))
	return slices.ContainsFunc(foreignFolders, func(foreign string) bool { return strings.HasSuffix(folder, "/"+foreign+"/") }) ||
		slices.ContainsFunc(foreignNames, func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // the patterns are valid
			return matches
		})
}
