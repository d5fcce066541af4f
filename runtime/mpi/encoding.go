package mpi

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"encoding/gob"
	"reflect"
	"slices"

	"mpigo/runtime/datatype"
	"mpigo/runtime/mpierr"
)

// An encoded value starts with a byte for its form.
const (
	gobForm    = 'g'
	packedForm = 'p' // a type that TypeOf takes, whose unexported fields gob would drop. Its name comes first
	errorForm  = 'e' // the sender could not encode it
)

// A box lets gob take what it refuses at the top: a nil pointer, or an interface.
type box[T any] struct{ Value T }

// encode returns, with an error, the encoding of that.
func encode[T any](value T) (data []byte, err error) {
	var b bytes.Buffer
	if path := droppedField(reflect.TypeFor[T](), nil); path == "" {
		b.WriteByte(gobForm)
		err = gob.NewEncoder(&b).Encode(box[T]{value})
	} else if buffer, unfit := BufferOf([]T{value}); unfit == nil {
		return pack[T](buffer)
	} else {
		err = mpierr.Type.New("its field %s would be lost, since it is unexported, a channel or a function", path)
	}
	if err != nil {
		err = mpierr.Type.New("a %v cannot be sent: %w", reflect.TypeFor[T](), err)
		return encodeError(err), err
	}
	return b.Bytes(), nil
}

func packedHead[T any]() []byte {
	name := reflect.TypeFor[T]().String()
	return append(binary.AppendUvarint([]byte{packedForm}, uint64(len(name))), name...)
}

func pack[T any](value datatype.Buffer) ([]byte, error) {
	head := packedHead[T]()
	data := append(head, make([]byte, value.Size())...)
	_, err := datatype.Native.Pack(value, data, len(head))
	return data, err
}

func encodeError(err error) []byte { return append([]byte{errorForm}, err.Error()...) }

func decode[T any](data []byte, source int) (value T, err error) {
	boxed, head := make([]box[T], 1), packedHead[T]()
	switch {
	case bytes.HasPrefix(data, []byte{errorForm}):
		return value, mpierr.Type.New("rank %d has no value to give: %s", source, data[1:])
	case bytes.HasPrefix(data, []byte{gobForm}):
		err = gob.NewDecoder(bytes.NewReader(data[1:])).Decode(&boxed[0])
	case bytes.HasPrefix(data, head):
		buffer, _ := BufferOf(boxed)
		_, err = datatype.Native.Unpack(buffer, data, len(head))
	default:
		err = mpierr.Type.New("it is of another type, or was not sent as a value")
	}
	if err != nil {
		return value, mpierr.Type.New("what rank %d sent is no %v: %w", source, reflect.TypeFor[T](), err)
	}
	return boxed[0].Value, nil
}

// droppedField returns the name of a field that gob would leave out in silence, or "".
func droppedField(t reflect.Type, enclosing []reflect.Type) string {
	own := reflect.PointerTo(t)
	if slices.Contains(enclosing, t) || own.Implements(reflect.TypeFor[gob.GobEncoder]()) || own.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
		return ""
	}
	enclosing = append(enclosing, t)
	switch t.Kind() {
	case reflect.Map:
		if path := droppedField(t.Key(), enclosing); path != "" {
			return path
		}
		return droppedField(t.Elem(), enclosing)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return droppedField(t.Elem(), enclosing)
	case reflect.Struct:
		for field := range t.Fields() {
			if kind := field.Type.Kind(); !field.IsExported() && field.Name != "_" || kind == reflect.Chan || kind == reflect.Func {
				return t.String() + "." + field.Name
			}
			if path := droppedField(field.Type, enclosing); path != "" {
				return path
			}
		}
	}
	return ""
}
