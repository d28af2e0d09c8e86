package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/native"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/admission/webhook"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

func decode(encoded []byte) (object schema.Object) {
	_ = json.Unmarshal(encoded, &object) // the engine has encoded it, or there is none
	return object
}

func decodeItems(items []policy.Item, first int) []request.Item {
	decoded := make([]request.Item, len(items))
	for i, item := range items {
		decoded[i] = request.Item{Item: item, Number: first + i, Object: builtin.Defaulted(decode(item.JSON))}
	}
	return decoded
}

// rulesOf returns those of a set, in the order in which the server asks them.
func rulesOf(set []policy.Item) []*request.Rule {
	items := decodeItems(set, 0)
	return slices.Concat(native.Mutating(items), native.Validating(items), webhook.Rules(items))
}

// runReview gives the verdict first, and then finds the place of each objection.
func runReview(ofSet []*request.Rule, setSize int, sent policy.Request) reviewReply {
	r := &request.Request{Object: decode(sent.Object), Old: decode(sent.Old), Plural: sent.Plural, Unknown: sent.Unknown}
	nearby := decodeItems(sent.Nearby, setSize)
	c := &chain{rules: ofSet, skip: sent.Skip, mountsToken: true}
	if name := schema.Get[string](r.Object, request.NamespacePath...); name != "" {
		r.Namespace = request.NewNamespace(name, !r.IsUnknown(request.NamespacePath), c.namespacesAmong(nearby))
	}
	c.rules = slices.Concat(native.LimitRanges(nearby), native.PodSecurity(r.Namespace), ofSet)
	if c.admit(r); c.overdue == nil {
		c.confirm(r)
	}
	if c.overdue != nil {
		return reviewReply{Overdue: c.overdue}
	}
	var reply reviewReply
	locator := locator{written: r.Object, trials: trialsPerObject}
	for _, s := range c.said {
		if isRepeated(s, reply.Outcomes) {
			continue
		}
		o := policy.Outcome{
			Policy: s.rule.Policy.Number, Binding: s.rule.Binding.Number, Title: cmp.Or(s.Title, s.rule.Policy.Title()),
			Effect: s.Effect, Need: s.Need, Message: s.Message, Rule: s.Rule, Parameters: s.Parameters,
		}
		if s.on.IsMade {
			o.Made = schema.GVKOf(s.on.Object).Kind
		}
		if s.isObjection() {
			o.At = s.on.Origin.Child(locator.place(s)...)
		}
		if s.isObjection() && s.quotesSecret(sent.Secret) {
			o.Message = "its message is hidden, since it is made from a secret"
		} else if s.isObjection() && s.on.Expansion != nil {
			o.Message += fmt.Sprintf(" (implied by %s)", policy.Title("ExpansionTemplate", s.on.Expansion.Name))
		}
		reply.Outcomes = append(reply.Outcomes, o)
	}
	return reply
}

// namespacesAmong returns those among some items, as mutation has left them.
func (c *chain) namespacesAmong(items []request.Item) (copies []request.Item) {
	for _, item := range items {
		if item.Object["kind"] == "Namespace" {
			var need policy.Need
			if item.Object, need = c.created(&request.Request{Plural: "namespaces", Unknown: item.Unknown}, item.Object); need != "" {
				item.Unknown = []schema.Path{{"metadata"}}
			}
			copies = append(copies, item)
		}
	}
	return copies
}

func (s saying) isObjection() bool { return s.Effect > policy.Undecided }

// isRepeated reports whether a policy has said as much before, perhaps through another binding, or of a workload and now of its pod.
func isRepeated(s saying, outcomes []policy.Outcome) bool {
	return slices.ContainsFunc(outcomes, func(o policy.Outcome) bool {
		isSame := o.Policy == s.rule.Policy.Number && o.Need == s.Need && o.Message == s.Message && o.Effect >= s.Effect
		return isSame && (s.isObjection() || o.Binding == s.rule.Binding.Number)
	})
}

// confirm leaves those objections that stand when all that is not known is otherwise.
func (c *chain) confirm(r *request.Request) {
	if !slices.ContainsFunc(c.said, saying.isObjection) {
		return
	}
	other := &chain{skip: c.skip, mountsToken: !c.mountsToken}
	for _, rule := range c.rules {
		if rule.Validate == nil || slices.ContainsFunc(c.said, func(s saying) bool { return s.rule == rule && s.isObjection() }) {
			other.rules = append(other.rules, rule)
		}
	}
	other.admit(r.With(otherwise(r)))
	c.overdue = other.overdue
	for i, s := range c.said {
		isSame := func(t saying) bool { return t.rule == s.rule && t.Message == s.Message && t.isObjection() }
		if s.isObjection() && !slices.ContainsFunc(other.said, isSame) {
			c.said[i].Answer = request.Needing(policy.NeedsValue)[0]
		}
	}
}

// otherwise returns the object without its unknown values, and with the labels and annotations that it may get.
func otherwise(r *request.Request) schema.Object {
	object := runtime.DeepCopyJSON(r.Object)
	for _, at := range slices.Backward(r.Unknown) { // later items first, while their numbers hold
		_, isThere := at.Find(object)
		switch {
		case at.Equal(request.NamePath), at.Equal(request.NamespacePath), len(at) == 0:
		case isThere:
			object = without(object, at).(schema.Object)
		case len(at) == len(request.LabelsPath)+1 && at.HasPrefix("metadata"):
			if schema.Get[schema.Object](object, at.Parent()...) == nil {
				at.Parent().Set(object, schema.Object{})
			}
			at.Set(object, "x")
		}
	}
	return object
}

// quotesSecret reports whether a message changes with the secrets of its object, and so may show them in any form.
func (s saying) quotesSecret(secrets []schema.Path) bool {
	isWritten := strings.Contains(string(s.rule.Policy.JSON)+s.Code, s.Message)
	if len(secrets) == 0 || isWritten {
		return false
	}
	other := s.on.With(withOtherSecrets(s.on.Object, secrets))
	other.Old = withOtherSecrets(s.on.Old, secrets)
	var answers []request.Answer
	if s.rule.Validate != nil {
		withinLimits(s.rule, func(ctx context.Context) { answers = s.rule.Validate(ctx, other) })
	}
	return !slices.ContainsFunc(answers, func(a request.Answer) bool { return a.Message == s.Message })
}

func withOtherSecrets(object schema.Object, secrets []schema.Path) schema.Object {
	other := runtime.DeepCopyJSON(object)
	for _, at := range secrets {
		if at.HasPrefix("stringData") { // the server has moved it
			at = schema.Path{"data"}
		}
		schema.Walk(schema.Get[any](object, at...), func(below schema.Path, value any) {
			if _, isText := value.(string); isText {
				at.Child(below...).Set(other, "b3RoZXI=") // base64, as data must be
			}
		})
	}
	return other
}
