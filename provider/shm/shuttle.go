package shm

import "mpigo/internal/shmem"

// A shuttle is a buffer for one frame that two ranks pass back and forth: whoever has read it keeps it,
// and writes their next frame into lines that are still in their own cache. A line of a ring has to change
// cores twice for each use. Ranks that hold no shuttle, as when traffic is one-way, use the ring.
//
// A rank's shuttles lie after its ring, and a one-line entry in a ring announces each trip. A shuttle is held by
// one of the two ranks at most, and only its holder writes it. The sender gives it up as it publishes the entry,
// and the receiver takes it only once the frame has been delivered.
const (
	shuttleFrame = 16<<10 + shmem.LineSize - flagSize
	shuttleSpan  = 32 << 10 // a reader's prefetcher runs on into the untouched rest, and takes nothing there
	shuttledRing = 64 << 10 // a smaller ring has none
	mostShuttles = 8        // after one ring

	// In a flag, in place of a size: this bit, the shuttle's number, and the size.
	shuttled     = 1 << 31
	shuttleShift = 24
)

// shuttlesAfter returns how many follow a ring of this capacity.
func shuttlesAfter(capacity int) int {
	if capacity < shuttledRing {
		return 0
	}
	return min(capacity/shuttleSpan, mostShuttles)
}

func shuttlesAt(capacity int) int { return capacity + shuttleSpan }

func regionSize(capacity int) int { return shuttlesAt(capacity) + shuttlesAfter(capacity)*shuttleSpan }

// A shuttlePool is this rank's record of the shuttles that it has in common with one other, the lower rank's first.
type shuttlePool struct {
	frames [2 * mostShuttles][]byte
	held   []uint8               // the last is the warmest
	warm   [2 * mostShuttles]int // the size of the frame that each came with
}

// addRegion adds the shuttles in one rank's region, and returns their numbers.
func (f *shuttlePool) addRegion(region []byte, capacity int, ofHigherRank bool) (numbers []uint8) {
	for i := range shuttlesAfter(capacity) {
		number := i
		if ofHigherRank {
			number += mostShuttles
		}
		f.frames[number] = region[shuttlesAt(capacity)+i*shuttleSpan+flagSize:][:shuttleFrame]
		numbers = append(numbers, uint8(number))
	}
	return numbers
}

// reserve returns room in the warmest shuttle, and what would announce it. One must be held.
// After a message in pieces that one holds the short rest, so a long frame takes the one before.
func (f *shuttlePool) reserve(size int) (frame []byte, announcement int) {
	last := len(f.held) - 1
	if last > 0 && f.warm[f.held[last]] < size && size <= f.warm[f.held[last-1]] {
		f.held[last], f.held[last-1] = f.held[last-1], f.held[last]
	}
	number := f.held[last]
	return f.frames[number][:size], shuttled | int(number)<<shuttleShift | size
}

// markSent gives up the shuttle that was reserved.
func (f *shuttlePool) markSent() { f.held = f.held[:len(f.held)-1] }

// announced returns the shuttle that a peer announces and its frame, which is nil if that makes no sense.
func (f *shuttlePool) announced(announcement uint64) (number uint8, frame []byte) {
	number, size := uint8((announcement&^shuttled)>>shuttleShift), int(announcement&(1<<shuttleShift-1))
	if int(number) >= len(f.frames) || size > len(f.frames[number]) {
		return 0, nil
	}
	f.warm[number] = size
	return number, f.frames[number][:size]
}

// keep takes a shuttle whose frame has been delivered.
func (f *shuttlePool) keep(number uint8) { f.held = append(f.held, number) }
