package files

import (
	"cmp"
	"iter"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
)

// maxConfigFiles ends files that include each other.
const maxConfigFiles = 100

// A gitConfig holds the last value of each setting, by its key in small letters.
type gitConfig struct {
	values    map[string]string
	gitFolder string
	read      func(path string) string
	filesRead int
}

// loadGitConfig reads the system's, the user's and a repository's settings, the weakest first.
func loadGitConfig(gitFolder, commonFolder string, read func(path string) string) *gitConfig {
	c := &gitConfig{values: map[string]string{}, gitFolder: gitFolder, read: read}
	if !isGitTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		c.addFile(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, chosen := os.LookupEnv("GIT_CONFIG_GLOBAL"); chosen {
		c.addFile(global)
	} else {
		c.addFile(userGitFile("config"))
		c.addFile(expandHome("~/.gitconfig"))
	}
	c.addFile(filepath.Join(commonFolder, "config"))
	if c.isSet("extensions.worktreeconfig") {
		c.addFile(filepath.Join(gitFolder, "config.worktree"))
	}
	return c
}

func (c *gitConfig) isSet(key string) bool { return isGitTrue(c.values[key]) }

func isGitTrue(value string) bool {
	switch strings.ToLower(value) {
	case "", "false", "no", "off", "0":
		return false
	}
	return true
}

// excludesFile returns the path of the user's own ignore file, or "".
func (c *gitConfig) excludesFile(top string) string {
	if path, chosen := c.values["core.excludesfile"]; chosen {
		return resolveFrom(top, expandHome(path))
	}
	return userGitFile("ignore")
}

func (c *gitConfig) addFile(path string) {
	c.filesRead++
	if c.filesRead > maxConfigFiles {
		return
	}
	for setting := range gitSettings(c.read(path)) {
		switch key := setting.section + "." + setting.name; {
		case key == "include.path", key == "includeif.path" && c.meets(setting.subsection, path):
			c.addFile(resolveFrom(filepath.Dir(path), expandHome(setting.value)))
		case setting.subsection == "":
			c.values[key] = setting.value
		}
	}
}

// meets decides the condition of an includeIf section in a file.
func (c *gitConfig) meets(condition, file string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	var subject string
	switch kind {
	case "gitdir", "gitdir/i":
		if strings.HasPrefix(pattern, "./") {
			pattern = filepath.Join(filepath.Dir(realPath(file)), pattern)
		} else if strings.HasPrefix(pattern, "~/") {
			pattern = filepath.Join(realPath(expandHome("~/")), pattern[2:])
		} else if !filepath.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
		pattern, subject = filepath.ToSlash(pattern), filepath.ToSlash(c.gitFolder)
	case "onbranch":
		branch, onBranch := strings.CutPrefix(c.read(filepath.Join(c.gitFolder, "HEAD")), "ref: refs/heads/")
		if !onBranch {
			return false
		}
		subject = strings.TrimSpace(branch)
	default:
		return false
	}
	glob, valid := parseGlob(pattern, kind == "gitdir/i")
	return valid && glob.match(strings.Split(subject, "/"))
}

// userGitFile returns the path of a file in git's XDG folder, or "".
func userGitFile(name string) string {
	if folder := os.Getenv("XDG_CONFIG_HOME"); folder != "" {
		return filepath.Join(folder, "git", name)
	}
	return expandHome("~/.config/git/" + name)
}

// expandHome replaces a leading "~" or "~user". It returns "" if there is no such home.
func expandHome(path string) string {
	rest, inHome := strings.CutPrefix(path, "~")
	if !inHome {
		return path
	}
	name, rest, _ := strings.Cut(rest, "/")
	var home string
	if name == "" {
		home, _ = os.UserHomeDir()
		home = cmp.Or(os.Getenv("HOME"), home) // git prefers it on Windows too
	} else if account, err := user.Lookup(name); err == nil {
		home = account.HomeDir
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, rest)
}

type gitSetting struct{ section, subsection, name, value string }

var (
	gitSection     = regexp.MustCompile(`^\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?]`)
	gitSettingName = regexp.MustCompile(`^([\w-]+)[ \t]*(=?)`)
	gitEscape      = regexp.MustCompile(`\\(.)`)
)

// gitSettings reads the text of a config file, and passes over lines that it cannot read.
func gitSettings(content string) iter.Seq[gitSetting] {
	return func(yield func(gitSetting) bool) {
		rest := strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")
		var s gitSetting
		for rest != "" {
			rest = strings.TrimLeft(rest, " \t\n")
			if header := gitSection.FindStringSubmatch(rest); header != nil {
				s.section, s.subsection = strings.ToLower(header[1]), gitEscape.ReplaceAllString(header[2], "$1")
				rest = rest[len(header[0]):]
				continue
			}
			name := gitSettingName.FindStringSubmatch(rest)
			if name == nil {
				_, rest, _ = strings.Cut(rest, "\n")
				continue
			}
			s.name = strings.ToLower(name[1])
			s.value, rest = cutGitValue(strings.TrimLeft(rest[len(name[0]):], " \t"))
			if name[2] == "" {
				s.value = "true"
			}
			if !yield(s) {
				return
			}
		}
	}
}

// cutGitValue reads a value with its quotes, escapes, continued lines and comment.
func cutGitValue(s string) (value, rest string) {
	var read []byte
	length, quoted := 0, false // length leaves out the blanks at the end
	for ; s != "" && s[0] != '\n'; s = s[1:] {
		switch b := s[0]; {
		case !quoted && (b == '#' || b == ';'):
			_, rest, _ = strings.Cut(s, "\n")
			return string(read[:length]), rest
		case !quoted && (b == ' ' || b == '\t'):
			read = append(read, b)
			continue
		case b == '"':
			quoted = !quoted
		case b == '\\' && len(s) > 1:
			s = s[1:]
			if i := strings.IndexByte(`ntb"\`, s[0]); i >= 0 {
				read = append(read, "\n\t\b\"\\"[i])
			}
		default:
			read = append(read, b)
		}
		length = len(read)
	}
	return string(read[:length]), s
}
