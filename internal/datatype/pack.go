package datatype

import "mpigo/internal/mpierr"

// PackedSize returns the bytes that count items of t take in the representation.
func (r *Representation) PackedSize(count int, t *Type) (int, error) {
	if count < 0 {
		return 0, mpierr.Count.New("count %d is negative", count)
	}
	c, err := r.Converter(Buffer{Count: count, Type: t})
	if err != nil {
		return 0, err
	}
	return c.Size(), nil
}

// Pack writes all of b into packed at a position, and returns the position after it.
func (r *Representation) Pack(b Buffer, packed []byte, position int) (int, error) {
	return r.Transfer(b, packed, position, false)
}

// Unpack fills all of b from packed at a position, and returns the position after it.
func (r *Representation) Unpack(b Buffer, packed []byte, position int) (int, error) {
	return r.Transfer(b, packed, position, true)
}

// Transfer is Pack, or Unpack.
func (r *Representation) Transfer(b Buffer, packed []byte, position int, unpack bool) (int, error) {
	if err := b.Check(); err != nil {
		return position, err
	}
	c, err := r.Converter(b)
	if err != nil {
		return position, err
	}
	size := c.Size()
	switch {
	case position < 0:
		err = mpierr.Arg.New("position %d is negative", position)
	case size == 0:
	case size > len(packed)-position:
		err = mpierr.Truncate.New("%d bytes from position %d on do not fit the %d-byte packed buffer", size, position, len(packed))
	case r != Native:
		_, err = c.convert(packed[position:], 0, unpack)
	case unpack:
		b.Unpack(packed[position:position+size], 0)
	default:
		b.Pack(packed[position:position+size], 0)
	}
	if err != nil {
		return position, err
	}
	return position + size, nil
}
