package datatype

import (
	"encoding/binary"

	"mpigo/internal/mpierr"
)

// A marshalled type is a list of records, each after those that it refers to, the type's own last.
// A record is varints: a combiner; how many numbers follow, and each as its difference from the one
// before; how many types follow, and each as the index of its record. For a named type the one
// number is its Number.

// Marshal appends to data a description of t for another process of the same build.
// Its length follows the arguments of the constructors, not the size of the type map.
func (t *Type) Marshal(data []byte) []byte {
	w := writer{data, map[*Type]int{}}
	w.record(t)
	return w.data
}

type writer struct {
	data    []byte
	records map[*Type]int
}

func (w *writer) put(n int) { w.data = binary.AppendVarint(w.data, int64(n)) }

func (w *writer) record(t *Type) {
	if _, done := w.records[t]; done {
		return
	}
	for _, old := range t.types {
		w.record(old)
	}
	numbers, previous := t.numbers, 0
	if t.Named() {
		numbers = []int{t.Number()}
	}
	w.put(int(t.combiner - CombinerNamed))
	w.put(len(numbers))
	for _, n := range numbers {
		w.put(n - previous)
		previous = n
	}
	w.put(len(t.types))
	for _, old := range t.types {
		w.put(w.records[old])
	}
	w.records[t] = len(w.records)
}

// Unmarshal returns the committed type that all of data describes. Any data is safe to pass:
// time and memory follow its length.
func Unmarshal(data []byte) (*Type, error) {
	r := reader{data: data}
	for {
		t, err := r.record()
		if err != nil {
			return nil, mpierr.Type.New("the description of a datatype is damaged in record %d: %v", len(r.records), err)
		}
		r.records = append(r.records, t)
		if len(r.data) == 0 {
			t.Commit()
			return t, nil
		}
	}
}

type reader struct {
	data    []byte
	records []*Type
	damaged bool
}

func (r *reader) get() int {
	n, length := binary.Varint(r.data)
	if length <= 0 {
		r.damaged = true
		return 0
	}
	r.data = r.data[length:]
	return int(n)
}

// below returns a number from 0 up to but not including limit.
func (r *reader) below(limit int) int {
	if n := r.get(); n >= 0 && n < limit {
		return n
	}
	r.damaged = true
	return 0
}

func (r *reader) record() (*Type, error) {
	call := recipe{combiner: CombinerNamed + Combiner(r.get())}
	call.numbers = make([]int, r.below(len(r.data)))
	for i, previous := 0, 0; i < len(call.numbers); i++ {
		previous += r.get()
		call.numbers[i] = previous
	}
	call.types = make([]*Type, r.below(len(r.data)))
	for i := range call.types {
		index := r.below(len(r.records))
		if !r.damaged {
			call.types[i] = r.records[index]
		}
	}
	if r.damaged || !call.wellFormed() {
		return nil, mpierr.Type.New("it is not the call of a constructor")
	}
	var t *Type
	n := call.numbers
	switch call.combiner {
	case CombinerNamed:
		t = Numbered(n[0])
	case CombinerValueIndex:
		t = ValueIndex(call.types[0], call.types[1])
	case CombinerF90Integer:
		return F90Integer(n[0])
	case CombinerF90Real:
		return F90Real(n[0], n[1])
	case CombinerF90Complex:
		return F90Complex(n[0], n[1])
	default:
		return call.build()
	}
	if t == nil {
		return nil, mpierr.Type.New("there is no such predefined datatype")
	}
	return t, nil
}

// wellFormed reports whether the recipe's lists have the lengths that its combiner needs.
func (r *recipe) wellFormed() bool {
	has := func(numbers, types int) bool { return len(r.numbers) == numbers && len(r.types) == types }
	count := func(i int) int {
		if i < len(r.numbers) && r.numbers[i] >= 0 {
			return min(r.numbers[i], len(r.numbers))
		}
		return len(r.numbers)
	}
	switch r.combiner {
	case CombinerNamed, CombinerF90Integer:
		return has(1, 0)
	case CombinerF90Real, CombinerF90Complex:
		return has(2, 0)
	case CombinerValueIndex:
		return has(0, 2)
	case CombinerDup:
		return has(0, 1)
	case CombinerContiguous:
		return has(1, 1)
	case CombinerResized:
		return has(2, 1)
	case CombinerVector, CombinerHvector:
		return has(3, 1)
	case CombinerIndexed, CombinerHindexed:
		return has(1+2*count(0), 1)
	case CombinerIndexedBlock, CombinerHindexedBlock:
		return has(2+count(0), 1)
	case CombinerStruct:
		return has(1+2*count(0), count(0))
	case CombinerSubarray:
		return has(2+3*count(0), 1)
	case CombinerDarray:
		return has(4+4*count(2), 1)
	}
	return false
}
