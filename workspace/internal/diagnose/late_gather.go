package diagnose

import (
	"slices"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// lateUnits returns those among some builds and files that the late checks pick.
func (d Diagnoser) lateUnits(c *query.Ctx, roots []render.Root, own []*Report) (units []lateUnit) {
	for number, one := range check.Installed.Get(c) {
		late, isLate := one.(check.LateCheck)
		if !isLate || !files.Current.Get(c).Scanned() {
			continue
		}
		picks := late.Picks(c)
		if picks == nil {
			continue
		}
		for _, root := range roots {
			if root != (render.Root{}) && !d.deployed.Supersedes(root) && picks(check.Unit{Root: root}) {
				units = append(units, lateUnit{Check: number, Root: root})
			}
		}
		isPicked := make([]bool, len(own))
		c.Each(len(own), func(i int) { isPicked[i] = picks(d.unitOf(own[i])) })
		for i, report := range own {
			if isPicked[i] && files.StandingOf.Get(c, report.Path) == files.Member {
				units = append(units, lateUnit{Check: number, File: d.keyOf(c, report.Path)})
			}
		}
	}
	return units
}

func (d Diagnoser) unitOf(report *Report) check.Unit {
	unit := check.Unit{File: report.Path, IsLoose: report.IsLoose}
	if !d.isPreview {
		unit.Has = func(wanted func(schema.GroupKind, string) bool) bool {
			return slices.ContainsFunc(report.Objects, func(o Object) bool { return o.Links != "" && wanted(o.GroupKind(), o.Links.Namespace()) })
		}
	}
	return unit
}

// withLate adds to some builds, and to the files of some reports, what the late checks say. A preview takes what is at hand.
func (b *builds) withLate(roots []render.Root, results []*rootResult, own []*Report) ([]render.Root, []*rootResult) {
	units := b.lateUnits(b.c, roots, own)
	late := make([]*lateResult, len(units))
	b.c.Each(len(units), func(i int) { late[i] = answer(b.c, b.isPreview, lateResults, units[i]) })
	roots, isCounted := slices.Clip(roots), map[undecidedObject]bool{}
	for i, result := range late {
		if result == nil {
			continue
		} else if result.Findings != nil {
			roots, results = append(roots, units[i].Root), append(results, &rootResult{Findings: result.Findings})
		}
		if result.Assertions > 0 {
			b.tallyOf(units[i].File.Path).Assertions += result.Assertions
		}
		for _, o := range result.Undecided {
			if !isCounted[o] {
				path := o.Object.File
				if files.StandingOf.Get(b.c, path) != files.Member { // it is fetched
					path = units[i].Root.File
				}
				tally, name := b.tallyOf(path), policy.Title(o.Object.Identity.Kind, o.Object.Identity.Name)
				isCounted[o], tally.Undecided = true, append(tally.Undecided, Undecided{name, o.Rule, o.Need})
			}
		}
	}
	return roots, results
}

func (b *builds) tallyOf(path string) *Tally {
	if b.tallies[path] == nil {
		b.tallies[path] = new(Tally)
	}
	return b.tallies[path]
}

// addOverviews adds what the late checks say of the workspace as a whole, whichever files are checked.
func (b *builds) addOverviews(checked []string) {
	for _, one := range check.Installed.Get(b.c) {
		overseer, ok := one.(check.Overseer)
		if !ok || !files.Current.Get(b.c).Scanned() {
			continue
		}
		overview := overseer.Overview(b.c)
		if overview.Remark != "" {
			tally := b.tallyOf(files.Root(b.c))
			tally.Remarks = append(tally.Remarks, overview.Remark)
		}
		for _, warning := range overview.Warnings {
			if _, isShown := slices.BinarySearch(checked, warning.Path); !isShown || !b.ownOf(warning.Path).hasError {
				finding := Finding{Range: warning.Range, Severity: schema.Warning, Code: overview.Code, Message: warning.Message, Object: noObject}
				b.findings[warning.Path] = append(b.findings[warning.Path], applySilences(b.c, warning.Path, []Finding{finding})...)
			}
		}
	}
}

// reaching returns those of some files whose rules may judge the objects of others.
func reaching(c *query.Ctx, paths, others []string) (found []string) {
	for _, one := range check.Installed.Get(c) {
		if late, isLate := one.(check.LateCheck); isLate && len(others) > 0 && late.Picks(c) != nil {
			for _, path := range paths {
				if _, reaches := late.Rules(c, path); reaches {
					found = append(found, path)
				}
			}
		}
	}
	slices.Sort(found)
	return found
}
