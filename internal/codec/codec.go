// Package codec writes and reads a struct through one function that visits its fields, so that their order is stated once.
// It is for private formats, where encoding/gob would slow every process's start and JSON would spoil texts that are not UTF-8.
package codec

import "encoding/binary"

// A Coder appends the fields that it is shown to Bytes or, if Reading, takes them from the front of Bytes.
type Coder struct {
	Bytes   []byte
	Reading bool
	Failed  bool // what was read is garbled or cut short
}

// Ints codes each number as a varint.
func (c *Coder) Ints(numbers ...*int) {
	for _, n := range numbers {
		if !c.Reading {
			c.Bytes = binary.AppendVarint(c.Bytes, int64(*n))
		} else if value, size := binary.Varint(c.Bytes); size > 0 {
			*n = int(value)
			c.Bytes = c.Bytes[size:]
		} else {
			c.Failed = true
		}
	}
}

// Uint64 codes a word as the int with the same bits.
func (c *Coder) Uint64(word *uint64) {
	n := int(*word)
	c.Ints(&n)
	*word = uint64(n)
}

// Bool codes a flag as 0 or 1.
func (c *Coder) Bool(flag *bool) {
	n := 0
	if *flag {
		n = 1
	}
	c.Ints(&n)
	*flag = n != 0
}

// length codes a count of things that take a byte or more each, so a garbled one costs no memory.
func (c *Coder) length(n int) int {
	c.Ints(&n)
	if c.Reading && (c.Failed || n < 0 || n > len(c.Bytes)) {
		c.Failed = true
		return 0
	}
	return n
}

// Text codes a length and any bytes.
func (c *Coder) Text(text *string) {
	n := c.length(len(*text))
	if c.Reading {
		*text = string(c.Bytes[:n])
		c.Bytes = c.Bytes[n:]
	} else {
		c.Bytes = append(c.Bytes, *text...)
	}
}

// List codes a length, and has visit code each item.
func List[T any](c *Coder, items *[]T, visit func(*T)) {
	n := c.length(len(*items))
	for i := 0; i < n && !c.Failed; i++ {
		if c.Reading {
			*items = append(*items, *new(T))
		}
		visit(&(*items)[i])
	}
}
