package bind

import (
	"slices"

	"mpigo/capi/abi"
	"mpigo/internal/datatype"
	"mpigo/internal/mpi"
	"mpigo/internal/mpierr"
)

var _ = onOpen(func(l *Library) {
	l.datatypes.open(l, datatypeKind, abi.Datatypes, mpierr.Type, "datatype")
	l.datatypes.changed = l.showMeasures
	for _, t := range append(datatype.AllPredefined(), datatype.LB, datatype.UB) {
		l.datatypes.define(t.String(), t)
	}
})

// A constructor is true if it is the large-count form.
type constructor bool

func (large constructor) made(t *datatype.Type, err error) (*datatype.Type, error) {
	if large && err == nil {
		t.MarkLarge()
	}
	return t, err
}

func checkDerived(t *datatype.Type) error {
	if t.Predefined() {
		return mpierr.Type.New("%v is predefined and cannot be freed", t)
	}
	return nil
}

func (l *Library) defaultBlock() int { return abi.DefaultBlock.Constants[0].Values[l.abi] }

// blockLengths decodes the distribution arguments of a darray in place.
func (l *Library) blockLengths(dargs []int) []int {
	return replaceAll(dargs, l.defaultBlock(), datatype.DefaultBlock)
}

func replaceAll(values []int, old, new int) []int {
	for i, v := range values {
		if v == old {
			values[i] = new
		}
	}
	return values
}

// smallContents refuses a type that only the large-count calls can decode.
func smallContents(t *datatype.Type) datatype.Contents {
	c := t.Contents()
	if len(c.Counts) > 0 {
		refuse(mpierr.Type, "a large-count constructor made the datatype; decode it with MPI_Type_get_envelope_c and MPI_Type_get_contents_c")
	}
	return c
}

// combinerOf passes an unnamed pair off as named under an ABI that has no combiner for it.
func (l *Library) combinerOf(c datatype.Contents) datatype.Combiner {
	if _, ok := abi.Combiners.Translate(int(c.Combiner), abi.Standard, l.abi); !ok {
		return datatype.CombinerNamed
	}
	return c.Combiner
}

// contentsWithin refuses the call unless the caller has room for c, and encodes the constants in it.
func (l *Library) contentsWithin(c datatype.Contents, integers, addresses, counts, types int) datatype.Contents {
	if c.Combiner == datatype.CombinerNamed {
		refuse(mpierr.Type, "a named datatype has no contents; check its combiner with MPI_Type_get_envelope first")
	}
	if len(c.Integers) > integers || len(c.Addresses) > addresses || len(c.Counts) > counts || len(c.Types) > types {
		refuse(mpierr.Arg, "the datatype has %d integers, %d addresses, %d large counts and %d datatypes, but there is room for %d, %d, %d and %d",
			len(c.Integers), len(c.Addresses), len(c.Counts), len(c.Types), integers, addresses, counts, types)
	}
	if c.Combiner != datatype.CombinerSubarray && c.Combiner != datatype.CombinerDarray {
		return c
	}
	c.Integers = slices.Clone(c.Integers)
	order := len(c.Integers) - 1
	c.Integers[order] = int(l.choiceWord(abi.Orders, c.Integers[order]))
	if c.Combiner == datatype.CombinerDarray {
		n := c.Integers[2]
		for i := order - 3*n; i < order-2*n; i++ {
			c.Integers[i] = int(l.choiceWord(abi.Distributions, c.Integers[i]))
		}
		replaceAll(c.Integers[order-2*n:order-n], datatype.DefaultBlock, l.defaultBlock())
	}
	return c
}

func elementsIn(s mpi.Status, t *datatype.Type) int {
	if elements, exact := t.Elements(s.Bytes); exact {
		return elements
	}
	return mpi.Undefined
}

// setElements leaves the rest of the status as it is, even if the user has not filled it in.
func (l *Library) setElements(status word, t *datatype.Type, elements int) error {
	cancelled := l.loadStatus(status).Cancelled
	if elements < 0 {
		return mpierr.Count.New("count %d is negative", elements)
	}
	bytes := t.ElementBytes(elements)
	if bytes < 0 {
		return mpierr.Count.New("the size of %d elements of %v does not fit 64 bits", elements, t)
	}
	store(status+l.status.Private, 8, word(bytes)<<1|truth(cancelled))
	return nil
}
