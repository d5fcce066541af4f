package reduce

import "unsafe"

func (f format) load(p unsafe.Pointer, i int) number {
	p = unsafe.Add(p, i*f.size)
	if f.size == 2 {
		return f.decode(uint128{low: uint64(*(*uint16)(p))})
	}
	return f.decode(*(*uint128)(p))
}

// store also clears the padding of an x87 value.
func (f format) store(p unsafe.Pointer, i int, n number) {
	p = unsafe.Add(p, i*f.size)
	if f.size == 2 {
		*(*uint16)(p) = uint16(f.encode(n).low)
	} else {
		*(*uint128)(p) = f.encode(n)
	}
}

func (f format) each(op func(a, b number) number) Kernel {
	return func(dst, a, b unsafe.Pointer, n int) {
		for i := range n {
			f.store(dst, i, op(f.load(a, i), f.load(b, i)))
		}
	}
}

func (f format) reals() *element {
	return &element{
		plain: [codes]Kernel{
			sum: f.each(number.plus), product: f.each(number.times),
			minimum: f.each(func(a, b number) number { return pick(a.less(b), a, b) }),
			maximum: f.each(func(a, b number) number { return pick(b.less(a), a, b) }),
		},
		less: func(a, b unsafe.Pointer) bool { return f.load(a, 0).less(f.load(b, 0)) },
	}
}

func (f format) complexes() *element {
	add := f.each(number.plus)
	times := func(a, b number) number { return f.decode(f.encode(a.times(b))) }
	return &element{plain: [codes]Kernel{
		sum: func(dst, a, b unsafe.Pointer, n int) { add(dst, a, b, 2*n) },
		product: func(dst, a, b unsafe.Pointer, n int) {
			for i := 0; i < 2*n; i += 2 {
				ar, ai, br, bi := f.load(a, i), f.load(a, i+1), f.load(b, i), f.load(b, i+1)
				f.store(dst, i, times(ar, br).plus(times(ai, bi).negated()))
				f.store(dst, i+1, times(ar, bi).plus(times(ai, br)))
			}
		},
	}}
}
