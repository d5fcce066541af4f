// Package shm moves frames between the ranks of one host through rings in shared memory.
//
// A sender makes a ring on first use and announces it in the receiver's mailbox, so the
// rings that a rank polls, and the memory that it touches, follow the peers it talks to.
package shm

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"mpigo/internal/shmem"
	"mpigo/internal/tool"
	"mpigo/provider"
)

var (
	ringSize = tool.Declare(tool.Setting{
		Name: "SHM_RING_SIZE", Kind: tool.Bytes, Default: "0", Max: 64 << 20, Verbosity: tool.TunerDetail,
		Help: "Size of the ring to each other rank of a host, rounded down to a power of two of 8K or more. " +
			"With a core for each rank, all its memory is taken at the first message. " +
			"0 chooses from 256K down to 8K as the host's ranks grow in number, and lets a rank's six busiest small rings grow to 128K.",
	})
	kernelCopy = tool.Declare(tool.Setting{
		Name: "SHM_KERNEL_COPY", Kind: tool.Boolean, Default: "1", Verbosity: tool.TunerBasic,
		Help: "Let the kernel copy straight between ranks (process_vm_readv) where that is faster and allowed.",
	})
)

const (
	smallestRing = 8 << 10
	largestRing  = 256 << 10
	crowdedRing  = 64 << 10 // the largest when several ranks share a core's cache
	ringBudget   = 1 << 20  // for all the rings into one rank
	sizeBits     = 63       // of an announcement
	burst        = 256      // frames taken from one ring before the next has its turn
)

// A Provider is one rank's end of the host's rings.
type Provider struct {
	host          *shmem.Host
	peers         []int // by rank on the host, ascending
	capacity      int
	crowded       bool
	kernelCopy    bool
	announcements *atomic.Uint64
	inbound       map[int64]*inbound   // by the ring's offset
	polled        []*inbound           // those that are not dormant
	replaced      int                  // of the inbound ones, by larger ones
	growths       int                  // how many more rings may grow
	shuttlePools  map[int]*shuttlePool // by rank on the host
	mapped        map[int64]shmem.Region
	severed       map[int]bool // by peer
	polls         int
}

type inbound struct {
	reader
	peer      int
	writer    shmem.Doorbell
	region    shmem.Region
	isPolled  bool
	announced bool   // it has been made dormant, so an announcement may be on its way
	swept     uint64 // the position at the last sweep
}

// New returns the provider for a host whose ranks are these peers, in ascending order.
func New(host *shmem.Host, peers []int, settings *tool.Settings, crowded bool) *Provider {
	capacity, growths := settings.Int(ringSize), 0
	if capacity == 0 {
		capacity, growths = min(largestRing, ringBudget/len(peers)), mostGrowths
		if crowded {
			capacity = min(capacity, crowdedRing)
		}
	}
	capacity = 1 << (bits.Len(uint(max(capacity, smallestRing))) - 1)
	return &Provider{host: host, peers: peers, capacity: capacity, crowded: crowded,
		kernelCopy: settings.Bool(kernelCopy), announcements: host.Announcements(host.Rank()), shuttlePools: map[int]*shuttlePool{},
		growths: growths, inbound: map[int64]*inbound{}, mapped: map[int64]shmem.Region{}}
}

// KernelCopyAllowed reports whether the settings let one rank reach another's private memory.
func KernelCopyAllowed(settings *tool.Settings) bool { return settings.Bool(kernelCopy) }

// Name returns "shm".
func (p *Provider) Name() string { return "shm" }

// Dial makes a ring to a peer on this host.
func (p *Provider) Dial(peer int) (provider.Link, error) {
	rank, ok := slices.BinarySearch(p.peers, peer)
	if !ok {
		return nil, fmt.Errorf("rank %d is on another host, which shared memory cannot reach", peer)
	}
	l := &link{reader: p.host.Doorbell(rank), provider: p, rank: rank, long: math.MaxInt}
	region, err := p.host.Allocate(regionSize(p.capacity))
	if err != nil {
		return nil, err
	}
	l.use(region, p.capacity)
	if p.capacity < shuttledRing {
		l.long = l.MaxFrame() / 2
	}
	l.announce()
	return l, nil
}

// use makes a new ring the one that the link writes to.
func (l *link) use(region shmem.Region, capacity int) {
	p, memory := l.provider, region.Bytes[:framesAt+capacity]
	f := p.shuttlesWith(l.rank)
	p.mapped[region.Offset] = region
	// A crowded host may have very many rings, and a page fault or a cache miss is small beside its switches of process.
	if !p.crowded {
		shmem.Populate(memory)
		f.held = append(f.addRegion(region.Bytes, capacity, p.host.Rank() > l.rank), f.held...)
	}
	shmem.Word(region.Bytes, writerAt).Store(uint64(p.host.Rank()))
	l.writer, l.region = writer{ring: ringIn(memory, f)}, region
}

// An announcement is a ring's offset, plus the logarithm of its capacity.
func announcementOf(region shmem.Region, capacity int) uint64 {
	return uint64(region.Offset) + uint64(bits.TrailingZeros(uint(capacity)))
}

// announce pushes the ring onto the stack in its reader's mailbox, which it must not be on. The link to the older
// entry is stored before the swap that shows the ring, and the reader takes the whole stack at once.
func (l *link) announce() {
	for announcements := l.provider.host.Announcements(l.rank); ; {
		older := announcements.Load()
		shmem.Word(l.region.Bytes, nextRingAt).Store(older)
		if announcements.CompareAndSwap(older, announcementOf(l.region, int(l.capacity()))) {
			return
		}
	}
}

func (p *Provider) shuttlesWith(rank int) *shuttlePool {
	if p.shuttlePools[rank] == nil {
		p.shuttlePools[rank] = new(shuttlePool)
	}
	return p.shuttlePools[rank]
}

// Poll delivers what has arrived in the rings. Most polls find nothing, which a loop with no calls in it settles.
func (p *Provider) Poll(sink provider.Sink) (busy bool, err error) {
	p.polls++
	if p.announcements.Load() == 0 && p.polls%pollsPerSweep != 0 && p.allEmpty() {
		return false, nil
	}
	return p.deliver(sink)
}

func (p *Provider) allEmpty() bool {
	for _, in := range p.polled {
		if _, ok := in.peek(); ok {
			return false
		}
		in.noteEmpty()
	}
	return true
}

func (p *Provider) deliver(sink provider.Sink) (busy bool, err error) {
	if p.announcements.Load() != 0 {
		if err := p.adoptRings(); err != nil {
			return false, err
		}
	}
	if p.polls%pollsPerSweep == 0 {
		p.sweep()
	}
	for _, in := range p.polled {
		for left := burst; left > 0; left-- {
			size, ok := in.peek()
			if !ok {
				in.noteEmpty()
				break
			}
			if size == moved {
				if err := p.switchToGrownRing(in); err != nil {
					return busy, err
				}
			} else if size >= shuttled {
				number, frame := in.takeShuttle(size)
				if frame == nil {
					return busy, fmt.Errorf("rank %d announced a frame that shared memory does not hold", in.peer)
				}
				if !sink.Deliver(in.peer, frame) {
					left = 0
				}
				in.shuttles.keep(number)
			} else if frame := in.take(size); frame != nil && !sink.Deliver(in.peer, frame) {
				left = 0
			}
			busy = true
			if in.release() {
				in.writer.Ring()
			}
		}
	}
	return busy, nil
}

func (p *Provider) adoptRings() error {
	for announced := p.announcements.Swap(0); announced != 0; {
		in := p.inbound[int64(announced&^sizeBits)]
		if in == nil {
			in = new(inbound)
			if err := p.open(in, announced); err != nil {
				return err
			}
		}
		in.announced = false
		p.startPolling(in)
		announced = shmem.Word(in.region.Bytes, nextRingAt).Load()
	}
	return nil
}

// open has in read an announced ring.
func (p *Provider) open(in *inbound, announced uint64) error {
	capacity := 1 << (announced & sizeBits)
	region, err := p.host.Map(int64(announced&^sizeBits), regionSize(capacity))
	if err != nil {
		return err
	}
	p.mapped[region.Offset] = region
	rank := int(uint32(shmem.Word(region.Bytes, writerAt).Load()))
	if rank >= len(p.peers) {
		return fmt.Errorf("a ring in shared memory is from rank %d of a host that has %d", rank, len(p.peers))
	}
	f := p.shuttlesWith(rank)
	f.addRegion(region.Bytes, capacity, rank > p.host.Rank())
	in.reader, in.region = reader{ring: ringIn(region.Bytes[:framesAt+capacity], f)}, region
	in.peer, in.writer = p.peers[rank], p.host.Doorbell(rank)
	p.inbound[region.Offset] = in
	return nil
}

// Arm returns this rank's doorbell.
func (p *Provider) Arm() int {
	p.wakeMissed()
	return p.host.Arm()
}

// Disarm tells senders that they need not ring.
func (p *Provider) Disarm(readable bool) { p.host.Disarm(readable) }

// Close unmaps the rings and leaves the host's arena.
func (p *Provider) Close() error {
	for _, region := range p.mapped {
		p.host.Unmap(region)
	}
	p.mapped, p.inbound, p.polled, p.shuttlePools = nil, nil, nil, nil
	p.host.Close()
	return nil
}

type link struct {
	writer
	reader           shmem.Doorbell
	provider         *Provider
	rank             int
	polls            int // the provider's, at the last Post
	region           shmem.Region
	long, longFrames int // the size above which a frame counts towards growing, and how many have
}

func (l *link) MaxFrame() int { return largestFrame(int(l.capacity())) }

func (l *link) Commit() {
	l.commit()
	l.notify()
	if l.reserved > l.long {
		l.noteLongFrame()
	}
}

func (l *link) Post(head provider.Head, body []byte) bool {
	if l.position >= l.limit && !l.makeRoom(shmem.LineSize) {
		return false
	}
	line := l.line()
	line.head = head
	n := copy(line.body[:], body)
	l.publish(lineHead+uint64(n), shmem.LineSize)
	l.notify()
	if l.polls != l.provider.polls {
		l.polls, l.nextClaim = l.provider.polls, max(l.nextClaim, l.position+shortestBurst*shmem.LineSize)
	} else if l.position >= l.nextClaim {
		l.claimAhead()
	}
	return true
}

var errKernelCopyOff = errors.New("the kernel's copy is turned off")

func (l *link) Read(address uint64, into []byte) error {
	if !l.provider.kernelCopy {
		return errKernelCopyOff
	}
	return l.provider.host.ReadPeer(l.rank, address, into)
}

func (l *link) Waiting() bool { return l.provider.host.Waiting(l.rank).Load() != 0 }

// ShowWaiting is a hint, so it needs no order with other stores.
func (p *Provider) ShowWaiting(waiting bool) {
	var flag uint64
	if waiting {
		flag = 1
	}
	shmem.Publish(p.host.Waiting(p.host.Rank()), flag)
}
