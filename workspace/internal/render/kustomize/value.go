package kustomize

import (
	"fmt"
	"strconv"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

// valueOf returns a node's mappings and lists, with each scalar as its text and null as nil.
func valueOf(n *yaml.Node) any {
	switch {
	case n.Alias != nil:
		return valueOf(n.Alias)
	case n.Kind == yaml.MappingNode:
		mapping := schema.Object{}
		for i := 1; i < len(n.Content); i += 2 {
			mapping[n.Content[i-1].Value] = valueOf(n.Content[i])
		}
		return mapping
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = valueOf(item)
		}
		return list
	case n.ShortTag() == yaml.NodeTagNull:
		return nil
	case n.ShortTag() != yaml.NodeTagString:
		var scalar any
		if n.Decode(&scalar) == nil {
			return asText(scalar)
		}
	}
	return n.Value
}

// asText is [valueOf] for a decoded value. Kustomize may change a scalar's type or spelling, so sources are compared with what is built as text.
func asText(value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case schema.Object:
		mapping := make(schema.Object, len(value))
		for key, member := range value {
			mapping[key] = asText(member)
		}
		return mapping
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = asText(item)
		}
		return list
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}
