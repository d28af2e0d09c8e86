package builtin

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

var apiVersionPath, kindPath = schema.Path{"apiVersion"}, schema.Path{"kind"}

// Refusal implements [schema.Authority].
func (s *server) Refusal(gvk schema.GVK) *schema.Problem {
	ownGroup := false
	for i := range facts.APIs {
		api := &facts.APIs[i]
		if gvkOf(api) == gvk {
			return s.unavailable(api)
		}
		ownGroup = ownGroup || gvkOf(api).Group == gvk.Group
	}
	// A CRD's group has a dot, so "app/v1 Deployment" can only be a slip.
	home := s.homeOf(gvk)
	if !ownGroup && (home == nil || strings.Contains(gvk.Group, ".")) {
		return nil
	}
	written := gvk.GroupVersion().String()
	if home != nil {
		problem := schema.Errorf(schema.CodeUnservedVersion, apiVersionPath, "%s is not served in %s; did you mean %q?",
			gvk.Kind, schema.Quote(written), home.APIVersion)
		problem.Suggestion = home.APIVersion
		return &problem
	}
	return new(s.unknownKind(written, gvk.Kind))
}

func (s *server) unknownKind(apiVersion, kind string) schema.Problem {
	problem := schema.Errorf(schema.CodeUnknownKind, kindPath, "Kubernetes has no kind %s in %s", schema.Quote(kind), schema.Quote(apiVersion))
	var siblings, all []string
	for _, api := range s.served {
		all = append(all, api.Kind)
		if api.APIVersion != apiVersion {
			continue
		}
		siblings = append(siblings, api.Kind)
		if slices.Contains(api.ShortNames, strings.ToLower(kind)) {
			problem.Message += fmt.Sprintf("; did you mean %q?", api.Kind)
			problem.Suggestion = api.Kind
			return problem
		}
	}
	if problem = problem.Suggest(kind, siblings); problem.Suggestion == "" {
		if home := s.homeOf(schema.GVK{Kind: schema.Closest(kind, all)}); home != nil {
			problem.Message += fmt.Sprintf("; did you mean %q in %q?", home.Kind, home.APIVersion)
		}
	}
	return problem
}

// homeOf returns the best served version of a kind, in its own group if it can.
func (s *server) homeOf(gvk schema.GVK) *facts.API {
	var best *facts.API
	for _, api := range s.served {
		if api.Kind != gvk.Kind {
			continue
		}
		if best == nil {
			best = api
			continue
		}
		a, b := gvkOf(api), gvkOf(best)
		if a.Group == b.Group && version.CompareKubeAwareVersionStrings(a.Version, b.Version) > 0 ||
			a.Group != b.Group && a.Group == gvk.Group {
			best = api
		}
	}
	return best
}

// unavailable explains an API that some release has. It is nil if this server serves it.
func (s *server) unavailable(api *facts.API) *schema.Problem {
	name := api.APIVersion + " " + api.Kind
	var problem schema.Problem
	switch {
	case slices.Contains(s.served, api):
		return nil
	case api.ReadOnly:
		return new(schema.Errorf(schema.CodeUnknownKind, kindPath, "%s can be read but not created", name))
	case available(api, s.minor):
		problem = schema.Errorf(schema.CodeUnservedVersion, apiVersionPath,
			"%s is switched off by default in Kubernetes 1.%d (if your cluster serves it, set --api-version %s)", name, s.minor, api.APIVersion)
	case api.First > s.minor:
		problem = schema.Errorf(schema.CodeUnservedVersion, apiVersionPath, "%s needs Kubernetes 1.%d, not 1.%d", name, api.First, s.minor)
	case api.Removed != 0:
		problem = schema.Errorf(schema.CodeRemovedAPI, apiVersionPath, "%s was removed in Kubernetes 1.%d", name, api.Removed)
	default:
		problem = schema.Errorf(schema.CodeRemovedAPI, apiVersionPath, "%s was removed before Kubernetes 1.%d", name, facts.Oldest)
	}
	return new(s.withSuccessor(problem, api))
}

func (s *server) deprecated(api *facts.API) bool {
	return api.Deprecated != 0 && api.Deprecated <= s.minor
}

// deprecation returns the warning that every object of a deprecated API gets.
func (s *server) deprecation(api *facts.API) []schema.Problem {
	if !s.deprecated(api) {
		return nil
	}
	problem := schema.Warningf(schema.CodeDeprecatedAPI, apiVersionPath, "%s %s is deprecated since Kubernetes 1.%d", api.APIVersion, api.Kind, api.Deprecated)
	if api.Removed != 0 {
		problem.Message += fmt.Sprintf(" and unavailable from 1.%d", api.Removed)
	}
	return []schema.Problem{s.withSuccessor(problem, api)}
}

// withSuccessor adds what to use in an API's place. It suggests the new
// apiVersion as a fix only if nothing else has to change.
func (s *server) withSuccessor(problem schema.Problem, api *facts.API) schema.Problem {
	home := s.homeOf(gvkOf(api))
	switch {
	case home != nil && home != api && slices.Contains(api.FitsIn, home.APIVersion):
		problem.Message += "; use " + home.APIVersion
		problem.Suggestion, problem.Certain = home.APIVersion, meansTheSame(api, home)
	case home != nil && home != api:
		problem.Message += "; use " + home.APIVersion + ", whose fields differ"
	case api.Kind == "PodSecurityPolicy":
		problem.Message += "; use Pod Security Admission, through a namespace's pod-security.kubernetes.io labels"
	case api.ReplacedBy[1] != "" && api.ReplacedBy[1] != api.Kind:
		problem.Message += "; use " + api.ReplacedBy[0] + " " + api.ReplacedBy[1]
	}
	return problem
}

// meansTheSame reports whether text that fits an API and its successor does the same in both.
func meansTheSame(api, successor *facts.API) bool {
	graduated := strings.Contains(gvkOf(api).Version, "beta") && !strings.Contains(gvkOf(successor).Version, "alpha")
	return graduated && api.Kind != "PodDisruptionBudget" // its empty selector went from no pods to all
}
