// Package diagnose turns verdicts into findings: it places them, silences them
// and gives them their severity. Its caller caps their number, last.
//
// Invariants:
//   - It knows no system, no renderer and no check by name.
//   - What is kept depends on the files alone. The settings' policy is applied afresh on every call.
//   - No finding holds the value of a Secret, not even before that.
package diagnose

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A Diagnoser is the way to all findings. What it has worked out is kept by the workspace, not by it.
type Diagnoser struct {
	// Vet, if set, is asked about the cluster that a settings file describes.
	Vet func(schema.Options) error

	// These are set for the time of one question.
	deployed  *render.Deployed
	isPreview bool
}

// Check returns, by path, the reports on the files at or below the named paths. It
// adds what they break elsewhere: the objects whose verdict depends on a template
// or a policy among them, and the faults of the builds that use them, wherever those show.
func (d Diagnoser) Check(c *query.Ctx, named []string) []*Report {
	d.deployed = render.Current(c)
	inside, outside := classify.Members(c, named)
	own, templates := d.ownReports(c, inside), intersect(registry.Paths(c), inside)
	defined := kindsDefinedIn(c, templates)
	var instances []*Report
	for _, report := range d.ownReports(c, classify.Mentioning(c, outside, defined)) {
		if affected := report.dependingOn(defined); len(affected.Objects) > 0 {
			instances = append(instances, affected)
		}
	}
	roots := d.deployed.Roots(c, slices.Concat(named, inside, render.MayRead(c, named)))
	built := d.runBuilds(c, roots, own)
	built.addCausedBy(templates, d.runBuilds(c, without(d.deployed.Roots(c, pathsOf(instances)), roots), instances))

	if rules := reaching(c, inside, outside); rules != nil {
		built.addCausedBy(rules, d.runBuilds(c, without(d.deployed.Roots(c, outside), roots), d.ownReports(c, outside)))
	}
	for path, findings := range removedKinds(c, named) {
		built.findings[path] = append(built.findings[path], applySilences(c, path, findings)...)
	}
	built.addOverviews(inside)

	elsewhere := map[string]*Report{}
	for _, path := range slices.Concat(schema.SortedKeys(built.findings), schema.SortedKeys(built.tallies)) {
		elsewhere[path] = &Report{Path: path}
	}
	for _, report := range slices.Concat(instances, d.ownReports(c, brokenSchemaPaths(c))) {
		elsewhere[report.Path] = report
	}
	maps.Copy(elsewhere, built.blamed)
	all := own
	for path, report := range elsewhere {
		if _, isInside := slices.BinarySearch(inside, path); !isInside {
			all = append(all, report)
		}
	}
	if len(all) > len(own) {
		slices.SortFunc(all, func(a, b *Report) int { return strings.Compare(a.Path, b.Path) })
	}
	for i, report := range all {
		all[i] = built.finish(report)
	}
	return all
}

// intersect returns the paths that are also in a sorted list.
func intersect(paths, sorted []string) (both []string) {
	for _, path := range paths {
		if _, found := slices.BinarySearch(sorted, path); found {
			both = append(both, path)
		}
	}
	return both
}

func pathsOf(reports []*Report) []string {
	paths := make([]string, len(reports))
	for i, report := range reports {
		paths[i] = report.Path
	}
	return paths
}

// Preview is [Diagnoser.Check] for some files, in their order, without waiting for any build
// but a quick one of a single file. It has what the latest builds found in the texts that have not changed since.
func (d Diagnoser) Preview(c *query.Ctx, paths []string) []*Report {
	d.deployed, d.isPreview = render.Latest(c), true
	reports := d.ownReports(c, paths)
	built := d.latestBuilds(c, reports)
	for i, report := range reports {
		reports[i] = built.finish(report)
	}
	return reports
}

// WithoutBuilds returns the reports on files, in their order, without what builds add.
func (d Diagnoser) WithoutBuilds(c *query.Ctx, paths []string) []*Report {
	d.deployed = render.Current(c)
	reports := d.ownReports(c, paths)
	for i, report := range reports {
		reports[i] = finish(report, nil)
	}
	return reports
}

// OnlyBuilds returns, by file, what all builds add to [Diagnoser.WithoutBuilds].
func OnlyBuilds(c *query.Ctx) map[string][]Finding {
	members, _ := classify.Members(c, []string{files.Root(c)})
	d := Diagnoser{deployed: render.Current(c)}
	roots := d.deployed.Roots(c, members)
	if len(roots) == 0 {
		return nil
	}
	found := d.runBuilds(c, roots, d.ownReports(c, members)).findings
	for path, findings := range found {
		found[path] = finish(&Report{Path: path}, findings).Findings
	}
	return found
}

// addCausedBy adds the findings of other builds that go back to a template or a policy in one of some sorted files.
func (b *builds) addCausedBy(templates []string, other *builds) {
	isTemplate := func(r document.Related) bool {
		_, found := slices.BinarySearch(templates, r.Path)
		return found
	}
	for path, findings := range other.findings {
		for _, f := range findings {
			isSame := func(g Finding) bool { return g.Range == f.Range && g.Code == f.Code }
			if slices.ContainsFunc(f.Related, isTemplate) && !slices.ContainsFunc(b.findings[path], isSame) {
				b.findings[path] = append(b.findings[path], f)
			}
		}
	}
}

func without(roots, others []render.Root) []render.Root {
	isOther := make(map[render.Root]bool, len(others))
	for _, root := range others {
		isOther[root] = true
	}
	return slices.DeleteFunc(roots, func(root render.Root) bool { return isOther[root] })
}

func kindsDefinedIn(c *query.Ctx, paths []string) (kinds []schema.GroupKind) {
	for _, path := range paths {
		for _, e := range registry.In(c, path).Entries {
			for _, claim := range e.Claims {
				kinds = append(kinds, claim.GroupKind)
			}
		}
	}
	return kinds
}

// ownReports is [Diagnoser.ownReport] for many files. After cancellation some of the reports are empty.
func (d Diagnoser) ownReports(c *query.Ctx, paths []string) []*Report {
	registry.Whole(c) // with all processors, before they queue for it
	reports := make([]*Report, len(paths))
	// Templates go first: the slowest files must not be the last, and instances would queue for a template's verdict.
	var first []int
	templates := registry.Paths(c)
	for i, path := range paths {
		if _, isTemplate := slices.BinarySearch(templates, path); isTemplate {
			first = append(first, i)
		}
	}
	c.Each(len(first), func(i int) { reports[first[i]] = d.ownReport(c, paths[first[i]]) })
	c.Each(len(paths), func(i int) {
		if reports[i] == nil {
			reports[i] = d.ownReport(c, paths[i])
		}
	})
	for i, report := range reports {
		if report == nil {
			reports[i] = &Report{Path: paths[i]}
		}
	}
	return reports
}

// ownReport returns what is found in a file without any build, after silencing.
func (d Diagnoser) ownReport(c *query.Ctx, path string) *Report {
	if standing := files.StandingOf.Get(c, path); standing == files.Library {
		return &Report{Path: path, Findings: applySilences(c, path, brokenSchemas.Get(c, query.Whole)[path])}
	} else if standing != files.Member {
		return &Report{Path: path}
	}
	if filepath.Base(path) == config.FileName {
		return &Report{Path: path, Findings: d.settingsMistakes(c, path)}
	}
	key := d.keyOf(c, path)
	report := fileReports.Get(c, key)
	if len(report.Objects)+len(report.Findings) == 0 { // it is none of ours, and neither are its comments
		return report
	}
	findings := slices.Concat(report.Findings, checkFindings(c, key, report), silencesOf(c, path).mistakes)
	if len(findings) == 0 {
		return report
	}
	for i := range findings {
		nameBrokenSchemas(c, &findings[i])
		warnOfBrokenLibrary(c, &findings[i])
		d.doubtFetchedTemplate(c, &findings[i])
	}
	report = new(*report)
	report.Findings = applySilences(c, path, findings)
	return report
}

// answer is Get, or for a preview Latest.
func answer[K comparable, V any](c *query.Ctx, isPreview bool, q *query.Query[K, V], key K) V {
	if isPreview {
		latest, _ := q.Latest(c, key) // without one there is nothing to show yet
		return latest
	}
	return q.Get(c, key)
}
