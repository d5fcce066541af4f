package gpu

import "unsafe"

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// touch reads a byte of each page of host memory. A bad address then faults here, where that
// becomes an MPI error, and not in the driver, where it would end the process.
//
//go:noinline
func touch(address uintptr, length int) (sum byte) {
	const page = 4096
	for at := address; at < address+uintptr(length); at = at&^(page-1) + page {
		sum += *(*byte)(unsafe.Add(nil, at))
	}
	return sum
}
