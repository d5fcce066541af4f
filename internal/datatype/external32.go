package datatype

import (
	"encoding/binary"
	"math"

	"mpigo/internal/mpierr"
)

// This file takes memory to be little-endian, as it is on amd64 and arm64.

// narrowed reports whether a basic type takes half its size in external32. All others keep theirs.
func narrowed(t *Type) bool { return t == Long || t == UnsignedLong || t == Wchar }

func external32Size(t *Type) (int, error) {
	return externalBytes(t, t.size), nil
}

// encodeExternal32 converts n packed bytes of b, from offset on, which are whole elements.
func encodeExternal32(b Buffer, offset, n int, file []byte) error {
	return inStages(b, offset, n, true, func(offset int, native []byte) error {
		return b.Type.eachBasic(offset, len(native), func(t *Type, bytes int) error {
			size := externalBytes(t, bytes)
			err := encodeElements(t, file[:size], native[:bytes])
			file, native = file[size:], native[bytes:]
			return err
		})
	})
}

func decodeExternal32(b Buffer, offset, n int, file []byte) error {
	return inStages(b, offset, n, false, func(offset int, native []byte) error {
		return b.Type.eachBasic(offset, len(native), func(t *Type, bytes int) error {
			size := externalBytes(t, bytes)
			err := decodeElements(t, native[:bytes], file[:size])
			file, native = file[size:], native[bytes:]
			return err
		})
	})
}

func externalBytes(t *Type, bytes int) int {
	if narrowed(t) {
		return bytes / 2
	}
	return bytes
}

// inStages lets convert read, or else fill, the packed form of b in stretches of whole elements.
func inStages(b Buffer, offset, n int, reads bool, convert func(offset int, native []byte) error) error {
	if packed, ok := b.Contiguous(); ok {
		return convert(offset, packed[offset:offset+n])
	}
	stage := make([]byte, min(n, stageSize))
	for end := offset + n; offset < end; {
		elements, _ := b.Type.Elements(min(offset+len(stage), end))
		native := stage[:b.Type.ElementBytes(elements)-offset]
		if reads {
			b.Pack(native, offset)
		}
		if err := convert(offset, native); err != nil {
			return err
		}
		if !reads {
			b.Unpack(native, offset)
		}
		offset += len(native)
	}
	return nil
}

func isExtended(t *Type) bool { return x87 && (t.kind == LongReal || t.kind == LongComplex) }

func encodeElements(t *Type, file, native []byte) error {
	switch {
	case narrowed(t):
		return narrow(t, file, native)
	case isExtended(t):
		for i := 0; i < len(native); i += 16 {
			extendedToQuad(file[i:], native[i:])
		}
	default:
		swapBytes(file, native, t.align) // a basic type is aligned as one part of it
	}
	return nil
}

func decodeElements(t *Type, native, file []byte) error {
	switch {
	case narrowed(t):
		widen(t, native, file)
	case isExtended(t):
		for i := 0; i < len(native); i += 16 {
			if !quadToExtended(native[i:], file[i:]) {
				return mpierr.Conversion.New("the external32 value %#x is too large for %v", file[i:i+16], t)
			}
		}
	case t.kind == Logical:
		decodeTruths(native, file, t.size)
	default:
		swapBytes(native, file, t.align)
	}
	return nil
}

// decodeTruths turns anything but zero into 1, the only other value that compilers allow for.
func decodeTruths(native, file []byte, size int) {
	for i := 0; i < len(file); i += size {
		var bits byte
		for _, b := range file[i : i+size] {
			bits |= b
		}
		clear(native[i : i+size])
		native[i] = min(bits, 1)
	}
}

func narrow(t *Type, file, native []byte) error {
	if t == Wchar {
		for ; len(native) > 0; file, native = file[2:], native[4:] {
			code := binary.LittleEndian.Uint32(native)
			if code > math.MaxUint16 {
				return mpierr.Conversion.New("the MPI_WCHAR %#x does not fit the 2 bytes that external32 gives it; use MPI_UINT32_T", code)
			}
			binary.BigEndian.PutUint16(file, uint16(code))
		}
		return nil
	}
	for signed := t == Long; len(native) > 0; file, native = file[4:], native[8:] {
		value := binary.LittleEndian.Uint64(native)
		switch {
		case signed && int64(value) != int64(int32(value)):
			return mpierr.Conversion.New("the MPI_LONG %d does not fit the 4 bytes that external32 gives it; use MPI_INT64_T", int64(value))
		case !signed && value > math.MaxUint32:
			return mpierr.Conversion.New("the MPI_UNSIGNED_LONG %d does not fit the 4 bytes that external32 gives it; use MPI_UINT64_T", value)
		}
		binary.BigEndian.PutUint32(file, uint32(value))
	}
	return nil
}

func widen(t *Type, native, file []byte) {
	for ; len(file) > 0; native, file = native[t.size:], file[t.size/2:] {
		switch t {
		case Wchar:
			binary.LittleEndian.PutUint32(native, uint32(binary.BigEndian.Uint16(file)))
		case Long:
			binary.LittleEndian.PutUint64(native, uint64(int32(binary.BigEndian.Uint32(file))))
		default:
			binary.LittleEndian.PutUint64(native, uint64(binary.BigEndian.Uint32(file)))
		}
	}
}
