package diagnose

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A rootResult is what the build of one root showed.
type rootResult struct {
	Findings []builtFinding
	// Built are the files whose objects were judged, in order.
	Built []string
	// Dropped and Effective are those of [render.Output].
	Dropped   []droppedObject
	Effective []uint64
	// Printed has the objects of each text template that printed any.
	Printed map[string][]Object
	// Pins are those of the build, and those that its objects name.
	Pins []pin.Pin
	// Members are its objects, for the checks of its group. Partial is that of [render.Output].
	Members []member
	Partial bool
}

// A builtFinding has a place in a source file.
type builtFinding struct {
	Finding
	Path string
	// Stamp is that of the text that it was placed in.
	Stamp uint64
	// Base is where the object's own file has the field, and Unreadable the file that the build could not read.
	Base       document.Location
	Unreadable string
	// InRoot means that it is no fault of the file by itself.
	InRoot bool
	Idle   uint64
	// Rule tells apart the findings of several policies on one place.
	Rule string
}

var rootResults = query.Define("diagnose.rootResults", func(c *query.Ctx, root render.Root) *rootResult {
	output := render.Build.Get(c, root)
	result, sources := &rootResult{Built: output.Built, Partial: output.Partial, Effective: output.Effective, Pins: slices.Clip(output.Pins), Printed: map[string][]Object{}}, newSourceFiles(c)
	for _, o := range output.Dropped {
		result.Dropped = append(result.Dropped, droppedObject{o.File, o.Object.Kind, o.Object.Name})
	}
	sources.sender = senderOfRoot(c, root)
	for _, fault := range slices.Concat(output.Faults, sources.sender.uncompared(output), sources.sender.faultsOfAbridged(c, output)) {
		if fault.Unreadable != "" && classify.IsTextTemplate(sources.get(fault.Unreadable).File) {
			fault.Code, fault.Severity = schema.CodeNotBuilt, schema.Info
			fault.Message = fmt.Sprintf("not built: %s is a template", filepath.Base(fault.Unreadable))
		}
		result.Findings = append(result.Findings, sources.placeFault(fault))
	}
	judged, old := make([]verdict, len(output.Objects)), make([]*base.Object, len(output.Objects))
	c.Each(len(judged), func(i int) { judged[i], old[i] = sources.sender.judge(c, output.Objects[i]) })
	for i, o := range output.Objects {
		if c.Cancelled() {
			break
		}
		if judged[i].Links != "" && !strings.ContainsAny(judged[i].Name, " =") { // a generator's literal may have run into its name
			m := member{Member: memberOf(judged[i].Object, o.Origin.File), Number: i, Version: judged[i].Version}
			isFaulty := slices.ContainsFunc(judged[i].problems, func(p schema.Problem) bool { return isFault(p.Severity, p.Code) })
			m.WrittenName, m.IsSound = o.WrittenName, !isFaulty && judged[i].Skipped == "" && !o.MayBePartial
			result.Members = append(result.Members, m)
		}
		isPrinted := o.Origin.Span != nil
		if isPrinted && !judged[i].forTool {
			result.Printed[o.Origin.File] = append(result.Printed[o.Origin.File], judged[i].withoutLinks())
		}
		value := sync.OnceValue(func() schema.Object { return schema.Get[schema.Object](o.Value()) })
		for _, one := range checksFor(c, judged[i].GVK) {
			if pinner, ok := one.(pinned.Pinner); ok {
				result.Pins = append(result.Pins, pinner.Pins(c, value())...)
			}
		}
		before := func() *base.Object {
			return changedFrom(old[i], o.JSON, hasCode(judged[i].problems, schema.CodeRefusedUpdate))
		}
		problems := runChecks(check.Pass{Ctx: c, GVK: judged[i].GVK, File: o.Origin.File, Value: value, Before: before, Root: root})
		for _, p := range withToolProblems(judged[i].problems, o.Problems) {
			if p.Severity != schema.Info || isPrinted { // else what could not be checked is said of the object's own file
				problems = append(problems, check.Problem{Problem: p, Elsewhere: templateLinks(judged[i].lookup, p)})
			}
		}
		if len(problems) > 0 && (isPrinted || !sources.get(o.Origin.File).isRenderedFirst(o.Refusal)) {
			result.Findings = append(result.Findings, sources.blame(o, old[i], value(), problems)...)
		}
	}
	if len(result.Printed) > 0 {
		result.Findings = withoutEchoes(result.Findings)
	}
	sources.recordReads()
	return result
}).Saved()

// withoutEchoes keeps one finding of a fault that is printed into several fields or objects.
func withoutEchoes(findings []builtFinding) []builtFinding {
	type echo struct {
		findingID
		missing string
		unknown schema.GVK
	}
	seen := map[echo]bool{}
	return slices.DeleteFunc(findings, func(f builtFinding) bool {
		key := echo{findingID: f.fault().findingID, unknown: f.Unknown}
		if f.Code == schema.CodeMissingField {
			key.missing = f.Field[strings.LastIndexByte(f.Field, '.')+1:]
		}
		isEcho := seen[key]
		seen[key] = true
		return isEcho
	})
}

// withToolProblems adds those of the tool that applies an object. Where the cluster refuses the same value, they are its cause.
func withToolProblems(cluster, tool []schema.Problem) []schema.Problem {
	if len(tool) == 0 {
		return cluster
	}
	all := slices.Clone(cluster)
	for _, p := range tool {
		isCaused := func(q schema.Problem) bool {
			return q.Severity == schema.Error && q.Path.Equal(p.Path) && (p.Severity != schema.Info || p.Code == q.Code)
		}
		if i := slices.IndexFunc(all, isCaused); i >= 0 {
			all[i].Message += "; " + p.Message
		} else {
			all = append(all, p)
		}
	}
	return all
}

type builtObject struct {
	Origin string
	Digest [sha256.Size]byte
	render.Applied
	// Asked is the mode in the settings, and Old the digest of what it updates.
	Asked schema.Mode
	Old   uint64
}

// builtObjects has one verdict for each different object: most come out of many builds unchanged.
var builtObjects = query.DefinePart[builtObject, verdict]("diagnose.builtObjects")

func judgeBuilt(c *query.Ctx, o *render.Object, asked schema.Mode, old *base.Object) verdict {
	if o.Refusal != nil {
		return verdict{problems: []schema.Problem{*o.Refusal}}
	}
	return builtObjects.Get(c, builtObject{o.Origin.File, sha256.Sum256(o.JSON), o.Applied, asked, old.Digest()}, func(c *query.Ctx) verdict {
		j := newJudge(c, o.Origin.File, classify.Class{})
		if j.applied, j.mode = o.Applied, asked; old != nil && base.Commit.Get(c, query.Whole) != "" {
			j.find, j.reader = func(schema.Object) *base.Object { return old }, base.ReaderOf(c)
		}
		v, failure := guarded(c, j, string(o.JSON), func(j judge) verdict { return j.object(o.Value()) })
		if failure != nil {
			return verdict{problems: []schema.Problem{*failure}}
		}
		if len(v.problems) == 0 {
			v.lookup = schema.Lookup{} // it would keep an outdated template alive
		}
		return v
	})
}
