package builtin

import (
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A versionRule is one that Kubernetes gained without a feature gate, so that
// emulating an earlier release does not switch it off.
type versionRule struct {
	since int
	// matches is tried on the ruleText of an error.
	matches *regexp.Regexp
	// except has what the rule's place was already checked for.
	except *regexp.Regexp
}

// versionRules were found by comparing with real servers and reading each release's validation.
var versionRules = sync.OnceValue(func() []versionRule {
	re := regexp.MustCompile
	return []versionRule{
		{since: 33, matches: re(`^StatefulSet spec\.serviceName:`)},
		{since: 33, matches: re(`\.nodeSelectorTerms\[\d+\]\.matchExpressions\[\d+\]\.values\[`)},
		{since: 34, matches: re(`^StatefulSet spec\.(template\.spec|volumeClaimTemplates)\b`), except: re(`template\.spec\.(restartPolicy|activeDeadlineSeconds):`)},
		{since: 34, matches: re(`^HorizontalPodAutoscaler .*\.apiVersion:`)},
		{since: 34, matches: re(`\.volumeDevices: when .hostUsers. is false`)},
		{since: 35, matches: re(`initContainers.*: must specify restartPolicy when restart rules`)},
		{since: 36, matches: re(`'RestartContainer' for non-sidecar`)},
	}
})

// refusedSince returns the first release that gives an error, or 0 if all known ones do.
func refusedSince(kind string, err *field.Error) (since int) {
	text := ruleText(kind, err)
	for _, rule := range versionRules() {
		if rule.matches.MatchString(text) && (rule.except == nil || !rule.except.MatchString(text)) {
			since = max(since, rule.since)
		}
	}
	return since
}

func ruleText(kind string, err *field.Error) string {
	return kind + " " + err.Field + ": " + err.Detail
}
