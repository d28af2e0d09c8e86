package kustomize

import (
	"encoding/json"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
)

// buildJob is kustomize itself, which takes no context and has no limits.
var buildJob = worker.Define(name, runKustomize)

type buildRequest struct {
	Dir        string
	Files      vettedFiles
	Restricted bool
	Detail     detail
}

// A detail selects what a reply includes. Each has all of those before it.
type detail int

const (
	onlyFailure detail = iota
	withObjects
	withTies
)

type buildReply struct {
	Objects []builtObject
	// Failure is the cause, if the build failed, and FolderChain the kustomizations that led to it.
	Failure, FolderChain string
}

func (r buildReply) failsAs(other buildReply) bool {
	return r.Failure == other.Failure && r.FolderChain == other.FolderChain
}

type builtObject struct {
	JSON   []byte
	Origin string
	// Failure says why kustomize cannot write the object, and RefusedKey where, if that is known.
	Failure     string
	RefusedKey  schema.Path
	IsDuplicate bool
	Ties        *ties
}

func runKustomize(request buildRequest) (reply buildReply) {
	prepareGlobals()
	options := krusty.MakeDefaultOptions() // built-in plugins only, no Helm
	if !request.Restricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	var built []*resource.Resource
	var err error
	panicked := bug.Expect(func() {
		output, failure := krusty.MakeKustomizer(options).Run(fileSystem{vettedFiles: request.Files}, request.Dir)
		if err = failure; err == nil && request.Detail > onlyFailure {
			built = output.Resources()
		}
	})
	if err := errors.Join(err, panicked); err != nil {
		return buildReply{Failure: causeOf(err), FolderChain: folderChainOf(err)}
	}
	for _, r := range built {
		reply.Objects = append(reply.Objects, encode(r, request.Detail))
	}
	return reply
}

func encode(r *resource.Resource, wanted detail) builtObject {
	o := builtObject{Origin: r.GetAnnotations(originKey)[originKey]}
	if wanted == withTies {
		o.Ties = tiesOf(r)
	}
	removeOrigins(r.YNode())
	for _, key := range historyKeys {
		_ = r.PipeE(yaml.ClearAnnotation(key)) // there is none to clear where this fails
	}
	_ = yaml.ClearEmptyAnnotations(&r.RNode)
	var value schema.Object
	var err error
	panicked := bug.Expect(func() { err = r.YNode().Decode(&value) })
	if err = errors.Join(err, panicked); err == nil {
		o.JSON, err = json.Marshal(value)
	}
	if err != nil {
		o.JSON, _ = json.Marshal(valueOf(r.YNode())) // it has only strings
		o.Failure, o.RefusedKey, o.IsDuplicate = causeOf(err), refusedKey(r.YNode(), nil), errors.As(err, new(*yaml.TypeError))
	}
	return o
}

// removeOrigins looks at every depth, as a step may have copied the annotations.
func removeOrigins(n *yaml.Node) {
	for i := 0; i < len(n.Content); i++ {
		if n.Kind == yaml.MappingNode && i%2 == 0 && n.Content[i].Value == originKey {
			n.Content, i = slices.Delete(n.Content, i, i+2), i-1
		} else {
			removeOrigins(n.Content[i])
		}
	}
}

// refusedKey returns the path of a key that kustomize cannot write out: one that is repeated, or is no string.
func refusedKey(n *yaml.Node, at schema.Path) schema.Path {
	for i, child := range n.Content {
		var step any = i
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			key := n.Content[i-1]
			step = key.Value
			refused := key.ShortTag() != yaml.NodeTagString && len(at) > 0
			for j := 0; j < i-1 && !refused; j += 2 {
				refused = n.Content[j].Value == key.Value
			}
			if refused {
				return at.Child(step)
			}
		}
		if found := refusedKey(child, append(at, step)); found != nil {
			return found
		}
	}
	return nil
}
