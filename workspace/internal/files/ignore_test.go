//go:build unix

package files

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRulesMatchAsInGit(t *testing.T) {
	w := newWorkTree(t)
	var want []string
	for i, test := range []struct{ rules, ignored, kept string }{
		{"s/**\n!s/*.enc.yaml", "s/a.yaml|s/b/a.enc.yaml", "s/a.enc.yaml"},
		{"s/\n!s/a.yaml", "s/a.yaml|b/s/a.yaml", "a.yaml"},
		{"./build", "", "build/a.yaml|b/build/a.yaml"},
		{"/a.yaml\nb/c.yaml", "a.yaml|b/c.yaml", "b/a.yaml|b/b/c.yaml"},
		{"a.yaml/", "b/a.yaml/c.yaml", "a.yaml"},
		{"*\n!*/\n!*.yaml", "a.json|b/a.json", "a.yaml|b/a.yaml"},
		{"*.yaml\n!b", "b/a.yaml", "b/a.json"},
		{"**/a/b/c.yaml", "a/b/c.yaml|a/a/b/c.yaml", "a/c.yaml"},
		{"a/**/b.yaml", "a/b.yaml|a/c/d/b.yaml", "c/a/b.yaml"},
		{"a/**/", "a/b/c.yaml", "a/c.yaml"},
		{"a**b.yaml", "ab.yaml|acb.yaml", "a/b.yaml"},
		{"[!a].yaml\n[]-].json", "b.yaml|].json|-.json", "a.yaml|a.json"},
		{"[[:digit:]x-z].yaml", "1.yaml|y.yaml", "a.yaml"},
		{"[a.yaml\n[[:none:]a].yaml\na.yaml\\", "", "[a.yaml|a.yaml"},
		{"?.yaml", "a.yaml", "é.yaml"},
		{"#a.yaml\n\\#b.yaml\n\\!c.yaml", "#b.yaml|!c.yaml", "#a.yaml"},
		{"a.yaml  \n b.yaml\nc\\  \nd.yaml\t", "a.yaml|c /a.yaml", "b.yaml|c/b.yaml|d.yaml"},
		{"\uFEFFa.yaml\r\nb.yaml\r", "a.yaml|b.yaml", "c.yaml"},
		{"\xff\xfea\x00\n\x00", "", "a/a.yaml"},
		{"a//b.yaml\n/\n!", "", "a/b.yaml"},
	} {
		folder := strconv.Itoa(i)
		w.in(folder).write(ignoreFileName, test.rules)
		w.in(folder).touch(strings.Split(strings.Trim(test.ignored+"|"+test.kept, "|"), "|")...)
		for name := range strings.SplitSeq(test.kept, "|") {
			want = append(want, folder+"/"+name)
		}
	}
	slices.Sort(want)
	w.expectLikeGit(want...)
}

// Git is not asked: some of its releases try every way to share out the name.
func TestManyStarsEnd(t *testing.T) {
	rules := ignoreRules{}.with(strings.Repeat("**/a/", 30)+strings.Repeat("*a", 30)+"b", 0, false)
	folders, name := slices.Repeat([]string{"a"}, 100), strings.Repeat("a", 200)
	if rules.match(append(folders, name), false) || !rules.match(append(folders, name+"b"), false) {
		t.Error("only the name that ends in b should match")
	}
}

func TestClassesMatchAsInGit(t *testing.T) {
	w := newWorkTree(t)
	for class := range posixClasses {
		w.write(class+"/"+ignoreFileName, "*[[:"+class+":]].yaml")
		for b := byte(1); b < 0x80; b++ {
			if b != '/' {
				w.touch(fmt.Sprintf("%s/%d-%c.yaml", class, b, b))
			}
		}
	}
	if diff := cmp.Diff(w.listedByGit(), listedBy(w.walk())); diff != "" {
		t.Errorf("(-git +walk):\n%s", diff)
	}
}

func randomRule(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var segments []string
	for range 1 + random.IntN(5)/2 {
		var segment string
		switch random.IntN(8) {
		case 0:
			segment = pick("**", "**", "***")
		case 1:
			segment = pick("[", "[!", "[^")
			for range 1 + random.IntN(4) {
				segment += pick("a", "b", "C", "c", "-", "-", "]", "[", `\`, ":", "/", "[:upper:]", "[:lower:]")
			}
			segment += pick("]", "]*", "].yaml")
		default:
			// No "**" follows a letter: releases of git disagree on that.
			segment = pick("a", "b", "C", "c", "ab", "*", "*", "?", "[a-c]", "[A-Z]", `\a`, `\C`, ".", "") + pick("", "", "", "*", ".yaml", ".*", "b")
		}
		segments = append(segments, segment)
	}
	return pick("", "", "!") + pick("", "", "", "/") + strings.Join(segments, pick("/", "/", "/", "/", `\/`)) + pick("", "", "", "", "/", " ", `\`, "\r")
}

func TestRandomTreesAreListedAsByGit(t *testing.T) {
	const trees = 150
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			randomFolder := func(tree int) string {
				folder := strconv.Itoa(tree)
				for range random.IntN(3) {
					folder = path.Join(folder, []string{"a", "b", "C", "ab"}[random.IntN(4)])
				}
				return folder
			}
			w := newWorkTree(t)
			w.git("config", "core.ignoreCase", strconv.FormatBool(seed%2 == 1))
			var all, tracked []string
			rules := map[string]string{}
			for tree := range trees {
				for i := range 12 {
					name := path.Join(randomFolder(tree), []string{"a.yaml", "b.yaml", "C.yaml", "ab.json", "-.yaml", "].yaml"}[random.IntN(6)])
					all = append(all, name)
					if i == 0 {
						tracked = append(tracked, name)
					}
				}
				for range 3 {
					rules[strconv.Itoa(tree)] += randomRule(random) + "\n"
					rules[randomFolder(tree)] += randomRule(random) + "\n"
				}
			}
			w.touch(all...)
			w.track(tracked...)
			for folder, content := range rules {
				w.in(folder).write(ignoreFileName, content)
			}

			byGit, byWalk := w.listedByGit(), listedBy(w.walk())
			slices.Sort(all)
			all = slices.Compact(all)
			if ignored := len(all) - len(byGit); ignored < len(all)/10 || ignored > len(all)*9/10 {
				t.Errorf("git ignores %d of %d files, which proves little", ignored, len(all))
			}
			for _, name := range all {
				if listed := slices.Contains(byGit, name); listed != slices.Contains(byWalk, name) {
					t.Errorf("%s: git lists it (%v), and the walk differs", name, listed)
					for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
						t.Logf("%s has the rules %q", folder, rules[folder])
					}
				}
			}
		})
	}
}
