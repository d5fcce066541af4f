package shmem

// Small regions are cut from slabs, which each rank maps once and keeps. So a window's locks cost no system call.
const (
	smallRegion = 16 << 10
	smallUnit   = 4 << 10
	slabSize    = 256 << 10 // a slab's offset is a multiple of this
)

type smallRegions struct {
	slabs     map[int64][]byte                   // by offset
	next, end int64                              // the unused rest of this rank's latest slab
	spare     [smallRegion/smallUnit + 1][]int64 // offsets, by units
}

func unitsOf(size int) int { return max(1, (size+smallUnit-1)/smallUnit) }

func (h *Host) allocateSmall(size int) (Region, error) {
	s, units := &h.small, unitsOf(size)
	if last := len(s.spare[units]) - 1; last >= 0 {
		offset := s.spare[units][last]
		s.spare[units] = s.spare[units][:last]
		return h.mapSmall(offset, size)
	}
	length := int64(wholePages(size))
	if s.next+length > s.end {
		slab, ok := h.carve(slabSize, slabSize)
		if !ok {
			return Region{}, h.tooSmall(size)
		}
		s.next, s.end = slab, slab+slabSize
	}
	s.next += length
	return h.mapSmall(s.next-length, size)
}

func (h *Host) mapSmall(offset int64, size int) (Region, error) {
	s, inside := &h.small, int(offset&(slabSize-1))
	slab := s.slabs[offset-int64(inside)]
	if slab == nil {
		region, err := h.mapPages(offset-int64(inside), slabSize)
		if err != nil {
			return Region{}, err
		}
		if s.slabs == nil {
			s.slabs = map[int64][]byte{}
		}
		slab = region.Bytes
		s.slabs[region.Offset] = slab
	}
	length := unitsOf(size) * smallUnit
	if inside+length > slabSize {
		return Region{}, h.tooSmall(size)
	}
	return Region{offset, slab[inside : inside+size : inside+length]}, nil
}

func (h *Host) freeSmall(r Region) {
	units := unitsOf(len(r.Bytes))
	clear(r.Bytes[:cap(r.Bytes)])
	h.small.spare[units] = append(h.small.spare[units], r.Offset)
}
