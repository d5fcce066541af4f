package mpi

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"reflect"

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
	if err = checkWhole(reflect.ValueOf(box[T]{value})); err == nil {
		b.WriteByte(gobForm)
		err = gob.NewEncoder(&b).Encode(box[T]{value})
	} else if buffer, unfit := BufferOf([]T{value}); unfit == nil {
		return pack[T](buffer)
	}
	if err != nil {
		err = mpierr.Type.New("a value of type %v cannot be sent: %w", reflect.TypeFor[T](), err)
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
