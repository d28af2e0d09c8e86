package files

import (
	"maps"
	"os"
	"slices"
	"testing"
)

func TestLinkedWorktreeHasItsOwnIndexAndSharedRules(t *testing.T) {
	w := newWorkTree(t)
	w.write(".git/info/exclude", "*.yaml")
	w.track("both.yaml")
	w.git("worktree", "add", "../linked")
	w.track("first.yaml")
	linked := w.in("../linked")
	linked.track("second.yaml")
	linked.touch("first.yaml")
	linked.expectLikeGit("both.yaml", "second.yaml")
}

func TestNestedRepositoriesHaveTheirOwnRules(t *testing.T) {
	w := newWorkTree(t)
	for _, name := range []string{"../origin", "clone", "vendor/clone"} {
		w.git("init", name)
		w.in(name).track("tracked.yaml")
	}
	w.git("-c", "protocol.file.allow=always", "submodule", "add", w.path("../origin"), "vendor/module")
	w.write(ignoreFileName, "*.json\nvendor/\n")
	w.write(".git/modules/vendor/module/info/exclude", "*.yaml")
	w.write("clone/.git/info/exclude", "*.yaml")
	w.touch("a.json", "clone/a.json", "clone/a.yaml", "vendor/module/a.json", "vendor/module/a.yaml")
	w.expectLikeGit("clone/a.json", "clone/tracked.yaml", "vendor/module/a.json", "vendor/module/tracked.yaml")
	w.in("vendor/module").expectLikeGit("a.json", "tracked.yaml")
	if got, want := w.walk().Nested, []string{w.path("clone"), w.path("vendor/module")}; !slices.Equal(got, want) {
		t.Errorf("the nested roots are %q, want %q", got, want)
	}
}

func TestRulesAboveTheRootCount(t *testing.T) {
	w := newWorkTree(t)
	w.write(".git/info/exclude", "a.yaml")
	w.write(ignoreFileName, "/teams/one/b.yaml\n/c.yaml\nout/\n")
	w.write("teams/"+ignoreFileName, "*\n!*/\n!/one/?.yaml\na.yaml\nb.yaml\nout/\n!*.yaml\n")
	root := w.in("teams/one")
	root.touch(".crd-ls.yaml", "a.json", "a.yaml", "b.yaml", "c.yaml", "out/a.yaml")
	root.track("out/tracked.yaml")
	root.expectLikeGit(".crd-ls.yaml", "a.yaml", "b.yaml", "c.yaml", "out/tracked.yaml")
	w.must(os.Remove(w.path("teams/" + ignoreFileName)))
	root.expectLikeGit(".crd-ls.yaml", "a.json", "c.yaml", "out/tracked.yaml")

	if err := os.Symlink(root.top, w.path("../link")); err != nil {
		t.Skip(err)
	}
	w.in("../link").expectLikeGit(".crd-ls.yaml", "a.json", "c.yaml", "out/tracked.yaml")
}

func TestAFolderThatWasAskedForIsWalkedThoughIgnored(t *testing.T) {
	for _, rules := range []string{"out/", "/out/site", "out/site/*", "out/**", "*"} {
		t.Run(rules, func(t *testing.T) {
			w := newWorkTree(t)
			w.write(ignoreFileName, rules)
			w.write("out/site/"+ignoreFileName, "own.yaml")
			w.touch("out/site/deep/a.yaml", "out/site/own.yaml")
			w.expectLikeGit()
			w.expect(w.walk("out/site"), "out/site/deep/a.yaml")
			w.expect(w.in("out/site").walk(), "deep/a.yaml")
		})
	}
}

func TestANamedFolderKeepsRulesForSingleFiles(t *testing.T) {
	w := newWorkTree(t)
	w.write(ignoreFileName, "local.yaml")
	w.write(".hidden/"+ignoreFileName, "*")
	w.touch(".hidden/a.yaml", ".hidden/local.yaml")
	w.expect(w.walk())
	w.expect(w.walk(".hidden"), ".hidden/a.yaml")
}

func TestRulesAboveAFolderOfSchemasDoNotCount(t *testing.T) {
	w := newWorkTree(t)
	w.write(ignoreFileName, "*.json")
	w.write("schemas/"+ignoreFileName, "*.yaml")
	w.touch("schemas/a.json", "schemas/a.yaml")
	w.track("schemas/tracked.yaml")
	walker := &Walker{Root: w.path("schemas")}
	walker.Walk(t.Context(), walker.Root, true)
	w.expect(walker, "a.json", "tracked.yaml")
}

func TestOutsideGitOnlyIgnoreFilesInTheRootCount(t *testing.T) {
	w := newWorkTree(t).in("../plain")
	w.write("../home/.config/git/ignore", "a.yaml")
	w.write("../"+ignoreFileName, "a.yaml")
	w.write(ignoreFileName, "b.yaml")
	w.touch("apps/a.yaml", "apps/b.yaml")
	w.expect(w.walk("apps"), "apps/a.yaml")
}

func TestConsulted(t *testing.T) {
	w := newWorkTree(t)
	w.track("apps/a.yaml")
	root := w.in("apps")
	root.write(ignoreFileName, "b.yaml")
	expect := func(want bool, names ...string) {
		t.Helper()
		consulted := slices.Sorted(maps.Keys(root.walk().Consulted))
		for _, name := range names {
			if slices.Contains(consulted, w.path(name)) != want {
				t.Errorf("want %s consulted to be %v in %q", name, want, consulted)
			}
		}
	}
	expect(true, ignoreFileName, ".git/info/exclude", ".git/config", "../home/.gitconfig", "../home/.config/git/ignore")
	expect(false, ".git/index", "apps/"+ignoreFileName)
	root.touch("b.yaml")
	expect(true, ".git/index")
}
