// Package builtin gives the API server's verdict on its own kinds, by calling
// the server's decoding, defaulting and create strategies.
//
// Invariants:
//   - One release is emulated for the whole process, since upstream's switches are global.
//   - What depends on a cluster's state or configuration causes no error.
//   - A valid object is validated without loading any OpenAPI.
package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/apply"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

// New returns the API server that options describe. The first call fixes the
// release and the feature gates for the process; a later one must agree.
func New(options schema.Options) (schema.System, error) {
	minor, err := Vet(options)
	if err != nil {
		return nil, err
	}
	if err := emulate(minor, options.FeatureGates); err != nil {
		return nil, err
	}
	s := newServer(minor, options.APIVersions)
	current.Store(s)
	return s, nil
}

// Vet returns the minor number of the release that options ask for, or what
// is wrong with them. It switches nothing on.
func Vet(options schema.Options) (minor int, err error) {
	if minor, err = parseRelease(options.KubernetesVersion); err != nil {
		return 0, err
	}
	for _, apiVersion := range options.APIVersions {
		if err := checkSwitchable(apiVersion, minor); err != nil {
			return 0, err
		}
	}
	prepareProcess()
	return minor, checkGates(version.MajorMinor(1, uint(minor)), options.FeatureGates)
}

// Validate says what the server would say about creating an object of a built-in kind.
func Validate(object schema.Object) []schema.Problem {
	s, gvk := currentServer(), schema.GVKOf(object)
	if i := slices.IndexFunc(s.kinds, func(k *schema.Kind) bool { return k.GVK == gvk }); i >= 0 {
		return s.kinds[i].Validate(object, nil)
	}
	if refusal := s.Refusal(gvk); refusal != nil {
		return []schema.Problem{*refusal}
	}
	return []schema.Problem{schema.Errorf(schema.CodeUnknownKind, schema.Path{"kind"}, "%s is not a built-in kind", schema.Quote(gvk.Kind))}
}

// A server is the set of APIs that one release serves.
type server struct {
	minor      int
	served     []*facts.API
	kinds      []*schema.Kind
	validators map[schema.GVK]func() *validator
}

func newServer(minor int, switchedOn []string) *server {
	prepareProcess()
	s := &server{minor: minor, validators: map[schema.GVK]func() *validator{}}
	r := newRelease(minor)
	for i := range facts.APIs {
		api := &facts.APIs[i]
		if !available(api, minor) || api.ReadOnly || !onByDefault(api) && !slices.Contains(switchedOn, api.APIVersion) {
			continue
		}
		validator := sync.OnceValue(func() *validator { return newValidator(api, r) })
		s.served, s.validators[gvkOf(api)] = append(s.served, api), validator
		s.kinds = append(s.kinds, &schema.Kind{
			GVK:        gvkOf(api),
			Plural:     api.Plural,
			ShortNames: api.ShortNames,
			Namespaced: api.Namespaced,
			Deprecated: s.deprecated(api),
			Fields:     func() *schema.Field { return validator().fields() },
			Validate: func(object schema.Object, kinds schema.Resolver) []schema.Problem {
				problems := append(s.deprecation(api), validator().validate(object)...)
				return append(problems, typeWarnings(object, problems, kinds)...)
			},
			Apply: apply.With(func() apply.Storage { return validator().storage(api.Plural) }),
		})
	}
	s.kinds = everydayFirst(s.kinds)
	return s
}

func (*server) Name() string                         { return "Kubernetes" }
func (s *server) Kinds() []*schema.Kind              { return s.kinds }
func (*server) Templates() []schema.GroupKind        { return nil }
func (*server) Outline(schema.Object) schema.Outline { return schema.Outline{} }

func (*server) Derive(schema.Object, schema.Resolver) ([]*schema.Definition, error) {
	return nil, nil
}

func gvkOf(api *facts.API) schema.GVK { return schema.ParseGVK(api.APIVersion, api.Kind) }

func available(api *facts.API, minor int) bool { return api.First <= minor && minor <= api.Last }

// onByDefault reports whether an API needs no --runtime-config. Since 1.24 new
// beta APIs start switched off, and flow control's was the last of the old ones.
func onByDefault(api *facts.API) bool {
	return stable(api.APIVersion) || api.APIVersion == "flowcontrol.apiserver.k8s.io/v1beta3"
}

func stable(apiVersion string) bool {
	version := schema.ParseGVK(apiVersion, "").Version
	return !strings.Contains(version, "alpha") && !strings.Contains(version, "beta")
}

// checkSwitchable says why a release has no such API version to switch on.
func checkSwitchable(apiVersion string, minor int) error {
	var choices []string
	for i := range facts.APIs {
		api := &facts.APIs[i]
		if !available(api, minor) {
			continue
		}
		if api.APIVersion == apiVersion {
			return nil
		}
		if !onByDefault(api) {
			choices = append(choices, api.APIVersion)
		}
	}
	hint := cmp.Or(didYouMean(apiVersion, choices), "; it can switch on "+strings.Join(slices.Compact(choices), ", "))
	return fmt.Errorf("there is no API version %q in Kubernetes 1.%d%s", apiVersion, minor, hint)
}

func didYouMean(written string, candidates []string) string {
	return schema.Problem{}.Suggest(written, candidates).Message
}
