package datatype

import (
	"errors"
	"iter"
	"sort"
)

// A signature is the sequence of basic types in one item.
type signature struct {
	elements int
	basic    *Type  // the type of every element, if they have only one
	terms    []term // otherwise
}

// A term is items of one type in a signature.
type term struct {
	of               *Type
	count            int
	offset, elements int // the packed bytes and the elements before it
}

// sign sets the signature and the element of a type that is counts[i] items of each types[i].
func (t *Type) sign(counts []int, types []*Type) {
	offset, mixed := 0, false
	t.terms = make([]term, 0, min(len(types), 4))
	for i, of := range types {
		count := counts[i]
		if count == 0 || of.size == 0 {
			continue
		}
		mixed = mixed || offset > 0 && of.element != t.element
		t.element = of.element
		if of.basic != nil {
			of, count = of.basic, count*of.elements
		} else if len(of.terms) == 1 {
			of, count = of.terms[0].of, count*of.terms[0].count
		}
		if last := len(t.terms) - 1; last >= 0 && t.terms[last].of == of {
			t.terms[last].count += count
		} else {
			t.terms = append(t.terms, term{of, count, offset, t.elements})
		}
		offset, t.elements = offset+count*of.size, t.elements+count*of.elements
	}
	switch {
	case mixed:
		t.element = nil
	case offset == 0 && len(types) > 0:
		t.element = types[0].element
	case len(t.terms) == 1 && t.terms[0].of.basic != nil:
		t.basic, t.terms = t.terms[0].of, nil
	}
}

// signRepeated sets the signature and the element of a type that is made of one other.
func (t *Type) signRepeated(old *Type) {
	count := t.size / max(old.size, 1)
	if old.basic == nil || count == 0 {
		t.sign([]int{count}, t.types)
		return
	}
	t.element, t.basic, t.elements = old.element, old.basic, count*old.elements
}

func (t *Type) termAt(offset int) int {
	if offset == 0 {
		return 0
	}
	return sort.Search(len(t.terms), func(i int) bool { return t.terms[i].offset > offset }) - 1
}

// Elements returns how many whole basic elements the first bytes of the packed form hold, and
// whether that is all they hold.
func (t *Type) Elements(bytes int) (elements int, exact bool) {
	for t.size > 0 && t.basic == nil {
		elements, bytes = elements+bytes/t.size*t.elements, bytes%t.size
		term := &t.terms[t.termAt(bytes)]
		t, elements, bytes = term.of, elements+term.elements, bytes-term.offset
	}
	if t.size == 0 {
		return 0, bytes == 0
	}
	return elements + bytes/t.basic.size, bytes%t.basic.size == 0
}

// ElementBytes returns the packed length of the first so many basic elements, or -1 if that does not fit an int.
func (t *Type) ElementBytes(elements int) (bytes int) {
	if t.size == 0 {
		return 0
	}
	var c checked
	for t.basic == nil {
		bytes, elements = c.add(bytes, c.mul(elements/t.elements, t.size)), elements%t.elements
		term := &t.terms[sort.Search(len(t.terms), func(i int) bool { return t.terms[i].elements > elements })-1]
		t, bytes, elements = term.of, c.add(bytes, term.offset), elements-term.elements
	}
	bytes = c.add(bytes, c.mul(elements, t.basic.size))
	if c.overflow {
		return -1
	}
	return bytes
}

// eachBasic visits the packed bytes from offset to offset+n in stretches of one basic type.
func (t *Type) eachBasic(offset, n int, visit func(basic *Type, bytes int) error) error {
	if t.basic != nil {
		return visit(t.basic, n)
	}
	offset %= t.size
	for i := t.termAt(offset); n > 0; i++ {
		if i == len(t.terms) {
			i, offset = 0, 0
		}
		term := &t.terms[i]
		part := min(n, term.offset+term.count*term.of.size-offset)
		if err := term.of.eachBasic(offset-term.offset, part, visit); err != nil {
			return err
		}
		offset, n = offset+part, n-part
	}
	return nil
}

var errEnough = errors.New("enough")

// Basics yields the signature of one item: each stretch of one basic type, with its bytes.
func (t *Type) Basics() iter.Seq2[*Type, int] {
	return func(yield func(*Type, int) bool) {
		if t.size == 0 {
			return
		}
		t.eachBasic(0, t.size, func(basic *Type, bytes int) error {
			if !yield(basic, bytes) {
				return errEnough
			}
			return nil
		})
	}
}
