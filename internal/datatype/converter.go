package datatype

import "mpigo/internal/mpierr"

// A Converter translates between a buffer and its packed form in a representation: its basic
// elements in type map order, with nothing between them. It has no position: any part may be
// converted at any time. Its offsets count bytes in the representation.
type Converter struct {
	representation *Representation
	buffer         Buffer
	twin           *Type
}

// Converter returns the converter for a buffer that passes Check. It calls Twin.
func (r *Representation) Converter(b Buffer) (Converter, error) {
	twin, err := r.Twin(b.Type)
	if err != nil {
		return Converter{}, err
	}
	var c checked
	c.mul(b.Count, twin.size)
	if c.overflow {
		return Converter{}, mpierr.Count.New("%d items of %d bytes in the representation %q do not fit 64 bits", b.Count, twin.size, r.name)
	}
	return Converter{r, b, twin}, nil
}

// Size returns the length of the whole buffer in the representation.
func (c *Converter) Size() int { return c.buffer.Count * c.twin.size }

// NativeBytes returns the size in memory of the whole elements before an offset, as a status counts it.
func (c *Converter) NativeBytes(offset int) int {
	elements, _ := c.twin.Elements(offset)
	return c.buffer.Type.ElementBytes(elements)
}

// Encode writes to dst as many whole elements as fit, from offset on, and returns their length:
// 0 if not even one fits. The offset must lie between two basic elements.
func (c *Converter) Encode(dst []byte, offset int) (int, error) { return c.convert(dst, offset, false) }

// Decode stores in the buffer the whole elements of src, which starts at offset, and returns their
// length. The offset must lie between two basic elements.
func (c *Converter) Decode(src []byte, offset int) (int, error) { return c.convert(src, offset, true) }

func (c *Converter) convert(file []byte, offset int, decode bool) (int, error) {
	first, exact := c.twin.Elements(offset)
	if !exact || offset < 0 || offset > c.Size() {
		return 0, mpierr.Intern.New("offset %d is not between two elements of the buffer", offset)
	}
	end, _ := c.twin.Elements(offset + min(len(file), c.Size()-offset))
	if end == first {
		return 0, nil
	}
	file = file[:c.twin.ElementBytes(end)-offset]
	native := c.buffer.Type.ElementBytes(first)
	nativeLength := c.buffer.Type.ElementBytes(end) - native

	user := c.representation.write
	if decode {
		user = c.representation.read
	}
	var err error
	switch {
	case c.representation == External32 && decode:
		err = decodeExternal32(c.buffer, native, nativeLength, file)
	case c.representation == External32:
		err = encodeExternal32(c.buffer, native, nativeLength, file)
	case user != nil:
		if !decode {
			clear(file) // what the function leaves unwritten must not leak into a file
		}
		err = user(c.buffer, end-first, file, first)
	case nativeLength != len(file):
		err = mpierr.Conversion.New("the representation %q has no conversion function, but takes %d bytes where memory takes %d",
			c.representation.name, len(file), nativeLength)
	case decode:
		c.buffer.Unpack(file, native)
	default:
		c.buffer.Pack(file, native)
	}
	if err != nil {
		return 0, err
	}
	return len(file), nil
}
