package bind

import (
	"slices"
	"sync"

	"mpigo/capi/abi"
)

// Handles are converted to ints, which are also Fortran's handles, without being looked up.
// Each is its own int, but for the predefined ones of Open MPI, which are addresses.

var _ = onOpen(func(l *Library) {
	l.openMPIHandles = sync.OnceValue(func() map[*abi.HandleType][]word {
		addresses := map[*abi.HandleType][]word{}
		for _, typ := range abi.HandleTypes {
			for _, h := range typ.Handles {
				addresses[typ] = append(addresses[typ], l.predefined(h))
			}
		}
		return addresses
	})
})

func (l *Library) toInt(typ *abi.HandleType, handle word) int {
	if l.abi == abi.OpenMPI {
		if i := slices.Index(l.openMPIHandles()[typ], handle); i >= 0 {
			return typ.Handles[i].OpenMPIFortran
		}
	}
	return int(int32(handle))
}

func (l *Library) fromInt(typ *abi.HandleType, n int) word {
	if l.abi == abi.OpenMPI {
		for i, address := range l.openMPIHandles()[typ] {
			if typ.Handles[i].OpenMPIFortran == n && address != noWord {
				return address
			}
		}
	}
	return word(uint32(n))
}
