package files

import (
	"os"
	"path/filepath"

	"github.com/crd-ls/crd-ls/internal/gitroot"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A gitScope is git's view of one folder of a walk.
type gitScope struct {
	repository *repository
	// names lead from the top of the repository to the folder.
	names []string
	rules ignoreRules
	// ignored means that the folder, or one above it, is ignored. No rule takes a file back in there.
	ignored bool
}

// child returns the scope of a file or folder in s. It shares memory with its
// siblings, so it holds only until the next one is asked for.
func (s gitScope) child(name string, isFolder bool) gitScope {
	s.names = append(s.names, name)
	s.ignored = s.ignored || s.rules.match(s.names, isFolder)
	return s
}

// withRules adds the text of the folder's own .gitignore.
func (s gitScope) withRules(content string) gitScope {
	s.rules = s.rules.with(content, len(s.names), s.repository.ignoreCase)
	return s
}

// withoutRules overrules all that was said above the folder.
func (s gitScope) withoutRules() gitScope {
	s.rules, s.ignored = nil, false
	return s
}

// startScope returns the scope of a folder that was asked for, with its own rules.
func (w *Walker) startScope(folder string) gitScope {
	// Git finds the repository from where a folder really is.
	root, actual := realPath(w.Root), realPath(folder)
	top := gitroot.Find(actual)
	scope := gitScope{repository: new(repository)}
	if top != "" {
		scope = w.topScope(top)
	} else if _, inside := Names(root, actual); inside {
		top = root
	} else {
		top = actual
	}

	names, _ := Names(top, actual)
	at := top
	for _, name := range names {
		w.consult(filepath.Join(at, ignoreFileName))
		scope = scope.withRules(readIgnoreFile(at)).child(name, true)
		at = filepath.Join(at, name)
		if at == root && w.overrulesAboveRoot(scope) {
			scope = scope.withoutRules()
		}
	}
	own := readIgnoreFile(actual)
	if actual == root {
		return scope.withRules(own)
	}
	// Rules that hide the folder's content as a whole were overruled by naming it.
	if scope.ignored || scope.rules.hideAllIn(scope.names, "") {
		scope = scope.withoutRules()
	}
	if scope.withoutRules().withRules(own).rules.hideAllIn(scope.names, "") {
		return scope
	}
	return scope.withRules(own)
}

// overrulesAboveRoot reports whether the rules from above the root are dropped:
// when they leave nothing of a workspace, and always for a folder of schemas.
func (w *Walker) overrulesAboveRoot(root gitScope) bool {
	isWorkspace := len(w.Markers) > 0
	hidesContent := root.rules.hideAllIn(root.names, "") && root.rules.hideAllIn(root.names, ".yaml")
	return !isWorkspace || root.ignored || hidesContent
}

// topScope returns the scope of a folder that holds .git, before its own rules.
func (w *Walker) topScope(top string) gitScope {
	r := w.repositories[top]
	if r == nil {
		r = openRepository(top, w.readConsulted)
		if w.repositories == nil {
			w.repositories = map[string]*repository{}
		}
		w.repositories[top] = r
	}
	return gitScope{repository: r, rules: r.rules}
}

// gitLists reports whether git lists a file, or may list one in a folder.
func (w *Walker) gitLists(s gitScope, isFolder bool) bool {
	r := s.repository
	if !s.ignored || r.gitFolder == "" {
		return !s.ignored
	}
	if r.tracked == nil {
		index := filepath.Join(r.gitFolder, "index")
		w.consult(index)
		if err := r.loadTracked(w.Filters); err != nil {
			w.addUnreadable(index, err)
		}
	}
	return r.tracks(s.names, isFolder)
}

func (w *Walker) consult(path string) { w.addConsulted(path, stampAt(path)) }

func (w *Walker) addConsulted(path string, stamp uint64) {
	if w.Consulted == nil {
		w.Consulted = map[string]uint64{}
	}
	if _, isKnown := w.Consulted[path]; !isKnown {
		w.Consulted[path] = stamp
	}
}

// stampAt changes when a file is written. It is 0 if there is none.
func stampAt(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return query.Stamp(info.Size(), info.ModTime().UnixNano())
}

// readConsulted returns the text of one of git's files, or "" if there is none.
func (w *Walker) readConsulted(path string) string {
	if path == "" || path == os.DevNull {
		return ""
	}
	w.consult(path)
	content, _ := readBytes(path) // most are optional
	return string(content)
}
