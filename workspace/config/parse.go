package config

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Mistake is something wrong in the text of some settings.
type Mistake struct {
	Range   text.Range
	Message string
}

// Parse reads settings from YAML or JSON. A mistake costs only its own setting.
// vet, if not nil, is asked about each setting that describes the cluster.
func Parse(content string, vet func(schema.Options) error) (Settings, []Mistake) {
	var settings Settings
	var mistakes []Mistake
	mapper := text.NewMapper(content)
	for _, chunk := range syntax.Split(content) {
		r := reader{document: syntax.Parse(chunk.Source), vet: vet}
		for _, fault := range r.document.Faults {
			if r.document.Broken {
				mistakes = append(mistakes, Mistake{mapper.Range(fault.Span.Shift(chunk.Start)), fault.Message})
			}
		}
		settings = settings.Under(r.settings())
		for _, problem := range r.problems {
			span, _ := r.document.Blame(problem)
			mistakes = append(mistakes, Mistake{mapper.Range(span.Shift(chunk.Start)), problem.Message})
		}
	}
	return settings, mistakes
}

type reader struct {
	document *syntax.Document
	vet      func(schema.Options) error
	problems []schema.Problem
}

func (r *reader) settings() Settings {
	object, ok := r.document.Value.(schema.Object)
	if !ok {
		if r.document.Value != nil {
			r.problems = []schema.Problem{schema.Errorf(schema.CodeInvalidSetting, nil, "settings must be a mapping of names to values")}
		}
		return Settings{}
	}
	r.problems = schema.CheckShape(Fields(), object)
	s := Settings{
		Cluster:          r.cluster(),
		Schemas:          r.list(schema.Path{"schemas"}, checkPath),
		Policies:         r.list(schema.Path{"policies"}, nil),
		Exclude:          r.list(schema.Path{"exclude"}, nil),
		Policy:           r.policy(nil),
		DiagnosticsScope: r.scalar(schema.Path{"diagnosticsScope"}),
		LoadRestrictor:   r.scalar(schema.Path{"kustomizeLoadRestrictor"}),
		Baseline:         r.scalar(schema.Path{"baseline"}),
		Catalog:          r.scalar(schema.Path{"catalog"}),
		Apply:            schema.Mode(r.scalar(schema.Path{"apply"})),
		Base:             r.scalar(schema.Path{"base"}),
		Placeholders:     r.list(schema.Path{"placeholders"}, checkPlaceholder),
	}
	for i := range schema.Get[[]any](object, "overrides") {
		at := schema.Path{"overrides", i}
		override := Override{Paths: r.list(at.Child("paths"), nil), Policy: r.policy(at)}
		if len(override.Paths) == 0 {
			r.problems = append(r.problems, schema.MissingField(at.Child("paths")))
		}
		s.Overrides = append(s.Overrides, override)
	}
	for i := range schema.Get[[]any](object, "helmValues") {
		at := schema.Path{"helmValues", i}
		switch values := (HelmValues{Chart: r.scalar(at.Child("chart")), Files: r.list(at.Child("files"), nil)}); {
		case values.Chart == "":
			r.problems = append(r.problems, schema.MissingField(at.Child("chart")))
		case len(values.Files) == 0:
			r.problems = append(r.problems, schema.MissingField(at.Child("files")))
		default:
			s.HelmValues = append(s.HelmValues, values)
		}
	}
	r.problems = schema.Distinct(r.problems)
	return s
}

func (r *reader) cluster() schema.Options {
	var o schema.Options
	at := schema.Path{"kubernetesVersion"}
	if version := r.scalar(at); version != "" && r.accept(at, r.vetted(schema.Options{KubernetesVersion: version})) {
		o.KubernetesVersion = version
	}
	o.CrossplaneVersion, _ = strconv.Atoi(r.scalar(schema.Path{"crossplaneVersion"})) // unset is 0
	o.APIVersions = r.list(schema.Path{"apiVersions"}, func(apiVersion string) error {
		return r.vetted(schema.Options{KubernetesVersion: o.KubernetesVersion, APIVersions: []string{apiVersion}})
	})
	addGate := func(setting string) error {
		gate, err := ParseFeatureGate(setting)
		if err == nil {
			err = r.vetted(schema.Options{KubernetesVersion: o.KubernetesVersion, FeatureGates: gate})
		}
		if err == nil {
			o.FeatureGates = merged(o.FeatureGates, gate)
		}
		return err
	}
	r.list(schema.Path{"featureGates"}, addGate)
	gates := schema.Get[schema.Object](r.document.Value, "featureGates")
	for _, name := range schema.SortedKeys(gates) {
		if on, ok := gates[name].(bool); ok {
			r.accept(schema.Path{"featureGates", name}, addGate(fmt.Sprint(name, "=", on)))
		}
	}
	return o
}

func (r *reader) vetted(o schema.Options) error {
	if r.vet == nil {
		return nil
	}
	return r.vet(o)
}

func (r *reader) policy(at schema.Path) Policy {
	p := Policy{UnknownKinds: r.severity(at.Child("unknownKinds")), SkipGroups: r.list(at.Child("skipGroups"), CheckGlob)}
	for _, code := range schema.Codes() {
		if severity := r.severity(at.Child("severity", string(code))); severity != nil {
			p.Severities = merged(p.Severities, map[schema.Code]schema.Severity{code: *severity})
		}
	}
	return p
}

func (r *reader) severity(at schema.Path) *schema.Severity {
	var severity schema.Severity
	if severity.UnmarshalText([]byte(r.scalar(at))) != nil {
		return nil // unset, or already reported by scalar
	}
	return &severity
}

// scalar returns a value as it is written, so that 1.30 is not 1.3.
func (r *reader) scalar(at schema.Path) string {
	field := Fields().At(at)
	if value, _ := at.Find(r.document.Value); value == nil || !field.Fits(value) {
		return ""
	}
	node := r.document.Find(at).Value
	if node.Anchor != nil {
		node = node.Anchor
	}
	var allowed []string
	for _, value := range field.Enum {
		allowed = append(allowed, fmt.Sprint(value))
	}
	if allowed != nil && !slices.Contains(allowed, node.Text) {
		r.accept(at, fmt.Errorf("%s must be one of %s, not %s", at.Key(), strings.Join(allowed, ", "), schema.Quote(node.Text)))
		return ""
	}
	return node.Text
}

func (r *reader) list(at schema.Path, check func(string) error) []string {
	var kept []string
	for i, item := range schema.Get[[]any](r.document.Value, at...) {
		if s, ok := item.(string); ok && (check == nil || r.accept(at.Child(i), check(s))) {
			kept = append(kept, s)
		}
	}
	return kept
}

func (r *reader) accept(at schema.Path, err error) bool {
	if err != nil {
		r.problems = append(r.problems, schema.Errorf(schema.CodeInvalidSetting, at, "%v", err))
	}
	return err == nil
}

// ParseFeatureGate reads NAME=BOOL.
func ParseFeatureGate(setting string) (map[string]bool, error) {
	name, value, _ := strings.Cut(setting, "=")
	on, err := strconv.ParseBool(value)
	if err != nil || name == "" {
		return nil, fmt.Errorf("feature gate %q must be NAME=true or NAME=false", setting)
	}
	return map[string]bool{name: on}, nil
}

func checkPlaceholder(pattern string) error {
	compiled, err := regexp.Compile(pattern)
	if err == nil && compiled.MatchString("") {
		return fmt.Errorf("%q matches the empty text, so every value would be a placeholder", pattern)
	}
	return err
}

// CheckGlob says what is wrong with a pattern for API groups.
func CheckGlob(glob string) error {
	if _, err := path.Match(glob, ""); err != nil {
		return fmt.Errorf("%q is not a valid glob", glob)
	}
	return nil
}

func checkPath(path string) error {
	if path == "" {
		return errors.New("a path must not be empty")
	}
	return nil
}
