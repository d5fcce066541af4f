package file

import (
	"iter"
	"math"
	"sort"

	"mpigo/internal/datatype"
)

// A layout maps offsets in the bytes that a view shows to positions in the file. It asks the
// filetype's nested loops each time, and never lists the pieces.
type layout struct {
	displacement int
	tile         *datatype.Type // the filetype in the file's representation
	ascending    bool           // one tile's bytes are
	alwaysSo     bool           // and so are those of any number of tiles
}

// farthest is the last position that a view may reach. It leaves room to add a window.
const farthest = math.MaxInt - 2*largestWindow

func newLayout(displacement int, tile *datatype.Type) layout {
	return layout{displacement, tile, tile.Ascending(1), tile.Ascending(2)}
}

func (l *layout) empty() bool { return l.tile.Size() == 0 }

// reaches reports whether all offsets up to this one have positions that a file can have.
func (l *layout) reaches(offset int) bool {
	if l.tile.Dense() {
		return offset < farthest-l.displacement
	}
	low, high := l.tile.Span(offset/l.tile.Size() + 1)
	return low >= -l.displacement && high <= farthest-l.displacement
}

// at returns the position of a byte.
func (l *layout) at(offset int) int { return l.displacement + l.tile.Displacement(offset) }

// ordered reports whether each of so many bytes lies after the one before.
func (l *layout) ordered(offset, length int) bool {
	return l.alwaysSo || l.ascending && offset/l.tile.Size() == (offset+length-1)/l.tile.Size()
}

// before returns where the ordered bytes from low to high stop lying before a position.
func (l *layout) before(position, low, high int) int {
	if low == high {
		return low
	}
	most := min(max(position-l.at(low), 0), high-low)
	return search(low, low+most, func(offset int) bool { return l.at(offset) >= position })
}

// search returns the first number from low on that is reached, or high if none before it is.
func search(low, high int, reached func(int) bool) int {
	return low + sort.Search(high-low, func(i int) bool { return reached(low + i) })
}

// pieces yields the position and the length of each contiguous part of some bytes.
func (l *layout) pieces(offset, length int) iter.Seq2[int, int] {
	return func(yield func(position, length int) bool) {
		for disp, n := range l.tile.Pieces(offset, length) {
			if !yield(l.displacement+disp, n) {
				return
			}
		}
	}
}

// worthSieving reports whether some bytes are in so many pieces that span bytes are better moved at once.
func (l *layout) worthSieving(offset, length, span int) bool {
	pieces := 0
	for range l.pieces(offset, length) {
		pieces++
		if manyPieces(pieces, span) {
			return true
		}
	}
	return false
}

// scatter puts ordered data into an image of the file from a position on.
func (l *layout) scatter(image []byte, position int, data []byte, offset int) {
	l.tile.Scatter(image, position-l.displacement, data, offset)
}

// gather takes ordered data out of an image of the file from a position on.
func (l *layout) gather(image []byte, position int, data []byte, offset int) {
	l.tile.Gather(image, position-l.displacement, data, offset)
}
