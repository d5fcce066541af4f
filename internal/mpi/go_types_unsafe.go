package mpi

import (
	"hash/fnv"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
	"mpigo/internal/reduce"
)

// A run is numbers of one type that follow each other in a Go value.
type run struct {
	basic         *datatype.Type
	offset, count int
}

// appendRuns lists the numbers in a type that TypeOf takes.
func appendRuns(runs []run, goType reflect.Type, offset int) []run {
	switch basic := basicTypes[goType.Kind()]; {
	case basic != nil:
		return appendRun(runs, run{basic, offset, 1})
	case goType.Kind() == reflect.Struct:
		for field := range goType.Fields() {
			if field.Name != "_" {
				runs = appendRuns(runs, field.Type, offset+int(field.Offset))
			}
		}
	case basicTypes[goType.Elem().Kind()] != nil && goType.Len() > 0:
		return appendRun(runs, run{basicTypes[goType.Elem().Kind()], offset, goType.Len()})
	default:
		for i := range goType.Len() {
			runs = appendRuns(runs, goType.Elem(), offset+i*int(goType.Elem().Size()))
		}
	}
	return runs
}

func appendRun(runs []run, next run) []run {
	if n := len(runs); n > 0 {
		if last := &runs[n-1]; last.basic == next.basic && last.offset+last.count*last.basic.Size() == next.offset {
			last.count += next.count
			return runs
		}
	}
	return append(runs, next)
}

// A typeMark travels with a slice's message, so that a receiver can tell that it expects other numbers. It is 0 for
// bytes, which match anything, as do the messages of C. For one sort of number it is that datatype's Number.
type typeMark uint64

const mixedMark = 1 << 55

var mixedMarks sync.Map // by reflect.Type

func markOf[T any](t *datatype.Type) typeMark {
	if element := t.Element(); element == datatype.Uint8 {
		return 0
	} else if element != nil && element.Kind() != datatype.Pair {
		return typeMark(element.Number())
	}
	mark, known := mixedMarks.Load(reflect.TypeFor[T]())
	if !known {
		hash := fnv.New32()
		for _, r := range appendRuns(nil, reflect.TypeFor[T](), 0) {
			for range r.count {
				hash.Write([]byte{byte(r.basic.Number())})
			}
		}
		mark, _ = mixedMarks.LoadOrStore(reflect.TypeFor[T](), mixedMark|typeMark(hash.Sum32()))
	}
	return mark.(typeMark)
}

var markedKinds = []reflect.Kind{reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Uint16, reflect.Uint32,
	reflect.Uint64, reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128}

var kindMarks = sync.OnceValue(func() (marks []typeMark) {
	for _, kind := range markedKinds {
		marks = append(marks, typeMark(basicTypes[kind].Number()))
	}
	return marks
})

func (m typeMark) String() string {
	switch i := slices.Index(kindMarks(), m); {
	case i < 0:
		return "a struct of mixed numbers"
	case markedKinds[i] == reflect.Int64:
		return "int or int64"
	default:
		return markedKinds[i].String()
	}
}

// numbersOf returns a type's mark in the four bits that a collective has for it. Structs of mixed numbers share three values.
func numbersOf[T any]() uint8 {
	t, err := TypeOf[T]()
	if err != nil {
		return 0
	}
	switch m := markOf[T](t); {
	case m == 0:
		return 0
	case m&mixedMark != 0:
		return uint8(len(markedKinds) + 1 + int(m%3))
	default:
		return uint8(1 + slices.Index(kindMarks(), m))
	}
}

// check compares a receiver's mark with that of a message.
func (m typeMark) check(stamp uint64, status Status) error {
	switch sent := typeMark(stamp); {
	case m == 0 || sent == 0 || sent == m:
		return nil
	case m&sent&mixedMark != 0:
		return mpierr.Type.New("the message from rank %d (tag %d) holds structs with other fields than those of the slice", status.Source, status.Tag)
	default:
		return mpierr.Type.New("the message from rank %d (tag %d) holds %v, but the slice is of %v", status.Source, status.Tag, sent, m)
	}
}

// fieldwise returns op, or for a predefined one and a struct that it does not take, one that applies it to each number.
func fieldwise[T any](op *reduce.Op) (*reduce.Op, error) {
	t, err := TypeOf[T]()
	if err != nil || op == nil || !op.Predefined() || op.AccumulateOnly() || t.Predefined() || t.Element() != nil && t.Dense() {
		return op, err
	}
	runs := appendRuns(nil, reflect.TypeFor[T](), 0)
	kernels := make([]reduce.Kernel, len(runs))
	for i, r := range runs {
		kernels[i] = op.Kernel(r.basic)
		if kernels[i] == nil {
			return nil, mpierr.Op.New("%v is not defined on the fields of %v that are %v", op, reflect.TypeFor[T](), r.basic)
		}
	}
	return reduce.New(func(in, inout datatype.Buffer) {
		for item := range in.Count {
			from, into := in.Items(item, 1).Base, inout.Items(item, 1).Base
			for i, r := range runs {
				kernels[i](unsafe.Add(into, r.offset), unsafe.Add(from, r.offset), unsafe.Add(into, r.offset), r.count)
			}
		}
	}, true), nil
}
