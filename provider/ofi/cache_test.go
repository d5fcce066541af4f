package ofi

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// newCache keeps registrations of the first of the providers, even if that would keep none by itself.
func newCache(t *testing.T, limit int) *cache {
	p := opener(strings.Fields(*providers)[0], func(int) uint64 { return 42 })(t, 1)[0].(*Provider)
	t.Cleanup(func() { p.Close() })
	p.cache.limit = limit
	if p.cache.monitor == nil {
		var err error
		keepingProcessState(func() { p.cache.monitor, err = startMonitor() })
		if err != nil {
			t.Fatal(err)
		}
	}
	return &p.cache
}

func (c *cache) use(t *testing.T, data []byte) *registration {
	t.Helper()
	r, err := c.acquire(data, remoteRead)
	if err != nil {
		t.Fatal(err)
	}
	c.release(r)
	return r
}

func mapped(t *testing.T, size int) []byte {
	memory, err := mapMemory(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { unix.Munmap(memory) })
	clear(memory) // hardware would pin its pages
	return memory
}

func attachOver(t *testing.T, memory []byte) []byte {
	const remap = 0o40000 // SHM_REMAP
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, len(memory), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.SysvShmCtl(id, unix.IPC_RMID, nil)
	segment, err := unix.SysvShmAttach(id, addressOf(memory), remap)
	if err != nil {
		t.Fatal(err)
	}
	return segment
}

func TestARegistrationLastsAsLongAsItsPages(t *testing.T) {
	const size = 1 << 20
	c := newCache(t, 64*size)
	for name, lose := range map[string]func(memory []byte){
		"discarded": func(memory []byte) { unix.Madvise(memory[size/2:][:size/4], unix.MADV_DONTNEED) },
		"mapped over": func(memory []byte) {
			unix.Syscall6(unix.SYS_MMAP, addressOf(memory), size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_FIXED, 0, 0)
		},
		"moved": func(memory []byte) {
			unix.Syscall6(unix.SYS_MREMAP, addressOf(memory), size, size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED|unix.MREMAP_DONTUNMAP, addressOf(mapped(t, size)), 0)
		},
		"replaced by a segment": func(memory []byte) { attachOver(t, memory[size/2:][:size/4]) },
		"replaced by a segment and then by other memory": func(memory []byte) {
			unix.SysvShmDetach(attachOver(t, memory))
			unix.Syscall6(unix.SYS_MMAP, addressOf(memory), size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_FIXED, 0, 0)
			c.watch(spanOf(memory))
		},
		"lost amid too many others": func(memory []byte) {
			other := mapped(t, size)
			c.use(t, other)
			for range 200 {
				unix.Madvise(other, unix.MADV_DONTNEED)
			}
			unix.Madvise(memory, unix.MADV_DONTNEED)
		},
	} {
		memory := mapped(t, size)
		first := c.use(t, memory)
		if c.use(t, memory) != first || c.use(t, memory[77:5000]) != first {
			t.Errorf("before it was %s, memory was registered twice", name)
		}
		lose(memory)
		if c.use(t, memory) == first {
			t.Errorf("memory that was %s kept its registration", name)
		}
	}
}

func TestTheCollectorEndsARegistration(t *testing.T) {
	c := newCache(t, 64<<20)
	r := c.use(t, make([]byte, 16<<20))
	if r.users != 1 {
		t.Fatal("Go's heap is not kept registered")
	}
	debug.FreeOSMemory()
	c.find(span{}, 0)
	if r.users != 0 {
		t.Error("pages that have gone back to the system are still registered")
	}
}

func TestDroppingARegistrationLeavesItsNeighbourWatched(t *testing.T) {
	page := os.Getpagesize()
	c, memory := newCache(t, 8*page), mapped(t, 16*page)
	oldest := c.use(t, memory[:3*page+100])
	neighbour := c.use(t, memory[3*page+100:7*page])
	c.use(t, memory[12*page:])
	if oldest.users != 0 || neighbour.users != 1 || c.size > c.limit {
		t.Fatalf("%d bytes are kept, and not the latest", c.size)
	}
	unix.Madvise(memory[3*page:][:page], unix.MADV_DONTNEED)
	if c.use(t, memory[3*page+100:7*page]) == neighbour {
		t.Error("the loss of the page that they shared went unseen")
	}
}

func TestPagesThatOthersCanTakeAreNotKept(t *testing.T) {
	const size = 1 << 16
	onDisk, err := unix.Open("/proc/self/exe", unix.O_RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(onDisk)
	inMemory, _ := unix.MemfdCreate("the program's", 0)
	defer unix.Close(inMemory)
	unix.Ftruncate(inMemory, size)
	c := newCache(t, 1<<20)
	for name, m := range map[string]struct{ fd, flags int }{
		"a file":                     {onDisk, unix.MAP_PRIVATE},
		"a file in memory":           {inMemory, unix.MAP_SHARED},
		"a copy of a file in memory": {inMemory, unix.MAP_PRIVATE},
		"shared memory":              {-1, unix.MAP_SHARED | unix.MAP_ANONYMOUS},
	} {
		memory, err := unix.Mmap(m.fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, m.flags)
		if err != nil {
			t.Fatal(err)
		}
		defer unix.Munmap(memory)
		if c.use(t, memory).users != 0 {
			t.Errorf("a registration of %s is kept, which a truncation or a hole would outdate", name)
		}
	}
}

func TestTheArenaIsKept(t *testing.T) {
	const size = 1 << 20
	fd, _ := unix.MemfdCreate("mpigo", 0)
	defer unix.Close(fd)
	unix.Ftruncate(fd, size)
	memory, err := unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_POPULATE)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(memory)
	c := newCache(t, size)
	if first := c.use(t, memory); c.use(t, memory) != first {
		t.Error("memory of MPI_Alloc_mem was registered twice")
	}
}

func TestAMappingCanGrowAfterAPartWasUsed(t *testing.T) {
	const size = 1 << 20
	c := newCache(t, size)
	memory, err := mapMemory(4 * size)
	if err != nil {
		t.Fatal(err)
	}
	if c.use(t, memory[size:2*size]).users != 1 {
		t.Error("it was not kept")
	}
	memory, err = unix.Mremap(memory, 8*size, unix.MREMAP_MAYMOVE)
	if err != nil {
		t.Fatal(err)
	}
	unix.Munmap(memory)
}

func TestABufferAcrossTwoMappingsIsKept(t *testing.T) {
	const size = 1 << 20
	c, memory := newCache(t, size), mapped(t, size)
	unix.Madvise(memory[size/2:], unix.MADV_DONTDUMP)
	first := c.use(t, memory)
	if c.use(t, memory) != first || len(first.mappings) != 2 {
		t.Errorf("it lies in %d mappings, or was registered twice", len(first.mappings))
	}
}
