// Package policy is what the workspace and the systems tell each other about admission policies.
// It links none of them, and encoding/gob can encode all of its types.
package policy

import (
	"context"
	"fmt"

	"github.com/crd-ls/crd-ls/schema"
)

// A Judge is a [schema.System] that evaluates policies. It uses no network and reads no file.
type Judge interface {
	// Review says what the policies make of a request. Its error may be a [*Stopped].
	Review(context.Context, *Set, Request) ([]Outcome, error)
	// RunCase reviews one object as gator does.
	RunCase(context.Context, Case) (CaseResult, error)
}

// JudgeOf returns that of a cluster, or nil.
func JudgeOf(cluster *schema.Cluster) Judge {
	for _, system := range cluster.Systems() {
		if judge, ok := system.(Judge); ok {
			return judge
		}
	}
	return nil
}

// An Item is a policy, or an object that policies read.
type Item struct {
	// JSON is the manifest, with a CRD's defaults. Template is that of a constraint's ConstraintTemplate.
	JSON, Template []byte
	// Unknown are the places in JSON that hold stand-ins.
	Unknown []schema.Path
	// IsUncertain means that the cluster may have it otherwise: there are copies that differ, or its template has placeholders.
	IsUncertain bool
}

// A Set is the policies that are in force in all namespaces, and their parameters.
type Set struct {
	// Stamp differs whenever the items do.
	Stamp uint64
	Items []Item
}

// A Request creates an object, or updates one if it has Old.
type Request struct {
	// Object and Old are manifests, with a CRD's defaults. They have a namespace if their kind has.
	Object, Old []byte
	Plural      string
	// Unknown are the places whose values, or absence, say nothing. Secret are those that no message may show.
	Unknown, Secret []schema.Path
	// Nearby are the copies of its Namespace, and the LimitRanges in that. Their numbers follow those of the set's items.
	Nearby []Item
	// Skip has the policies that must not run.
	Skip []int
}

// An Outcome is one thing that a policy has to say about a request.
type Outcome struct {
	// Policy and Binding are numbers of items. They are the same for a policy that needs no binding.
	Policy, Binding int
	// Parameters has the number of the item that it has run with, if any.
	Parameters []int
	// Title names the policy in a sentence.
	Title string
	Effect
	Need
	Message string
	// Rule is a path in the policy, and At one in the object, which need not have all of it.
	Rule, At schema.Path
	// Made is the kind that it is about, if that is what the object's controller makes.
	Made string
}

// An Effect is what a policy does with an object that it matches. The gravest is last.
type Effect uint8

// The effects.
const (
	Allows Effect = iota
	Undecided
	Audits
	Warns
	// MayRefuse is a refusal on which releases of Kubernetes differ.
	MayRefuse
	Refuses
)

// A Need is what it would take to decide. It follows "it needs".
type Need string

// The needs.
const (
	NeedsUser       Need = "the user who applies"
	NeedsInventory  Need = "the cluster's inventory"
	NeedsOutside    Need = "the network, the clock or chance"
	NeedsValue      Need = "a value that is not known yet"
	NeedsNamespace  Need = "a Namespace that is not here"
	NeedsParameters Need = "parameters that are not here"
	NeedsVersion    Need = "the object in another version"
	NeedsMutation   Need = "the result of a mutation that cannot be worked out"
	NeedsPolicy     Need = "one text, without placeholders or copies that differ"
	NeedsRoom       Need = "more time or memory"
)

// Stopped is the error of a review in which a policy passed a limit.
type Stopped struct {
	Policy int
	Err    error
}

func (s *Stopped) Error() string { return fmt.Sprintf("policy %d: %v", s.Policy, s.Err) }

// A Case is one of a gator Suite, as the texts of its files. Without an object, only the constraint is tried.
type Case struct {
	Template, Constraint, Expansion, Object string
	Inventory                               []string
}

// A CaseResult has the messages of a case's violations, unless it has a Failure or a Need.
type CaseResult struct {
	Messages []string
	// Failure is about the file that the Suite names under FailedKey.
	Failure, FailedKey string
	// BreaksSchema means that the failure is that of a constraint against its template's schema.
	BreaksSchema bool
	Need
}

// Title names a policy in a sentence.
func Title(kind, name string) string { return kind + " " + schema.Quote(name) }
