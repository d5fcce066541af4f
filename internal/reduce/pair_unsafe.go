package reduce

import (
	"unsafe"

	"mpigo/internal/datatype"
)

// locate does MPI_MINLOC and MPI_MAXLOC: the pair with the winning value, and of equal values the lower index.
func locate(c code, dst datatype.Buffer, a, b unsafe.Pointer) {
	value, index, indexAt := dst.Type.Pair()
	lessValue, lessIndex := elementOf(value).less, elementOf(index).less
	for i := range dst.Count {
		offset := i * dst.Type.Extent()
		x, y, to := unsafe.Add(a, offset), unsafe.Add(b, offset), unsafe.Add(dst.Base, offset)
		xLower, yLower := lessValue(x, y), lessValue(y, x)
		xWins := pick(c == minLoc, xLower, yLower) || !xLower && !yLower && lessIndex(unsafe.Add(x, indexAt), unsafe.Add(y, indexAt))
		// The parts are copied one by one: the last pair's padding may lie outside the buffer.
		if winner := pick(xWins, x, y); winner != to {
			copyBytes(to, winner, value.Size())
			copyBytes(unsafe.Add(to, indexAt), unsafe.Add(winner, indexAt), index.Size())
		}
	}
}

func copyBytes(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
}
