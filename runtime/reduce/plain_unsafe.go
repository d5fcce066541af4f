package reduce

import (
	"unsafe"

	"mpigo/runtime/datatype"
)

func kernelFor(c code, t *datatype.Type) Func {
	switch kind, size := t.Kind(), t.Size(); {
	case kind == datatype.Signed && size == 4:
		return arithmetic[int32](c)
	case kind == datatype.Signed && size == 8:
		return arithmetic[int64](c)
	case kind == datatype.Real && size == 4:
		return arithmetic[float32](c)
	case kind == datatype.Real && size == 8:
		return arithmetic[float64](c)
	}
	return nil
}

func arithmetic[T datatype.Number](c code) Func {
	switch c {
	case sum:
		return each(func(a, b T) T { return a + b })
	case product:
		return each(func(a, b T) T { return a * b })
	case minimum:
		return each(func(a, b T) T { return min(a, b) })
	case maximum:
		return each(func(a, b T) T { return max(a, b) })
	}
	return nil
}

func each[T any](combine func(a, b T) T) Func {
	return func(in, inout datatype.Buffer) {
		a, b := unsafe.Slice((*T)(in.Base), in.Count), unsafe.Slice((*T)(inout.Base), in.Count)
		for i := range a {
			b[i] = combine(a[i], b[i])
		}
	}
}
