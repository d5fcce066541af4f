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
	return r.Transfer(b, OfBytes(packed), position, false)
}

// Unpack fills all of b from packed at a position, and returns the position after it.
func (r *Representation) Unpack(b Buffer, packed []byte, position int) (int, error) {
	return r.Transfer(b, OfBytes(packed), position, true)
}

// Transfer is Pack, or Unpack, with the packed bytes as a buffer of MPI_BYTE, which may be on a device.
func (r *Representation) Transfer(b, packed Buffer, position int, unpack bool) (int, error) {
	if err := b.Check(); err != nil {
		return position, err
	}
	c, err := r.Converter(b)
	if err != nil {
		return position, err
	}
	size := c.Size()
	bytes, onHost := packed.Contiguous()
	switch {
	case position < 0:
		err = mpierr.Arg.New("position %d is negative", position)
	case size == 0:
	case size > packed.Count-position:
		err = mpierr.Truncate.New("%d bytes from position %d on do not fit the %d-byte packed buffer", size, position, packed.Count)
	case r != Native:
		err = c.convertAll(packed.Items(position, size), unpack)
	case onHost && unpack:
		b.Unpack(bytes[position:position+size], 0)
	case onHost:
		b.Pack(bytes[position:position+size], 0)
	case unpack:
		Copy(b, packed.Items(position, size))
	default:
		Copy(packed.Items(position, size), b)
	}
	if err != nil {
		return position, err
	}
	return position + size, nil
}

func (c *Converter) convertAll(packed Buffer, decode bool) error {
	onHost := packed.OnHost()
	bytes, _ := onHost.Contiguous()
	_, err := c.convert(bytes, 0, decode)
	if err == nil && !decode && packed.OnDevice() {
		Copy(packed, onHost)
	}
	return err
}
