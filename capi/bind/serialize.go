package bind

import "mpigo/capi/abi"

// An integerTable converts handles to the ints that stand for them, which are also Fortran's handles.
// A user's handle is its own int.
type integerTable interface {
	toInt(handle word) int
}

func (t *table[T]) toInt(handle word) int {
	if handle &= t.mask; t.library.abi == abi.OpenMPI && t.isFixed(handle) {
		for h, address := range t.openMPIHandles() {
			if address == handle {
				return t.typ.Handles[h].OpenMPIFortran
			}
		}
	}
	return int(int32(handle))
}

func (t *table[T]) fromInt(n int) word {
	if t.library.abi == abi.OpenMPI && t.isFixed(word(uint32(n))) {
		for h, address := range t.openMPIHandles() {
			if t.typ.Handles[h].OpenMPIFortran == n && address != noWord {
				return address
			}
		}
	}
	return word(uint32(n))
}

// openMPIHandles returns the type's predefined handles, which take a search of the libraries to find.
func (t *table[T]) openMPIHandles() []word {
	cached := &t.library.openMPIHandles[t.kind]
	if known := cached.Load(); known != nil {
		return *known
	}
	addresses := make([]word, len(t.typ.Handles))
	for i, h := range t.typ.Handles {
		addresses[i] = t.library.predefined(h)
	}
	cached.Store(&addresses)
	return addresses
}
