package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// builds is what some builds add to the files' own reports.
type builds struct {
	Diagnoser
	c *query.Ctx
	// findings are by file, after silencing.
	findings map[string][]Finding
	// blamed are the own reports whose errors stand for faults of the builds.
	blamed map[string]*Report
	own    map[string]*ownFindings
	// dropped are the objects that every build of their files leaves out.
	dropped map[droppedObject]bool
	// printed has the text templates that were rendered, with their objects.
	printed map[string][]Object
	tallies map[string]*Tally
}

// ownFindings are a file's own findings, for looking up.
type ownFindings struct {
	*Report
	severities map[findingID]schema.Severity
	hasError   bool
}

type findingID struct {
	document.Location
	code schema.Code
}

// A fault is the same in all the builds that have it.
type fault struct {
	findingID
	rule string
}

func (f builtFinding) fault() fault {
	return fault{findingID{document.Location{Path: f.Path, Range: f.Range}, f.Code}, f.Rule}
}

// runBuilds builds some roots. For the files of some reports it also says what no build could confirm.
func (d Diagnoser) runBuilds(c *query.Ctx, roots []render.Root, own []*Report) *builds {
	if !files.Current.Get(c).Scanned() { // until then a file that seems missing may not be
		roots = nil
	}
	results := make([]*rootResult, len(roots))
	order := render.HeaviestFirst(c, roots)
	c.Each(len(order), func(i int) { results[order[i]] = rootResults.Get(c, roots[order[i]]) })
	return d.gather(c, roots, results, own, func(path string) uint64 { return unjudgedText.Get(c, path) })
}

// latestBuilds is [Diagnoser.runBuilds] with the results that are at hand.
func (d Diagnoser) latestBuilds(c *query.Ctx, own []*Report) *builds {
	roots := d.deployed.Roots(c, pathsOf(own))
	results := make([]*rootResult, len(roots))
	for i, root := range roots {
		results[i], _ = rootResults.Latest(c, root)
	}
	if i := slices.IndexFunc(roots, func(root render.Root) bool { return root.Quick }); i >= 0 && len(own) == 1 && files.Current.Get(c).Scanned() {
		results[i] = rootResults.Get(c, roots[i])
	}
	return d.gather(c, roots, results, own, func(path string) uint64 {
		stamp, _ := unjudgedText.Latest(c, path)
		return stamp
	})
}

// gather makes one finding of each fault, however many roots have it. A result may be nil or stale.
func (d Diagnoser) gather(c *query.Ctx, roots []render.Root, results []*rootResult, own []*Report, unjudged func(path string) uint64) *builds {
	b := &builds{Diagnoser: d, c: c, findings: map[string][]Finding{}, blamed: map[string]*Report{}, own: map[string]*ownFindings{}, tallies: map[string]*Tally{}}
	type wording struct {
		fault
		message string
	}
	roots, results = d.withGroups(c, roots, results, own)
	all := newConsensus(results, own)
	b.dropped, b.printed = all.dropped, printedBy(results, own)
	roots, results = b.withLate(roots, results, own)
	var faults []builtFinding
	users, seen := map[fault][]render.Root{}, map[wording]bool{}
	for i, result := range results {
		for _, f := range cmp.Or(result, new(rootResult)).Findings {
			d.doubtFetchedTemplate(c, &f.Finding)
			if f.Stamp != files.Content.Get(c, f.Path).Stamp() || all.refutes(f) || b.repeats(f) || !moveIntoWorkspace(c, &f, roots[i]) {
				continue
			}
			id := f.fault()
			// The message of a later root may differ by a prefix of a name; that of the same one is another fault.
			isFirstRoot := len(users[id]) == 0 || users[id][0] == roots[i]
			if isFirstRoot && !seen[wording{id, f.Message}] {
				seen[wording{id, f.Message}], faults = true, append(faults, f)
			}
			if !slices.Contains(users[id], roots[i]) {
				users[id] = append(users[id], roots[i])
			}
		}
	}
	for _, f := range faults {
		if f.InRoot {
			f.Message += inRoots(c, users[f.fault()])
		}
		b.findings[f.Path] = append(b.findings[f.Path], f.Finding)
	}
	for _, report := range own {
		b.addUnconfirmed(report, unjudged)
	}
	for path, findings := range b.findings {
		if b.findings[path] = applySilences(c, path, findings); len(b.findings[path]) == 0 {
			delete(b.findings, path)
		}
	}
	return b
}

// moveIntoWorkspace puts an error in a file that is not this workspace's to check on the root's own file.
// It reports false for a finding that is not shown, as its file is left out on purpose.
func moveIntoWorkspace(c *query.Ctx, f *builtFinding, root render.Root) bool {
	standing := files.StandingOf.Get(c, f.Path)
	if standing == files.Member {
		return true
	}
	isExcluded := standing == files.Excluded && files.Within(files.Root(c), f.Path)
	if f.Severity != schema.Error || isExcluded || silencesOf(c, f.Path).hide(f.Finding) {
		return false
	}
	f.Message = fmt.Sprintf("%s:%d: %s", files.Relative(c, f.Path), f.Range.Start.Line+1, f.Message)
	f.Path, f.Range, f.Related, f.Fixes, f.InRoot, f.Secret = root.File, text.Range{}, nil, nil, false, true
	return true
}

// inRoots names the builds in which a fault occurs.
func inRoots(c *query.Ctx, roots []render.Root) string {
	const shown = 2
	var nouns, parts []string
	names := map[string][]string{}
	for _, root := range roots {
		noun, name := render.Describe(c, root)
		if names[noun] == nil {
			nouns = append(nouns, noun)
		}
		if !slices.Contains(names[noun], name) {
			names[noun] = append(names[noun], name)
		}
	}
	for _, noun := range nouns {
		switch names := names[noun]; {
		case len(names) == 1:
			parts = append(parts, noun+" "+names[0])
		case len(names) <= shown:
			parts = append(parts, noun+"s "+strings.Join(names, " and "))
		default:
			parts = append(parts, fmt.Sprintf("%ss %s and %d more", noun, strings.Join(names[:shown], ", "), len(names)-shown))
		}
	}
	return " (in " + strings.Join(parts, "; ") + ")"
}

// repeats reports whether a file's own findings already say what a build found.
func (b *builds) repeats(f builtFinding) bool {
	if own := b.ownOf(f.Unreadable); own.hasError {
		b.blamed[own.Path] = own.Report
		return true
	}
	if f.Code == schema.CodeDuplicateKey { // a file by itself gets only a warning for that
		return false
	}
	for _, at := range []document.Location{{Path: f.Path, Range: f.Range}, f.Base} {
		own := b.ownOf(at.Path)
		if severity, said := own.severities[findingID{at, f.Code}]; said && severity <= f.Severity {
			if severity == schema.Error {
				b.blamed[own.Path] = own.Report
			}
			return true
		}
	}
	return false
}

func (b *builds) ownOf(path string) *ownFindings {
	if b.own[path] != nil {
		return b.own[path]
	}
	own := &ownFindings{Report: &Report{}, severities: map[findingID]schema.Severity{}}
	if path != "" {
		own.Report = b.ownReport(b.c, path)
	}
	for _, f := range own.Findings {
		own.severities[findingID{document.Location{Path: path, Range: f.Range}, f.Code}] = f.Severity
		own.hasError = own.hasError || f.Severity == schema.Error
	}
	b.own[path] = own
	return own
}

// refusedAs has the error that a build may give in place of a warning.
var refusedAs = map[schema.Code]schema.Code{schema.CodeServerWarning: schema.CodeDuplicateValue, schema.CodeBreakingChange: schema.CodeRefusedUpdate}

// finish returns a file's own report with what the builds add, and without what they overrule.
func (b *builds) finish(report *Report) *Report {
	report = b.withPrinted(report)
	more := b.findings[report.Path]
	isOverruled := func(f Finding) bool {
		if f.Object != noObject && f.Field != "" && b.dropped[droppedObject{report.Path, report.Objects[f.Object].Kind, report.Objects[f.Object].Name}] {
			return true
		}
		return f.Severity != schema.Error && slices.ContainsFunc(more, func(built Finding) bool {
			isRefused := refusedAs[f.Code] == built.Code && built.Range.Start.Line == f.Range.Start.Line
			return built.Severity < f.Severity && (built.Code == f.Code && built.Range == f.Range || isRefused)
		})
	}
	if slices.ContainsFunc(report.Findings, isOverruled) {
		report = &Report{Path: report.Path, Findings: slices.DeleteFunc(slices.Clone(report.Findings), isOverruled), Objects: report.Objects}
	}
	report = finish(report, more)
	if tally := b.tallies[report.Path]; tally != nil {
		report = new(*report)
		report.Tally = tally
	}
	return report
}
