package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// originKey is the annotation that leads from a built object back to its source. Its prefix is the one
// that kustomize carries through JSON patches. Kustomize's own origin annotations would do, but they
// name no document, and they make it annotate every object after every transformer.
const originKey = "internal.config.kubernetes.io/crd-ls-origin"

// maxAliasNodes bounds the nodes that the aliases of one text may stand for.
const maxAliasNodes = 1_000_000

var errAliases = errors.New("its aliases expand without bound")

// A source is a file of resources, ready for kustomize.
type source struct {
	err     error
	origins map[string]*origin
	// ids are the keys of origins, in order.
	ids []string
	// text has an origin on each object.
	text []byte
	// slimmed means that it is without the schemas of its CRDs.
	slimmed bool
}

// An origin is what an object was made from: a document, or the entry of a generator.
type origin struct {
	document.Place
	text      []byte
	generator *step
	// given is the object, if no file holds it.
	given *render.Object
}

func (o *origin) identity() document.Identity {
	if st := o.generator; st != nil {
		return document.Identity{Kind: generatedKinds[st.at[0]], Name: schema.Get[string](st.item, "name")}
	}
	return o.Object
}

type sourceKey struct {
	Path        string
	WithSchemas bool
}

var sources = query.Define("kustomize.sources", func(c *query.Ctx, key sourceKey) *source {
	text, err := readYAML(c, key.Path)
	if err != nil {
		return &source{err: err}
	}
	if key.WithSchemas {
		return newSource(key.Path, text)
	}
	if slim := withoutSchemas(text); len(slim) != len(text) {
		if prepared := newSource(key.Path, slim); prepared.err == nil {
			prepared.slimmed = true
			return prepared
		}
	}
	return newSource(key.Path, text)
})

func newSource(path string, text []byte) *source {
	objects, err := readResources(text)
	if err != nil {
		return &source{err: err, text: text}
	}
	s := &source{origins: map[string]*origin{}}
	ids, ends := make([]string, len(objects)), make([]int, len(objects)+1)
	for i, object := range objects {
		ids[i] = fmt.Sprintf("%s#%d", path, i)
		written, err := markedText(&object.RNode, ids[i])
		if err != nil {
			return &source{text: text}
		}
		s.text = append(s.text, written...)
		ends[i+1] = len(s.text)
	}
	s.ids = ids
	for i, object := range objects {
		s.origins[ids[i]] = &origin{Place: document.Place{File: path, Object: identityOfNode(object)}, text: s.text[ends[i]:ends[i+1]]}
	}
	return s
}

// markedText returns an object as a document of YAML, with an origin.
func markedText(object *yaml.RNode, id string) ([]byte, error) {
	_ = object.PipeE(yaml.SetAnnotation(originKey, id)) // an object without it is blamed on its overlay
	plainStyle(object.YNode())
	written, err := object.String()
	return []byte("---\n" + written), err
}

func identityOfNode(object *resource.Resource) document.Identity {
	return document.Identity{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

var factory = sync.OnceValue(func() *resource.Factory { return provider.NewDepProvider().GetResourceFactory() })

// readResources reads a text as kustomize reads a file of resources. Its search for
// duplicates takes quadratic time, and so is left to the build, which can be stopped.
func readResources(text []byte) (objects []*resource.Resource, err error) {
	if err := vetAliases(text); err != nil {
		return nil, err
	}
	silenceLog()
	panicked := bug.Expect(func() { objects, err = factory().SliceFromBytes(text) })
	return objects, errors.Join(err, panicked)
}

// readNodes splits a text as kustomize does, and leaves its aliases as they are.
func readNodes(text []byte) (nodes []*yaml.RNode) {
	bug.Shield(func() { // the build says what is wrong with a text that cannot be read
		nodes, _ = (&kio.ByteReader{Reader: bytes.NewReader(text), OmitReaderAnnotations: true, WrapBareSeqNode: true}).Read()
	})
	return nodes
}

// vetAliases refuses a text that would exhaust the stack or the memory: kustomize expands aliases with no limit.
func vetAliases(text []byte) error {
	if !bytes.Contains(text, []byte("&")) || !bytes.Contains(text, []byte("*")) {
		return nil
	}
	sizes, expanded := map[*yaml.Node]int{}, 0
	var size func(n *yaml.Node) int
	size = func(n *yaml.Node) int {
		if n.Alias != nil {
			total, done := sizes[n.Alias]
			if !done { // it is inside its own anchor
				total = maxAliasNodes + 1
			}
			expanded = min(expanded+total, maxAliasNodes+1)
			return total
		}
		total := 1 + len(n.Value)/100
		for _, child := range n.Content {
			total = min(total+size(child), maxAliasNodes+1)
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total
	}
	for _, node := range readNodes(text) {
		size(node.YNode())
	}
	if expanded > maxAliasNodes {
		return errAliases
	}
	return nil
}

// plainStyle drops what the encoder does not always write back faithfully: comments and block scalars.
func plainStyle(n *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(n.Value, "\n") {
		n.Style = n.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		plainStyle(child)
	}
}
