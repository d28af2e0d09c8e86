package kustomize

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

var (
	// wayDown is what kustomize puts before a cause for each folder on the way to it.
	wayDown = regexp.MustCompile(`(?s)^.*(recursed (accumulation of|merging from)|make target for) path '[^']*': `)
	// folderOnWay is one of those folders.
	folderOnWay = regexp.MustCompile(`recursed (?:accumulation of|merging from) path '[^']*'`)
	// asFolder is its second try, as a folder, at a file that failed.
	asFolder = regexp.MustCompile(`(?s)^.*accumulation err='(merging resources from '[^']*': )?(.*)': must build at directory.*`)
	// echo is the config of a plugin, which it repeats before the cause.
	echo = regexp.MustCompile("(?s)^trouble configuring builtin \\w+ with config: `.*`: ")
	// generator is the address of a generator in memory, and resourceID the Go syntax of an object's name.
	generator  = regexp.MustCompile(`merging from generator &\{[^}]*\}: `)
	resourceID = regexp.MustCompile(`id resid\.ResId\{.*Kind:"(\w+)".*\}, Name:("[^"]*").*?\}`)
	// ownAnnotation is how kustomize or we mark an object during a build, as YAML or JSON.
	ownAnnotation = regexp.MustCompile(`"?(internal\.)?config\.kubernetes\.io/[\w-]+"?: ?("[^"]*"|\S+),?`)
	// notUTF8 shows a line of an env file, as text and as numbers.
	notUTF8 = regexp.MustCompile(`(?s)line \[[\d ]*\] has invalid utf8 bytes.*`)
)

// causeOf returns the part of an error of kustomize's that says what is wrong.
func causeOf(err error) string {
	text := err.Error()
	for {
		_, quoted, inComponent := strings.Cut(text, "accumulating components: accumulateDirectory: ")
		unquoted, err := strconv.Unquote(quoted)
		if !inComponent || err != nil {
			break
		}
		text = unquoted
	}
	text = asFolder.ReplaceAllString(wayDown.ReplaceAllString(text, ""), "$2")
	text = strings.Replace(echo.ReplaceAllString(text, ""), "unmarshal errors:\n  ", "", 1)
	text = resourceID.ReplaceAllString(generator.ReplaceAllString(text, ""), "the $1 $2")
	text = strings.NewReplacer(".[noGrp]", "", ".[noNs]", "", ".[noVer]", "").Replace(ownAnnotation.ReplaceAllString(text, ""))
	return notUTF8.ReplaceAllString(text, "a line is not UTF-8; save the file as UTF-8")
}

// folderChainOf returns the folders through which kustomize came to an error.
func folderChainOf(err error) string {
	return strings.Join(folderOnWay.FindAllString(err.Error(), -1), "\n")
}

func isMissingWorkload(cause string) bool {
	return strings.Contains(cause, "does not match a config with the following GVK")
}

func isBadReference(cause string) bool { return strings.Contains(cause, "updating name reference") }

func isRepeatedObject(cause string) bool { return strings.Contains(cause, "already registered id") }

// describeFailure makes one short line of a cause. Kustomize's errors quote its input freely.
func describeFailure(cause string, secrets *secret.Texts) string {
	line, _, _ := strings.Cut(secrets.Hide(cause), "\n")
	return schema.Shorten(line, 240)
}
