package query

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/cespare/xxhash/v2"
)

// A Probe is not kept: it runs each time that it is read or a reader is tested.
// Its readers depend on its stamp alone, not on what it reads itself, so a probe
// can also pick a small part out of a large answer.
type Probe[K comparable, V any] struct {
	declaration
	look  func(*Ctx, K) V
	stamp func(V) uint64
}

// DefineProbe declares a probe. Its stamp must be the same in every process.
func DefineProbe[K comparable, V any](name string, look func(*Ctx, K) V, stamp func(V) uint64) *Probe[K, V] {
	p := &Probe[K, V]{look: look, stamp: stamp}
	p.declaration = declare(name, p)
	return p
}

// Get looks at a key.
func (p *Probe[K, V]) Get(c *Ctx, key K) V {
	value := p.look(c.Untracked(), key)
	if c.tracked {
		c.record(probed[K, V]{p, key}, p.stamp(value))
	}
	return value
}

func (p *Probe[K, V]) savedTypes() []reflect.Type { return []reflect.Type{reflect.TypeFor[K]()} }

// probed is a probe with its key.
type probed[K comparable, V any] struct {
	probe *Probe[K, V]
	key   K
}

func (p probed[K, V]) hasStamp(c *Ctx, stamp uint64) bool {
	return p.probe.stamp(p.probe.look(c, p.key)) == stamp
}

// Stamp hashes values, which must hold no pointers.
func Stamp(values ...any) uint64 {
	var room [256]byte
	data := room[:0]
	for _, value := range values {
		switch value := value.(type) {
		case string:
			data = appendString(data, value)
		case []string:
			data = binary.AppendUvarint(data, uint64(len(value)))
			for _, s := range value {
				data = appendString(data, s)
			}
		case int:
			data = binary.AppendVarint(data, int64(value))
		case uint64:
			data = binary.AppendUvarint(data, value)
		case bool:
			data = binary.AppendUvarint(data, BoolStamp(value))
		default:
			data = appendString(data, fmt.Sprintf("%#v", value))
		}
	}
	return xxhash.Sum64(data)
}

func appendString(data []byte, s string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(s))), s...)
}

// StampOf is [Stamp] for one value.
func StampOf[V any](value V) uint64 { return Stamp(value) }

// BoolStamp is the stamp of a yes or no.
func BoolStamp(yes bool) uint64 {
	if yes {
		return 1
	}
	return 0
}
