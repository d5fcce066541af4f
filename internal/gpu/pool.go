package gpu

import (
	"fmt"
	"sync"

	"mpigo/internal/tool"

	"golang.org/x/sys/unix"
)

var pinnedLimit = tool.Declare(tool.Setting{
	Name: "CUDA_PINNED_LIMIT", Kind: tool.Bytes, Default: "16M", Max: 1 << 34, Verbosity: tool.TunerDetail,
	Help: "Pinned host memory through which a rank stages device buffers, at least 512K. " +
		"Each long message under way takes 1M while there is some, and is slower without.",
})

// ChunkSize is long enough to hide the start of a copy, and short enough to stay in the cache.
const ChunkSize = 512 << 10

// A Chunk is pinned host memory, which the device copies to and from while the host does something else.
type Chunk struct {
	Bytes []byte
	// Fence follows the device's latest use of Bytes.
	Fence Fence

	pool *pool
}

// Address returns where the device finds the chunk.
func (c *Chunk) Address() uintptr { return addressOf(c.Bytes) }

// A pool is all the pinned memory of a process. The memory is our own and only registered with the
// driver, so that it outlives the context. While it is not pinned, copies are slower but still right.
type pool struct {
	mu       sync.Mutex
	returned sync.Cond
	memory   []byte
	pinned   ownAllocation
	refused  bool // the driver will not pin it
	free     []*Chunk
}

// pin makes the pool if there is none, and pins it for all contexts unless it still is.
func (p *pool) pin(driver Driver, c Context, settings *tool.Settings) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.memory == nil {
		size := max(1, settings.Int(pinnedLimit)/ChunkSize) * ChunkSize
		p.memory, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			return fmt.Errorf("no memory for the %d bytes of %s: %w", size, pinnedLimit.Variable(), err)
		}
		unix.Madvise(p.memory, unix.MADV_DONTFORK) // or a fork could part our pages from the device's
		for at := 0; at < size; at += ChunkSize {
			p.free = append(p.free, &Chunk{Bytes: p.memory[at : at+ChunkSize], pool: p})
		}
	}
	if p.refused || p.pinned.exists(driver) {
		return nil
	}
	start := addressOf(p.memory)
	p.refused = driver.Pin(c, start, len(p.memory)) != nil
	p.pinned = newOwnAllocation(driver, c, start)
	return nil
}

func (p *pool) unpin(driver Driver) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pinned.exists(driver) {
		driver.Unpin(p.pinned.context, p.pinned.start)
	}
}

// Chunk returns a chunk that the caller will release before it waits for anything but the device.
// The wait for one is therefore short.
func (m *Memory) Chunk() *Chunk {
	m.open()
	p := &m.devices.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.free) == 0 {
		p.returned.Wait()
	}
	return p.take()
}

// SpareChunk returns a chunk that may be kept for any time, or nil. It leaves the last for Chunk,
// so transfers whose peers are away cannot stop the others.
func (m *Memory) SpareChunk() *Chunk {
	m.open()
	p := &m.devices.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) < 2 {
		return nil
	}
	return p.take()
}

func (p *pool) take() *Chunk {
	last := len(p.free) - 1
	c := p.free[last]
	p.free = p.free[:last]
	return c
}

// Release waits for the chunk's fence, and returns the chunk to the pool however that ends.
func (c *Chunk) Release() {
	defer c.pool.put(c)
	c.Fence.Wait()
}

func (p *pool) put(c *Chunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, c)
	p.returned.Signal()
}
