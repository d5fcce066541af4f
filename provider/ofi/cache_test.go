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
	return memory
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

func TestAFilesPagesAreNotKept(t *testing.T) {
	file, err := os.Open("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	memory, err := unix.Mmap(int(file.Fd()), 0, 1<<16, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(memory)
	if newCache(t, 1<<20).use(t, memory).users != 0 {
		t.Error("a registration is kept that a truncation would outdate")
	}
}
