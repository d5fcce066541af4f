package shmem

// fillAbove is the length from which a string move pays for its start.
const fillAbove = 512

// Fill is copy for a destination that another core has lately read, such as a frame or a cell.
// Ordinary stores would first fetch each of its lines from that core; a string move overwrites
// whole lines without. Between cores that share no cache, that doubles the bandwidth.
// The two must not overlap.
func Fill(dst, src []byte) {
	if n := min(len(dst), len(src)); n > fillAbove && haveStringMove {
		stringMove(&dst[0], &src[0], n)
	} else {
		copy(dst, src)
	}
}
