package apply

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// maxTrials bounds the changes that are tried for one error.
const maxTrials = 25

// credential matches the names of values that are not shown. The file may no longer have them for a reason.
var credential = regexp.MustCompile(`(?i)passw|secret|token|credential|(api|access|private)[_-]?key`)

var indexes = regexp.MustCompile(`\[\d+\]`)

// refusal puts an error at a path on the change that causes it. The server often names only what that lies in, such as the spec.
func (u *update) refusal(err *field.Error, at schema.Path) schema.Problem {
	reason := u.reason(err)
	all := slices.DeleteFunc(changes(nil, nil, u.stored, u.merged), func(c change) bool { return c.at.HasPrefix("status") })
	if len(all) == 0 {
		return schema.Errorf(schema.CodeRefusedUpdate, translate(at, u.merged, u.manifest), "%s is refused in an update%s", schema.Subject(at), reason)
	}
	slices.SortStableFunc(all, func(a, b change) int { return cmp.Or(shared(b.at, at)-shared(a.at, at), u.rank(a)-u.rank(b)) })
	isCause := func(c change) bool {
		return len(all) == 1 || c.at.Equal(at) || u.ctx.Err() != nil || slices.ContainsFunc(u.errorsOf(c.alone(u.stored)), func(other *field.Error) bool {
			return other.Type == err.Type && indexes.ReplaceAllString(other.Field, "") == indexes.ReplaceAllString(err.Field, "")
		})
	}
	cause := all[max(slices.IndexFunc(all[:min(len(all), maxTrials)], isCause), 0)]
	if _, isWritten := translate(at, u.merged, u.manifest).Find(u.manifest); !isWritten && !cause.at.HasPrefix(at...) && schema.Get[any](u.merged, at...) != nil {
		reason = fmt.Sprintf(", as the stored object keeps its %s%s", schema.Subject(at), reason)
	} else if !cause.at.HasPrefix(at...) && len(at) > 0 {
		reason = ", because of " + schema.Subject(at) + reason
	}
	problem := schema.Errorf(schema.CodeRefusedUpdate, translate(cause.at, u.merged, u.manifest), "%s cannot %s%s", u.name(), u.describe(cause), reason)
	problem.OnKey = problem.Path.Key() != "" && !shape.IsScalar(cause.now)
	if kind := schema.GVKOf(u.stored); kind.Group == "batch" && schema.Get[any](u.stored, "spec", "ttlSecondsAfterFinished") != nil {
		problem.Severity, problem.Message = schema.Warning, "unless its time to live has ended, "+problem.Message
	}
	return problem
}

func (u *update) name() string {
	object := fmt.Sprintf(" of the %s %s", u.manifest["kind"], schema.Quote(schema.Get[string](u.manifest, "metadata", "name")))
	if u.Mode == schema.ServerSide {
		return "a server-side update" + object
	}
	return "an update" + object
}

// rank puts a removed item before the one that has taken its place, and last a change that only follows from others, such as a default's.
func (u *update) rank(c change) int {
	if c.now == nil && c.at.Key() == "" {
		return -1
	}
	_, isWritten := translate(c.at, u.merged, u.manifest).Find(u.manifest)
	if _, wasWritten := translate(c.was, u.stored, u.Old).Find(u.Old); isWritten || wasWritten {
		return 0
	}
	return 1
}

func shared(a, b schema.Path) (steps int) {
	for steps < min(len(a), len(b)) && a[steps] == b[steps] {
		steps++
	}
	return steps
}

// reason leaves out what follows the first line, which is a diff with all the values.
func (u *update) reason(err *field.Error) string {
	detail, _, _ := strings.Cut(err.Detail, "\n")
	if err.Field == "spec.resources.requests.storage" && err.Type == field.ErrorTypeForbidden {
		return ": a claim cannot shrink"
	} else if detail == immutable || detail == "" {
		return ": " + indexes.ReplaceAllString(err.Field, "") + " is immutable"
	}
	return ": " + strings.TrimSuffix(schema.Shorten(verdict.Tidy(detail), 160), ".")
}

func (u *update) describe(c change) string {
	at, holder := c.at, u.merged
	if c.now == nil {
		at, holder = c.was, u.stored
	}
	subject, was := schema.Subject(at), ""
	if item := schema.Get[string](holder, at.Parent().Child("name")...); at.Key() != "" && at.Key() != "name" && at.Parent().Key() == "" && item != "" {
		subject += " of " + schema.Quote(item)
	} else if at.Key() != "" && len(at) > 2 {
		subject += " in " + schema.Subject(at.Parent())
	}
	if name := cmp.Or(schema.Get[string](c.old, "name"), schema.Get[string](c.now, "name")); name != "" && c.at.Key() == "" {
		subject = schema.Quote(name) + " in " + schema.Subject(c.at.Parent())
	}
	if isSecret := u.manifest["kind"] == "Secret" && c.at.HasPrefix("data") || credential.MatchString(subject); shape.IsScalar(c.old) && !isSecret {
		was = " (it was " + schema.Quote(c.old) + ")"
	}
	switch {
	case c.old == nil:
		return "add " + subject
	case c.now == nil:
		return "remove " + subject + was
	}
	return "change " + subject + was
}
