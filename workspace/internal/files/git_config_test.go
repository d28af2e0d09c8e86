package files

import (
	"path/filepath"
	"testing"
)

func TestSettingsAreReadAsByGit(t *testing.T) {
	const (
		user    = "../home/.gitconfig"
		local   = ".git/config"
		chooses = "[core]\nexcludesFile = ~/rules\n"
	)
	type texts map[string]string
	for name, test := range map[string]struct {
		files, variables texts
		ignores          bool
	}{
		"nothing":           {},
		"default":           {files: texts{"../home/.config/git/ignore": "a.yaml"}, ignores: true},
		"XDG default":       {files: texts{"../xdg/git/ignore": "a.yaml"}, variables: texts{"XDG_CONFIG_HOME": "../xdg"}, ignores: true},
		"default put aside": {files: texts{"../home/.config/git/ignore": "a.yaml", user: "[core]\nexcludesFile =\n"}},
		"user":              {files: texts{user: chooses}, ignores: true},
		"XDG":               {files: texts{"../home/.config/git/config": chooses}, ignores: true},
		"user replaced":     {files: texts{user: chooses}, variables: texts{"GIT_CONFIG_GLOBAL": "../none"}},
		"system":            {files: texts{"../system": chooses}, variables: texts{"GIT_CONFIG_NOSYSTEM": "", "GIT_CONFIG_SYSTEM": "../system"}, ignores: true},
		"local wins":        {files: texts{user: chooses, local: "[core]\nexcludesfile = none\n"}},
		"relative":          {files: texts{local: "[core]\nexcludesfile = ../home/rules\n"}, ignores: true},
		"info wins":         {files: texts{user: chooses, ".git/info/exclude": "!a.yaml"}},
		".gitignore wins":   {files: texts{".git/info/exclude": "a.yaml", ignoreFileName: "!a.yaml"}},
		"spelling":          {files: texts{user: "; a\r\n[a.b]\r\nc = \"[#\\\"\"\r\n[CORE] ExcludesFile = \"~/\"ru\\\r\nles  # d\r\n"}, ignores: true},
		"subsection":        {files: texts{user: "[core \"a\"]\nexcludesFile = ~/rules\n"}},
		"continued line":    {files: texts{user: "[core]\npager = a \\\nexcludesFile = ~/rules\n"}},
		"include":           {files: texts{user: "[include]\npath = more\n"}, ignores: true},
		"this folder":       {files: texts{user: "[includeIf \"gitdir:repo/\"]\npath = more\n"}, ignores: true},
		"in any case":       {files: texts{user: "[includeIf \"gitdir/i:REPO/\"]\npath = more\n"}, ignores: true},
		"beside the file":   {files: texts{"../user": "[includeIf \"gitdir:./repo/\"]\npath = ~/more\n"}, variables: texts{"GIT_CONFIG_GLOBAL": "../user"}, ignores: true},
		"another folder":    {files: texts{user: "[includeIf \"gitdir:~/work/\"]\npath = more\n"}},
		"this branch":       {files: texts{user: "[includeIf \"onbranch:ma*\"]\npath = more\n"}, ignores: true},
		"another branch":    {files: texts{user: "[includeIf \"onbranch:next\"]\npath = more\n"}},
		"case":              {files: texts{local: "[core]\nignoreCase = off\n", ignoreFileName: "A.YAML"}},
		"case ignored":      {files: texts{local: "[core]\nignoreCase\n", ignoreFileName: "A.YAML"}, ignores: true},
		"of the worktree":   {files: texts{local: "[core]\nrepositoryFormatVersion = 1\n[extensions]\nworktreeConfig = true\n", ".git/config.worktree": chooses}, ignores: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkTree(t)
			w.touch("a.yaml")
			w.write("../home/rules", "a.yaml")
			w.write("../home/more", chooses)
			for name, content := range test.files {
				w.write(name, content)
			}
			for name, path := range test.variables {
				t.Setenv(name, resolveFrom(w.top, filepath.FromSlash(path)))
			}
			if test.ignores {
				w.expectLikeGit()
			} else {
				w.expectLikeGit("a.yaml")
			}
		})
	}
}

func TestSettingsThatIncludeThemselvesEnd(t *testing.T) {
	w := newWorkTree(t)
	w.touch("a.yaml", "b.yaml")
	w.write("rules", "a.yaml")
	w.write(".git/config", "[include]\npath = config\npath = config\n[core]\nexcludesFile = rules\n")
	w.expect(w.walk(), "b.yaml")
}
