package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A sample is one valid document, in a workspace that defines its kind.
type sample struct {
	*workspace.Workspace
	path, text string
}

// eachSample runs a seeded test on every document of the examples and of the live comparison.
func eachSample(t *testing.T, test func(*testing.T, sample, *rand.Rand)) {
	cluster, err := systems.All{}.Cluster(schema.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"../../examples", "internal/livetest/testdata"} {
		folder, err := filepath.Abs(folder)
		if err != nil {
			t.Fatal(err)
		}
		disk := workspace.New(workspace.Root{Folder: folder}, config.Settings{}, cluster)
		disk.Scan(t.Context())
		for _, f := range disk.Snapshot().Files() {
			if name := filepath.Base(f.Path); name == config.FileName || name == "suite.yaml" || strings.HasPrefix(disk.Snapshot().Relative(f.Path), "helm/") { // these are no manifests
				continue
			}
			t.Run(disk.Snapshot().Relative(f.Path), func(t *testing.T) {
				t.Parallel()
				content, err := os.ReadFile(f.Path)
				if err != nil {
					t.Fatal(err)
				}
				w := workspace.New(workspace.Root{Folder: folder}, config.Settings{}, cluster)
				w.Scan(t.Context())
				random := rand.New(rand.NewPCG(1, 2))
				for document := range strings.SplitAfterSeq(string(content), "\n---\n") {
					test(t, sample{w, f.Path, strings.TrimSuffix(document, "---\n")}, random)
				}
			})
		}
	}
}

// with returns the state in which the sample's buffer has another text.
func (s sample) with(content string) (*workspace.Snapshot, *workspace.File) {
	s.Edit(s.path, content, 0)
	snapshot := s.Snapshot()
	return snapshot, snapshot.File(s.path)
}

// A writtenKey is a key of a block mapping, and the text that it takes with its value.
type writtenKey struct {
	path schema.Path
	span text.Span
}

func (s sample) keys(t *testing.T) []writtenKey {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(s.text), &root); err != nil {
		t.Fatal(err)
	}
	mapper := text.NewMapper(s.text)
	var keys []writtenKey
	var walk func(n *yaml.Node, at schema.Path)
	walk = func(n *yaml.Node, at schema.Path) {
		for i, child := range n.Content {
			switch {
			case n.Style&yaml.FlowStyle != 0:
			case n.Kind == yaml.DocumentNode:
				walk(child, at)
			case n.Kind == yaml.SequenceNode:
				walk(child, at.Child(i))
			case i%2 == 0:
				start := mapper.Offset(child.Line-1, child.Column-1)
				keys = append(keys, writtenKey{at.Child(child.Value), text.Span{Start: start, End: blockEnd(s.text, start, child.Column-1)}})
				walk(n.Content[i+1], at.Child(child.Value))
			}
		}
	}
	walk(&root, nil)
	return keys
}

// blockEnd returns the end of the last line that belongs to the key at offset.
func blockEnd(content string, offset, column int) int {
	end := text.LineEnd(content, offset)
	for at := end; at+1 < len(content); at = text.LineEnd(content, at+1) {
		line := content[at+1 : text.LineEnd(content, at+1)]
		rest := strings.TrimLeft(line, " ")
		if indent := len(line) - len(rest); indent > column || indent == column && strings.HasPrefix(rest, "- ") {
			end = at + 1 + len(line)
		} else if rest != "" && rest[0] != '#' {
			break
		}
	}
	return end
}

func TestDeletedKeyIsOfferedAndEveryOfferFits(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, random *rand.Rand) {
		for _, key := range s.keys(t) {
			snapshot, file := s.with(s.text)
			if doc, _ := analysis.Hover(snapshot, file, key.span.Start); doc == nil || !doc.Declared || strings.Contains(s.text, "*") && strings.Contains(s.text[key.span.Start:key.span.End], " &") {
				continue
			}
			without := s.text[:key.span.Start] + s.text[key.span.End:]
			snapshot, file = s.with(without)
			offers := slices.DeleteFunc(analysis.Complete(t.Context(), snapshot, file, key.span.Start), func(c analysis.Completion) bool {
				return c.Sort != analysis.CompletesField
			})
			deleted := slices.IndexFunc(offers, func(c analysis.Completion) bool { return c.Label == key.path.Key() })
			if deleted < 0 {
				t.Errorf("%v is not offered where it was deleted", key.path)
				continue
			}
			for _, offer := range offers {
				checkFits(t, without, key, offer, random.IntN(2) == 0)
			}
		}
	})
}

func checkFits(t *testing.T, content string, key writtenKey, offer analysis.Completion, asSnippet bool) {
	inserted := offer.Edit.NewText
	if asSnippet && offer.Snippet != "" {
		line := content[text.LineStart(content, key.span.Start):key.span.Start]
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		inserted = strings.ReplaceAll(expanded(offer.Snippet), "\n", "\n"+indent)
	}
	var value any
	err := kubeyaml.Unmarshal([]byte(content[:key.span.Start]+inserted+content[key.span.Start:]), &value)
	if _, found := key.path.Parent().Child(offer.Label).Find(value); err != nil || !found {
		t.Errorf("accepting %q in place of %v does not put it under its parent: %v", inserted, key.path, err)
	}
}

func TestNoRequestOnCutOffTextPanics(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, random *rand.Rand) {
		for range len(s.text)/40 + 1 {
			cut := random.IntN(len(s.text) + 1)
			snapshot, file := s.with(s.text[:cut])
			for _, offset := range []int{cut, random.IntN(cut + 1)} {
				line := text.NewMapper(s.text[:cut]).Position(offset).Line
				for _, c := range analysis.Complete(t.Context(), snapshot, file, offset) {
					if r := c.Edit.Range; r.Start.Line != line || r.End.Line != line || r.Start.Column > r.End.Column {
						t.Errorf("at %d of %d bytes, %q replaces %v, which is not on line %d", offset, cut, c.Label, r, line)
					}
				}
				analysis.Hover(snapshot, file, offset)
				analysis.Definition(snapshot, file, offset)
				analysis.Fixes(snapshot, file, text.Span{Start: offset, End: offset})
				_, _ = analysis.References(t.Context(), snapshot, file, offset, true)
				_, _ = analysis.Rename(t.Context(), snapshot, file, offset, "renamed")
			}
			analysis.Outline(snapshot, file)
		}
	})
}

var lineValue = regexp.MustCompile(`(: |- ).*`)

// Panics in linked code are recovered, so here they show as findings.
func TestCutAndMutatedTemplatesBreakNothing(t *testing.T) {
	junk := []string{"", "null", "[]", "{}", "[[1]]", "-1", "true", `"`, `"${"`, "${a.}", `string | default="`, "{type: 7}", "&a [*a]"}
	eachSample(t, func(t *testing.T, s sample, random *rand.Rand) {
		if snapshot, file := s.with(s.text); len(snapshot.Templates(file)) == 0 && !strings.Contains(s.text, "kind: Composition") {
			return
		}
		lines := strings.SplitAfter(s.text, "\n")
		for i, line := range lines {
			above, below := strings.Join(lines[:i], ""), strings.Join(lines[i+1:], "")
			replaced := lineValue.ReplaceAllString(line, "${1}"+strings.ReplaceAll(junk[random.IntN(len(junk))], "$", "$$"))
			for _, mutant := range []string{above, above + below, above + replaced + below, above + line[:random.IntN(len(line)+1)] + "\n" + below} {
				s.with(mutant)
				s.Save(s.path)
				snapshot := s.Snapshot()
				for _, report := range new(analysis.Analyzer).Check(t.Context(), snapshot, []string{s.path}) {
					for _, f := range report.Findings {
						if f.Code == schema.CodeInternalError || strings.Contains(f.Message, "panic") {
							t.Errorf("changing line %d gives %q:\n%s", i+1, f.Message, mutant)
						}
					}
				}
			}
		}
	})
}
