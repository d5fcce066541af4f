// Package wire turns the checker's records into bytes and back, for processes of one build.
package wire

import "encoding/binary"

// A Writer appends values to Bytes.
type Writer struct{ Bytes []byte }

// Ints writes numbers.
func (w *Writer) Ints(numbers ...int) {
	for _, n := range numbers {
		w.Bytes = binary.AppendVarint(w.Bytes, int64(n))
	}
}

// Bool writes a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Ints(1)
	} else {
		w.Ints(0)
	}
}

// Text writes a string.
func (w *Writer) Text(s string) {
	w.Ints(len(s))
	w.Bytes = append(w.Bytes, s...)
}

// A Reader takes values from the front of Bytes. Past their end it gives zeros, and has Failed.
type Reader struct {
	Bytes  []byte
	Failed bool
}

// Int reads a number.
func (r *Reader) Int() int {
	n, size := binary.Varint(r.Bytes)
	if size <= 0 {
		r.Failed = true
		return 0
	}
	r.Bytes = r.Bytes[size:]
	return int(n)
}

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Length reads the number of items that follow, each of a byte or more.
func (r *Reader) Length() int {
	n := r.Int()
	if uint(n) > uint(len(r.Bytes)) {
		r.Failed = true
		return 0
	}
	return n
}

// Text reads a string.
func (r *Reader) Text() string {
	n := r.Length()
	text := string(r.Bytes[:n])
	r.Bytes = r.Bytes[n:]
	return text
}

// WriteList writes the length of a list, and then its items.
func WriteList[T any](w *Writer, items []T, write func(T, *Writer)) {
	w.Ints(len(items))
	for _, item := range items {
		write(item, w)
	}
}

// ReadList reads what WriteList wrote.
func ReadList[T any](r *Reader, read func(*Reader) T) []T {
	items := make([]T, r.Length())
	for i := range items {
		items[i] = read(r)
	}
	return items
}
