package git

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// A Commit is what is needed of one.
type Commit struct {
	Hash, Tree Hash
	parents    []Hash
	time       int64
}

// commit also follows annotated tags.
func (r *Repository) commit(hash Hash) (Commit, error) {
	kind, content, err := r.read(hash)
	if err != nil {
		return Commit{}, err
	} else if kind != plumbing.CommitObject && kind != plumbing.TagObject {
		return Commit{}, fmt.Errorf("it names a %s; name a commit", kind)
	}
	c, tagged := parseCommit(content)
	if c.Hash = hash; !tagged.IsZero() {
		return r.commit(tagged)
	}
	return c, nil
}

// parseCommit reads a commit, or for a tag what it is of.
func parseCommit(content []byte) (c Commit, tagged Hash) {
	headers, _, _ := strings.Cut(string(content), "\n\n")
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "object":
			tagged = plumbing.NewHash(value)
		case "tree":
			c.Tree = plumbing.NewHash(value)
		case "parent":
			c.parents = append(c.parents, plumbing.NewHash(value))
		case "committer":
			seconds, _, _ := strings.Cut(strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:]), " ")
			c.time, _ = strconv.ParseInt(seconds, 10, 64) // it only orders the search
		}
	}
	return c, tagged
}

const deepen = "fetch more history, with `git fetch --unshallow` or in GitHub's checkout `fetch-depth: 0`"

var (
	revisionPattern = regexp.MustCompile(`^([^~^:]+)((?:[~^]\d{0,6})*)$`)
	stepPattern     = regexp.MustCompile(`([~^])(\d*)`)
	hashPattern     = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)
)

// Resolve returns the commit of a branch, a tag or a hash, which ~N and ^N may follow. It tells of each file that decides that.
func (r *Repository) Resolve(revision string, consult func(path string)) (Commit, error) {
	parts := revisionPattern.FindStringSubmatch(revision)
	if parts == nil || strings.Contains(revision, "@{") || strings.Contains(revision, "..") {
		return Commit{}, errors.New("only a branch, a tag or a hash is read, with ~N or ^N; pass what `git rev-parse` prints")
	}
	consult(filepath.Join(r.common, "shallow"))
	hash, err := r.find(parts[1], consult)
	if err != nil {
		return Commit{}, err
	}
	c, err := r.commit(hash)
	for _, step := range stepPattern.FindAllStringSubmatch(parts[2], -1) {
		parent, count := 1, 1
		if n, notWritten := strconv.Atoi(step[2]); notWritten == nil && step[1] == "^" {
			parent, count = n, min(n, 1)
		} else if notWritten == nil {
			count = n
		}
		for ; count > 0 && err == nil; count-- {
			if parent > len(c.parents) {
				return c, fmt.Errorf("the commit %.12s has no such parent", c.Hash)
			}
			c, err = r.commit(c.parents[parent-1])
		}
	}
	if errors.Is(err, errAbsent) {
		err = errors.New("git does not have that commit here; " + deepen)
	}
	return c, err
}

func (r *Repository) find(name string, consult func(path string)) (Hash, error) {
	const maxLinks = 5
	if name == "@" {
		name = "HEAD"
	}
	if plumbing.IsHash(name) {
		return plumbing.NewHash(name), nil
	}
	refs := dotgit.New(dotgit.NewRepositoryFilesystem(osfs.New(r.own), osfs.New(r.common)))
	consult(filepath.Join(r.common, "packed-refs"))
	for _, rule := range plumbing.RefRevParseRules {
		full := plumbing.ReferenceName(fmt.Sprintf(rule, name))
		for range maxLinks {
			isOwn := strings.HasSuffix(string(full), "HEAD") && !strings.Contains(string(full), "/")
			if isOwn {
				consult(filepath.Join(r.own, string(full)))
			} else if strings.HasPrefix(string(full), "refs/") && full.Validate() == nil {
				consult(filepath.Join(r.common, filepath.FromSlash(string(full))))
			} else {
				break
			}
			ref, err := refs.Ref(full)
			if err != nil {
				break
			} else if ref.Type() == plumbing.HashReference {
				return ref.Hash(), nil
			}
			full = ref.Target()
		}
	}
	switch found := r.withPrefix(name); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Hash{}, errors.New("several of git's objects start so; give more of the hash")
	case name == "HEAD":
		return Hash{}, errors.New("this branch has no commit yet")
	}
	return Hash{}, errors.New("git has no such branch, tag or commit here; fetch it, and in CI name it as origin/BRANCH")
}

func (r *Repository) withPrefix(prefix string) (found []Hash) {
	if !hashPattern.MatchString(prefix) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	whole, _ := hex.DecodeString(prefix[:len(prefix)&^1]) // it has only such digits
	for _, storage := range r.stores() {
		hashes, _ := storage.HashesWithPrefix(whole) // what cannot be read has none
		for _, hash := range hashes {
			if strings.HasPrefix(hash.String(), strings.ToLower(prefix)) && !slices.Contains(found, hash) {
				found = append(found, hash)
			}
		}
	}
	return found
}

// MergeBase returns the newest ancestor of two commits that is no ancestor of another such.
func (r *Repository) MergeBase(a, b Commit) (Commit, error) {
	const fromA, fromB, superseded = 1, 2, 4
	marks := map[Hash]int{a.Hash: fromA}
	marks[b.Hash] |= fromB
	var common []Commit
	isOpen := func(c Commit) bool { return marks[c.Hash]&superseded == 0 }
	for left := []Commit{a, b}; slices.ContainsFunc(left, isOpen); {
		newest := 0
		for i, c := range left {
			if c.time > left[newest].time {
				newest = i
			}
		}
		c := left[newest]
		left = slices.Delete(left, newest, newest+1)
		mark := marks[c.Hash]
		if mark == fromA|fromB {
			common, mark = append(common, c), mark|superseded
		}
		for _, hash := range c.parents {
			if marks[hash]&mark == mark {
				continue
			}
			marks[hash] |= mark
			if parent, err := r.commit(hash); err == nil {
				left = append(left, parent)
			} else if !errors.Is(err, errAbsent) { // a shallow clone ends so
				return Commit{}, err
			}
		}
	}
	if i := slices.IndexFunc(common, isOpen); i >= 0 {
		return common[i], nil
	}
	return Commit{}, errors.New("it has no commit in common with HEAD here; " + deepen)
}
