package main

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

var noticeFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_][\w.-]+)?(\.(txt|md|rst|mit|bsd|code|libyaml))?$`)

// unlinkedFolders hold nothing that a binary can link through their module.
var unlinkedFolders = []string{"vendor", "testdata", "node_modules", "docs"}

// notices holds each distinct text once, with the files that have it.
type notices struct {
	texts   []string
	sources map[string][]string
}

// addModule also looks in subfolders, where modules keep the licences of code that they copied.
func (n *notices) addModule(name string, files fs.FS) error {
	found := false
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(unlinkedFolders, entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || !noticeFile.MatchString(entry.Name()) || strings.HasSuffix(path, ".go"):
			return nil
		}
		text, err := fs.ReadFile(files, path)
		n.add(name+": "+path, string(text))
		found = true
		return err
	})
	if err == nil && !found {
		return fmt.Errorf("%s has no licence file", name)
	}
	return err
}

func (n *notices) add(source, text string) {
	text = strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if n.sources == nil {
		n.sources = map[string][]string{}
	}
	if n.sources[text] == nil {
		n.texts = append(n.texts, text)
	}
	n.sources[text] = append(n.sources[text], source)
}

func (n *notices) String() string {
	parts := []string{"crd-ls contains the following software, under these terms.\n"}
	rule := strings.Repeat("=", 80)
	for _, text := range n.texts {
		parts = append(parts, rule, strings.Join(n.sources[text], "\n"), rule, "", text, "")
	}
	return strings.Join(parts, "\n") + "\n"
}
