package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema/internal/gomodule"
)

// apis returns the rows of facts.APIs.
func apis(releases []*release, oldest int) []string {
	servedBy := map[string][]*release{}
	for _, r := range releases {
		for key := range r.resources {
			// CustomResourceDefinitions are a system of their own.
			if !strings.HasPrefix(key, "apiextensions.k8s.io/") {
				servedBy[key] = append(servedBy[key], r)
			}
		}
	}
	lastOf := func(key string) *release { return servedBy[key][len(servedBy[key])-1] }
	lifecycles := readLifecycles()
	var rows []string
	for _, key := range sortedKeys(servedBy) {
		apiVersion, kind, _ := strings.Cut(key, " ")
		r, life := lastOf(key), lifecycles[key]
		res := r.resources[key]
		first, last := 0, 0
		if r.minor >= oldest {
			first, last = max(servedBy[key][0].minor, oldest), r.minor
			if r != releases[len(releases)-1] {
				life.removed = last + 1
			}
		} else if life.removed > oldest { // an alpha API that left before its planned time
			life.removed = 0
		}
		var fitsIn []string
		for _, other := range sortedKeys(servedBy) {
			otherVersion, otherKind, _ := strings.Cut(other, " ")
			if to := lastOf(other); other != key && otherKind == kind && to.minor >= r.minor && to.minor >= oldest &&
				(comparison{r, to, map[string]bool{}}).fits(r.definitions[res.definition], to.definitions[to.resources[other].definition]) {
				fitsIn = append(fitsIn, otherVersion)
			}
		}
		rows = append(rows, row("APIVersion", apiVersion, "Kind", kind, "Plural", res.plural, "ShortNames", res.shortNames,
			"Namespaced", res.namespaced, "ReadOnly", !res.creatable, "First", first, "Last", last,
			"Deprecated", life.deprecated, "Removed", life.removed, "ReplacedBy", life.replacedBy, "FitsIn", fitsIn))
	}
	return rows
}

// A comparison holds the definitions of one release against those of another.
type comparison struct {
	from, to *release
	// begun has the pairs of references already met, since definitions may be cyclic.
	begun map[string]bool
}

// fits reports whether all that can be written for one definition means
// something to another, which asks for no more.
func (c comparison) fits(a, b *definition) bool {
	if a == nil || b == nil {
		return a == nil
	}
	if a.Ref != "" && (a.Ref == b.Ref || c.begun[a.Ref+b.Ref]) {
		return true
	}
	c.begun[a.Ref+b.Ref] = true
	a, b = c.from.resolve(a), c.to.resolve(b)
	for name, property := range a.Properties {
		if name != "status" && !c.fits(property, b.Properties[name]) {
			return false
		}
	}
	// Releases differ in whether they mark spec as required, though it always is.
	asksMore := slices.ContainsFunc(b.Required, func(name string) bool { return name != "spec" && !slices.Contains(a.Required, name) })
	return a.Type == b.Type && !asksMore &&
		c.fits(a.Items, b.Items) && c.fits(a.AdditionalProperties, b.AdditionalProperties)
}

type lifecycle struct {
	deprecated, removed int
	replacedBy          [2]string
}

var (
	groupName       = regexp.MustCompile(`GroupName = "(.*)"`)
	lifecycleMethod = regexp.MustCompile(`func \(in \*(\w+)\) APILifecycle(\w+)\(.*\n\treturn (?:1, (\d+)|.*Group: "(.*)", Version: "(.*)", Kind: "(.*)")`)
)

// readLifecycles reads the APILifecycle methods of every type, keyed by "apiVersion kind".
func readLifecycles() map[string]lifecycle {
	all := map[string]lifecycle{}
	for _, module := range lifecycleModules {
		files := os.DirFS(must(gomodule.Download(module)))
		check(fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
			dir := path.Dir(file)
			if err != nil || !strings.HasSuffix(file, "lifecycle.go") {
				return err
			}
			group := string(groupName.FindSubmatch(must(fs.ReadFile(files, dir+"/register.go")))[1])
			for _, m := range lifecycleMethod.FindAllStringSubmatch(string(must(fs.ReadFile(files, file))), -1) {
				key := gvk{group, path.Base(dir), m[1]}.key()
				life := all[key]
				switch m[2] {
				case "Deprecated":
					life.deprecated = must(strconv.Atoi(m[3]))
				case "Removed":
					life.removed = must(strconv.Atoi(m[3]))
				case "Replacement":
					life.replacedBy = [2]string{path.Join(m[4], m[5]), m[6]}
				}
				all[key] = life
			}
			return nil
		}))
	}
	return all
}
