package main

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An owner is a definition, whose members are its fields, or a field, whose members are the values of its enum.
type owner struct{ definition, field string }

func (o owner) compare(other owner) int {
	return cmp.Or(strings.Compare(o.definition, other.definition), strings.Compare(o.field, other.field))
}

// A presence records which releases have an owner, and which have each of its members.
type presence struct {
	releases []int
	members  map[string][]int
}

// members returns the rows of facts.Members.
func members(releases []*release) []string {
	owners := map[owner]*presence{}
	record := func(owner owner, minor int, names []string) {
		if owners[owner] == nil {
			owners[owner] = &presence{members: map[string][]int{}}
		}
		p := owners[owner]
		p.releases = append(p.releases, minor)
		for _, name := range names {
			p.members[name] = append(p.members[name], minor)
		}
	}
	for _, r := range releases {
		for name, d := range r.definitions {
			record(owner{definition: name}, r.minor, sortedKeys(d.Properties))
		}
		for owner, values := range r.enums() {
			record(owner, r.minor, values)
		}
	}
	var rows []string
	for _, owner := range slices.SortedFunc(maps.Keys(owners), owner.compare) {
		p := owners[owner]
		for _, name := range sortedKeys(p.members) {
			in := p.members[name]
			if slices.Equal(in, p.releases) || name == "" {
				continue
			}
			field, value := owner.field, name
			if field == "" {
				field, value = name, ""
			}
			rows = append(rows, row("Definition", owner.definition, "Field", field, "Value", value, "First", in[0], "Last", in[len(in)-1]))
		}
	}
	return rows
}

var (
	enumContext = regexp.MustCompile(`(?m)^func schema_(\w+)\(|^\t{5}"(\w+)": \{|Enum: +\[\]interface\{\}\{(.*?)\}`)
	quoted      = regexp.MustCompile(`"([^"]*)"`)
)

// enums returns the values of each field that has an enum. Only the Go form of a
// release's OpenAPI has them.
func (r *release) enums() map[owner][]string {
	source := must(os.ReadFile(filepath.Join(r.dir, "pkg/generated/openapi/zz_generated.openapi.go")))
	enums := map[owner][]string{}
	var definition, field string
	for _, m := range enumContext.FindAllStringSubmatch(string(source), -1) {
		switch {
		case m[1] != "":
			definition = strings.NewReplacer("k8sio", "io.k8s", "_", ".").Replace(m[1])
		case m[2] != "":
			field = m[2]
		case r.definitions[definition] != nil:
			for _, value := range quoted.FindAllStringSubmatch(m[3], -1) {
				enums[owner{definition, field}] = append(enums[owner{definition, field}], value[1])
			}
		}
	}
	return enums
}
