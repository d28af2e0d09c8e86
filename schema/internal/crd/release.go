package crd

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	utilfeature "k8s.io/apiserver/pkg/util/feature"

	"github.com/crd-ls/crd-ls/schema"
)

// The linked libraries have these checks whichever release they emulate. Each
// is the first minor release whose server has it.
const (
	numberFormatsSince = 36 // the ranges of int32 and the like
	matchesCostSince   = 37 // a cost for matches(text, pattern), as text.matches(pattern) always had
	setWarningSince    = 37 // a warning for sets of objects
)

// emulates reports whether the process emulates Kubernetes 1.minor or later.
func emulates(minor uint) bool {
	return utilfeature.DefaultMutableFeatureGate.EmulationVersion().Minor() >= minor
}

var globalMatches = regexp.MustCompile(`(^|[^.\w\s])\s*matches\s*\(`)

// onlyLaterRefuse reports whether an objection to a CRD may be one that the emulated release does not have.
func onlyLaterRefuse(crd schema.Object, at schema.Path, err *field.Error) bool {
	if outOfRange.MatchString(err.Detail) {
		return !emulates(numberFormatsSince)
	}
	if err.Type != field.ErrorTypeForbidden || !strings.Contains(err.Detail, aboutCost) || emulates(matchesCostSince) {
		return false
	}
	if strings.HasPrefix(err.Detail, contributedToCost) {
		at = at[:min(len(at), 5)] // any rule of this version can have tipped the total
	}
	uses := false
	scope, _ := at.Find(crd)
	schema.Walk(scope, func(below schema.Path, value any) {
		if text, ok := value.(string); ok && (len(below) == 0 || below.Key() == "rule") {
			uses = uses || globalMatches.MatchString(text)
		}
	})
	return uses
}
