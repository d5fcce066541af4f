package rma

import (
	"slices"

	"mpigo/internal/shmem"
)

// A place says where in the host's arena some memory lies. The zero value means nowhere.
type place struct {
	offset int64 // of its chunk
	length int   // of its chunk
	inside int   // of the memory in the chunk
}

// locate returns the place of size bytes at an address.
func (h *heap) locate(address, size int) place {
	if at, found := h.search(address); found {
		if c := h.chunks[at]; c.shared && size <= c.start+len(c.Bytes)-address {
			return place{c.Offset, len(c.Bytes), address - c.start}
		}
	}
	return place{}
}

// mappings are the chunks of other ranks' heaps that are mapped here. Some stay after their
// last window, because programs make window after window on one buffer, and a new mapping
// faults on every page. One shows whatever the arena holds there, so none can go stale.
type mappings struct {
	byChunk map[place]*mapping // inside is 0
	unused  []*mapping         // the oldest first
}

const unusedMappings = 256

type mapping struct {
	shmem.Region
	users int
}

// acquire returns nil if the chunk cannot be mapped.
func (ms *mappings) acquire(host *shmem.Host, chunk place) *mapping {
	chunk.inside = 0
	m := ms.byChunk[chunk]
	if m == nil {
		region, err := host.Map(chunk.offset, chunk.length)
		if err != nil {
			return nil
		}
		m = &mapping{Region: region}
		ms.byChunk[chunk] = m
	}
	m.users++
	if m.users == 1 {
		ms.unused = slices.DeleteFunc(ms.unused, func(other *mapping) bool { return other == m })
	}
	return m
}

func (ms *mappings) release(host *shmem.Host, m *mapping) {
	m.users--
	if m.users > 0 {
		return
	}
	ms.unused = append(ms.unused, m)
	// Address space is all that they cost, but a program may have a limit on that.
	const unusedBytes = 4 << 30
	kept := 0
	for _, m := range ms.unused {
		kept += len(m.Bytes)
	}
	for len(ms.unused) > unusedMappings || kept > unusedBytes {
		oldest := ms.unused[0]
		ms.unused, kept = ms.unused[1:], kept-len(oldest.Bytes)
		delete(ms.byChunk, place{offset: oldest.Offset, length: len(oldest.Bytes)})
		host.Unmap(oldest.Region)
	}
}
