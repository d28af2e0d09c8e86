package schema

// A Mode is the way in which objects reach a cluster. The zero Mode is that of [Create].
type Mode string

// The modes. An update under Create is merged as under ClientSide, without kubectl's annotation.
const (
	Create     Mode = "create"
	ClientSide Mode = "client-side"
	ServerSide Mode = "server-side"
)

// A Request says how an object is sent. The zero Request creates it.
type Request struct {
	Mode Mode
	// Normalized means that the sender drops the status, and passes built-in kinds through their Go types.
	Normalized bool
	// Replaces means that an update is not merged into what is stored.
	Replaces bool
	// Old is the manifest that was sent before, if the object exists.
	Old Object
	// OldKind is the kind that Old was sent as, or nil if that is not known.
	OldKind *Kind
}

// storedSize is the size from which an object may be too large to store: a sixth of etcd's limit, since JSON may escape one byte as six.
const storedSize = 256 << 10

// asSent returns the object that the server gets when it has none yet.
func (r Request) asSent(object Object) Object {
	if r.Mode == ClientSide {
		return WithoutNulls(object).(Object)
	}
	return object
}

// WithoutNulls returns a copy of a value without the entries of mappings that have no value.
func WithoutNulls(value any) any {
	switch value := value.(type) {
	case Object:
		kept := make(Object, len(value))
		for key, member := range value {
			if member != nil {
				kept[key] = WithoutNulls(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = WithoutNulls(item)
		}
		return kept
	}
	return value
}
